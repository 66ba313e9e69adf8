"""The manual against the product: its examples run, and what it names is there."""

import ast
import json
import re
import runpy
import shlex
import sys
import zipfile
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from shutil import copytree

import numpy as np
import pytest
from PIL import Image
from typer.main import get_command

import nnsim
from nnsim.cli import main
from nnsim.cli.commands import app as commands
from nnsim.engine.rules import RULES
from nnsim.engine.training_settings import Branch
from nnsim.project.search import Search
from nnsim.project.storage.samples import samples
from nnsim.project.templates import FAMILIES
from tests.gui.conftest import start_app  # noqa: F401  a fixture

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = {
    path.stem: path.read_text(encoding="utf-8")
    for path in (ROOT / "README.md", *sorted(DOCS.glob("*.md")))
}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
COMMANDS = get_command(commands).commands
every_page = pytest.mark.parametrize("page", PAGES)

# Commands that are not run, by a part of their text. Those of nnsim are still parsed.
NOT_RUN = {
    "python3 run.py": "it installs from the network; tests/test_run.py has its steps",
    "dask ": "it starts a server for other machines",
    "--cluster": "it needs those machines",
    "nnsim watch": "it needs a camera or a video, which tests/gui/images makes",
}
# Pages whose Python is run by another test.
RUN_ELSEWHERE = {
    "adding-a-dataset": "tests/test_adding_a_dataset.py",
    "onnx": "tests/project/export/onnx/test_onnx_export.py",
}


def prose(page):
    return BLOCK.sub("", PAGES[page])


def section(page, heading):
    return re.search(rf"^#+ {heading}\n(.*?)(?=^#|\Z)", prose(page), re.DOTALL | re.MULTILINE)[1]


def rows(text):
    """The cells of every table, with the headers."""
    lines = [line for line in text.splitlines() if line.startswith("| ")]
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


def code(text):
    return re.findall(r"`([^`]+)`", text)


# The examples


def write_cars(folder, rng):
    for name, count in (("cars", 60), ("more_cars", 12), ("new_cars", 3)):
        table = [["weight", "origin", "mpg"]]
        for weight in rng.integers(800, 2000, count):
            table.append([weight, "USA" if weight > 1400 else "Japan", round(40_000 / weight, 1)])
        lines = [",".join(map(str, row[: 2 if name == "new_cars" else 3])) for row in table]
        (folder / f"{name}.csv").write_text("\n".join(lines))
    nnsim.train(folder / "cars.csv", target="mpg", epochs=5).save(folder / "cars.nnsim")


def write_pictures(folder, rng):
    names = [f"flowers/{kind}/{n}.png" for kind in ("rose", "iris") for n in range(4)]
    for name in (*names, "new_photos/first.png", "rose.jpg"):
        pixels = rng.integers(0, 80, (12, 12, 3), np.uint8)
        pixels[..., 0 if "rose" in name else 2] += 170
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / name)


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """All that the examples read, without having made it on their page."""
    folder, rng = tmp_path_factory.mktemp("manual"), np.random.default_rng(0)
    write_cars(folder, rng)
    write_pictures(folder, rng)
    words = [a + b + c for a in "bdhm" for b in "aiu" for c in ("t", "ng", "nch")]
    said = {"spam": "Claim your free prize now, {}", "ham": "See you at lunch with the {}"}
    story = [f"The {word} sat on the mat." for word in words]
    lines = {
        "penguins.csv": ["species,bill,mass"]
        + [f"{'AB'[n % 2]},{40 + n % 2 * 9 + n / 10},{3000 + n * 17}" for n in range(40)],
        "sales.csv": ["month,sales"]
        + [f"{2000 + n // 12}-{n % 12 + 1:02},{100 + n + n % 12 * 3}" for n in range(60)],
        "shops.csv": ["date,shop,sales"]
        + [f"{np.datetime64('2024-01') + n // 2},{'NS'[n % 2]},{50 + n % 24}" for n in range(96)],
        "messages.txt": [f"{label}\t{said[label].format(w)}" for w in words for label in said],
        "new.txt": ["A free prize", "Lunch?"],
        "book.txt": [" ".join(story[:20])],
        "another-book.txt": [" ".join(story[20:])],
        "opening.txt": ["The bat"],
        "words.txt": [f"{word}\t{word.upper()}" for word in words],
        "new-words.txt": ["bin", "tag"],
    }
    for name, content in lines.items():
        (folder / name).write_text("\n".join(content) + "\n")
    return folder


