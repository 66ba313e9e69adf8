"""The manual's account of the compiler against its source."""

import ast
import re
import tomllib
from importlib.metadata import version

import pytest

from nnsim.files import PACKAGE, shipped

PAGE = (shipped("docs") / "compiler.md").read_text(encoding="utf-8")
SOURCES = sorted((PACKAGE / "jit").glob("[a-z]*.py"))
PUBLIC = re.compile(r"numba\.(njit|from_dtype|types\..*)$")
NUMBA_OBJECTS = ("context", "entry", "fndesc", "manager")  # as the source names its variables
IN_TEXT = r"""(?<=")(?:llvm(?:\.\w+)+|_nrt|no_\w+_wrapper)|\b_numba_type_\b"""


def first_column(header):
    table = re.search(rf"^\| {header} \|.*?\n\n", PAGE, re.DOTALL | re.MULTILINE)[0]
    return {name for row in table.split("\n|") for name in re.findall("`(.+?)`", row.split("|")[0])}


def interfaces(source):
    yield from re.findall(IN_TEXT, source)
    nodes, roots = list(ast.walk(ast.parse(source))), {name: name for name in NUMBA_OBJECTS}
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            full = f"{node.module}.{alias.name}" if hasattr(node, "module") else alias.name
            if full.startswith(("numba", "llvmlite")):
                name = alias.asname or alias.name
                roots[name.split(".")[0]] = full if "." not in name else name.split(".")[0]
    inner = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    for node in nodes:
        if isinstance(node, ast.Attribute | ast.Name) and node not in inner:
            root, dot, rest = ast.unparse(node).removeprefix("self.").partition(".")
            if root in roots and re.fullmatch(r"[\w.]*", rest):
                name = re.sub(r"^(llvmlite\.ir)\..*", r"\1", roots[root] + dot + rest)
                if "." in name and not PUBLIC.match(name):
                    yield re.sub(r".*\.(?=(cgutils|cpu_target|extending|binding)\.)", "", name)


def test_the_page_lists_just_the_private_interfaces_in_use():
    used = {name for path in SOURCES for name in interfaces(path.read_text(encoding="utf-8"))}
    assert first_column("Interface") == used


def test_the_page_lists_the_files():
    assert first_column("File") == {path.name for path in SOURCES}


@pytest.mark.parametrize("package", ["numba", "llvmlite"])
def test_only_the_minor_version_under_test_is_allowed(package):
    project = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text(encoding="utf-8"))
    major, minor = map(int, version(package).split(".")[:2])
    assert f"{package}>={major}.{minor},<{major}.{minor + 1}" in project["project"]["dependencies"]