def run_command(line, monkeypatch):
    program, *arguments = shlex.split(line, comments=True)
    if any(part in line for part in NOT_RUN):
        if program == "nnsim":
            COMMANDS[arguments[0]].make_context(arguments[0], arguments[1:])
        return
    assert program == "nnsim", line
    monkeypatch.setattr(sys, "argv", [program, *arguments])
    with pytest.raises(SystemExit) as ending:
        main()
    assert ending.value.code == 0, line
    if "-o" in arguments:
        assert Path(arguments[arguments.index("-o") + 1]).stat().st_size, line


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(PAGES[page])])
def test_the_examples_run(page, files, tmp_path, monkeypatch):
    monkeypatch.chdir(copytree(files, tmp_path / "files"))
    search = Search.run  # one trial stands for a minute of them
    monkeypatch.setattr(Search, "run", lambda self, *_, **__: search(self, trials=1, workers=1))
    names = {"nnsim": nnsim, "__name__": "example"}
    for language, text in BLOCK.findall(PAGES[page]):
        assert language in ("sh", "python", "json", "text") or page == "performance", text
        if language == "sh":
            for line in text.splitlines():
                run_command(line, monkeypatch)
        elif language == "python" and page not in RUN_ELSEWHERE:
            exec(compile(text, f"{page}.md", "exec"), names)
        elif language == "json":
            json.loads(text)


def test_what_is_not_run_here_is_still_so():
    blocks = "".join(text for page in PAGES.values() for _, text in BLOCK.findall(page))
    assert all(part in blocks for part in NOT_RUN)
    assert all((ROOT / test).is_file() for test in RUN_ELSEWHERE.values())
    source = (ROOT / RUN_ELSEWHERE["onnx"]).read_text(encoding="utf-8")  # it picks them by heading
    for part in re.split(r"^#+ ", PAGES["onnx"], flags=re.MULTILINE):
        if count := part.count("```python"):
            assert count == 1 and f'example("{part.splitlines()[0]}"' in source


# Links


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    return re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page))


@every_page
def test_links_lead_somewhere(page):
    for name, anchor in links(page):
        target = (ROOT if page == "README" else DOCS) / (name or f"{page}.md")
        assert target.is_file() and ".." not in name, name
        assert not anchor or anchor in anchors(target.stem), f"{name}#{anchor}"


@every_page
def test_qt_can_show_it(page):
    assert not any("\\|" in span for span in code(prose(page))), "Qt keeps the backslash"
    assert not re.search(r"</?[a-z]+[ >/]", re.sub(r"`[^`]+`", "", prose(page))), "HTML"


def test_the_contents_list_every_page():
    assert {Path(name).stem for name, _ in links("index")} == PAGES.keys() - {"README", "index"}


def test_every_picture_is_shown_and_small():
    shown = {Path(name).name for page in PAGES for name, _ in links(page)}
    for path in (DOCS / "images").iterdir():
        assert path.name in shown
        assert path.stat().st_size < 1_500_000, path.name
        with Image.open(path) as picture:
            assert picture.size == (1280, 720), path.name


@every_page
def test_the_files_that_are_named_exist(page):
    for name in re.findall(r"(?<![\w/])(?:nnsim|tests|tools|benchmarks)/[\w/]*\.py", PAGES[page]):
        assert (ROOT / name).exists() or "/dna/" in name, name  # which the reader is to write


# Words on the screen


def plain(words):
    return re.sub(r"[&…:]", "", words).strip()


def bold(page):
    text = re.sub(r"`[^`]+`", "", prose(page))
    return [" ".join(words.split()) for words in re.findall(r"\*\*([^*]+)\*\*", text)]


@cache
def strings_in_the_code():
    trees = [ast.parse(path.read_bytes()) for path in (ROOT / "nnsim").rglob("*.py")]
    nodes = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return {plain(node.value) for node in nodes if isinstance(node.value, str)}


def menu_paths(menu, above=()):
    for action in menu.actions():
        yield " > ".join(path := (*above, plain(action.text())))
        if action.menu():
            yield from menu_paths(action.menu(), path)


def test_words_in_bold_are_on_the_screen(start_app):  # noqa: F811
    app = start_app()
    app.open_sample("XOR")
    known = strings_in_the_code() | set(menu_paths(app.window.menuBar()))
    assert [(page, words) for page in PAGES for words in bold(page) if words not in known] == []


def test_the_course_is_that_of_the_start_page():
    titles = [sample.card.title for sample in samples() if sample.card.section == "course"]
    lessons = [row[0] for row in rows(prose("course"))[1:]]
    assert lessons == [f"{number}. {title}" for number, title in enumerate(titles, 1)]


# Options, tables and the reference


def test_the_reference_is_up_to_date():
    tool = runpy.run_path(str(ROOT / "tools" / "make_reference.py"))
    assert PAGES["reference"] == tool["reference"](), "run tools/make_reference.py"


def options_in(page):
    spans = [span for span in code(prose(page)) if span.startswith(("--", "nnsim "))]
    return {option for span in spans for option in re.findall(r"--[a-z-]+", span)}


def test_options_are_those_of_the_parser():
    parameters = [parameter for command in COMMANDS.values() for parameter in command.params]
    spellings = [{*p.opts, *p.secondary_opts} for p in parameters if p.opts[0].startswith("-")]
    known = {"--help", "--version"}.union(*spellings)
    for page in PAGES.keys() - {"performance"}:  # whose options are those of the benchmarks
        assert options_in(page) <= known, page
    listed = options_in("command-line") | {"-o"}
    assert [names for names in spellings if not names & listed] == []
    assert all(f"`nnsim {name} " in PAGES["command-line"] for name in COMMANDS.keys() - {"open"})


def test_nothing_installs_nnsim_by_name():
    sources = [path.read_text(encoding="utf-8") for path in (ROOT / "nnsim").rglob("*.py")]
    for text in (*PAGES.values(), *sources):
        assert not re.search(r"install\s+['\"]?nnsim", text)


def test_the_templates_and_rules_are_listed():
    listed = [set(code(names)) for _, names in rows(section("network", "Templates"))[1:]]
    assert sorted(map(sorted, listed)) == sorted(sorted(f.templates) for f in FAMILIES.values())
    rules = {name for row in rows(section("training", "Rules"))[1:] for name in code(row[1])}
    assert rules == RULES.keys()


def test_the_file_format_lists_every_key(files):
    with zipfile.ZipFile(files / "cars.nnsim") as archive:
        project = json.loads(archive.read("project.json"))
    for heading, stored in (
        ("project.json", project),
        ("A run", project["runs"][0]),
        ("A model", project["learnt"]),
    ):
        table = rows(section("file-format", heading))
        assert {key for row in table for key in code(row[0])} == stored.keys()
    about = {row[0]: set(code(row[1])) for row in rows(section("file-format", "project.json"))}
    assert about["`training`"] == project["training"].keys()
    assert set(code(section("file-format", "Ensembles"))) >= Branch.model_fields.keys()


LIMITS = {
    "A table's file, or all the texts in a folder": "data.readers:MAX_BYTES",
    "Rows": "data.table:MAX_ROWS",
    "Columns": "data.table:MAX_COLUMNS",
    "Cells": "data.table:MAX_CELLS",
    "Cells typed, pasted or kept inside a project": "data.tables.typed_table:MAX_TYPED_CELLS",
    "A workbook, unpacked": "data.readers.workbook:MAX_UNPACKED_BYTES",
    "Files in a folder or zip": "data.folders:MAX_FILES",
    "One file in a folder or zip": "data.folders:MAX_FILE",
    "A zip, unpacked": "data.folders:MAX_UNPACKED",
    "Pixels in a picture": "data.images.pixels:MAX_PIXELS",
    "All pictures, at the size for training": "data.images.pictures:MAX_HELD",
    "A file of letters": "data.letters.sources:MAX_BYTES",
    "Letters of all words × their different symbols": "data.letters.dataset:_MOST_PROBS",
    "Classes, or tags of a target": "data.targets:MAX_CLASSES",
    "Categories of an input column": "data.tables.features:MAX_CATEGORIES",
    "Patterns in a memory": "engine.rules.hebbian:MOST_PATTERNS",
    "Layers": "engine.graph:MAX_NODES",
    "Links": "engine.graph:MAX_LINKS",
    "Trainable parameters": "engine.resolved_graph:MAX_WEIGHTS",
    "Neurons in a memory": "engine.layers.associative_memory:MOST_NEURONS",
    "Buffers of one batch": "engine.rule:MOST_BYTES",
    "Weights, for Levenberg-Marquardt": "engine.rules.levenberg_marquardt:MOST_WEIGHTS",
    "Examples × outputs × weights², for Levenberg-Marquardt": (
        "engine.rules.levenberg_marquardt:MOST_WORK"
    ),
    "Weights, to walk through a step": "project.teaching.backprop_walk:MOST_WEIGHTS",
    "Folds": "project.evaluation.cross_validation:MOST_FOLDS",
    "Steps of a forecast": "project.forecasting.forecaster:MAX_STEPS",
    "Letters written at once": "project.inference.text_generation:MAX_LETTERS",
    "Rows of an xlsx file": "data.xlsx:MAX_ROWS",
    "Columns of an xlsx file": "data.xlsx:MAX_COLUMNS",
    "Letters in a cell of an xlsx file": "data.xlsx:MAX_LETTERS",
    "A project file, unpacked, if that much memory is free": "project.storage.archive:MAX_UNPACKED",
    "Its `project.json`": "project.storage.archive:MAX_MAIN",
    "Its pictures and arrays": "project.storage.archive:MAX_MEMBERS",
}
UNITS = {"": 1, "MB": 10**6, "GB": 10**9, "MiB": 2**20, "GiB": 2**30}


def test_the_limits_are_those_of_the_code():
    stated = {}
    for what, most in rows(section("limits", "Sizes")):
        if most != "At most":
            number, _, unit = most.replace(",", "").partition(" ")
            stated[what] = int(number) * UNITS[unit]
    assert stated == {what: resolve_name(f"nnsim.{name}") for what, name in LIMITS.items()}
