"""The options of a training, written out as Python or as a command."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from json import dumps
from pathlib import Path
from typing import Any, Literal

from nnsim.project.export.as_options import OptionValues
from nnsim.project.options import OPTIONS
from nnsim.project.storage import project_file

Language = Literal["python", "command"]
_LINE = 88
_WINDOWS = os.name == "nt"
_LONGEST = 8000  # letters of a command; Windows takes no more


def written(
    language: Language, source: object, said: OptionValues, name: str, doubts: list[str]
) -> str:
    """`name` is for the file that a command saves. `doubts` become comments in Python.

    Gives nothing where a shell could not take the command.
    """
    said = {name: said[name] for name in OPTIONS if name in said}
    if language == "command":
        command = _command(source, said, name)
        return command if len(command) <= _LONGEST else ""
    data = os.fspath(source) if isinstance(source, Path) else source
    lone = {n: v[0] for n, v in said.items() if isinstance(v, list) and len(v) == 1}
    items = [("", data), *((f"{option}=", value) for option, value in (said | lone).items())]
    call = _bracketed("model = nnsim.train(", items, ")", 0)
    comments = "".join(f"# {doubt}\n" for doubt in doubts)
    return f"import nnsim\n\n{comments}{call}\nprint(model.figures)\n"


def _literal(lead: str, value: object, depth: int) -> str:
    """Python for a JSON value, after `lead`."""
    if isinstance(value, Mapping):
        items = [(f"{_literal('', name, 0)}: ", each) for name, each in value.items()]
        return _bracketed(lead + "{", items, "}", depth)
    if isinstance(value, list):
        return _bracketed(lead + "[", [("", each) for each in value], "]", depth)
    if isinstance(value, str) and not {'"', "'"} & set(value):
        return f'{lead}"{repr(value)[1:-1]}"'
    return lead + repr(value)


def _bracketed(opening: str, items: list[tuple[str, Any]], closing: str, depth: int) -> str:
    """On one line if there is room, and else an item a line."""
    texts = [_literal(lead, value, depth + 1) for lead, value in items]
    line, margin = opening + ", ".join(texts) + closing, "    " * depth
    if len(margin + line) <= _LINE and "\n" not in line:
        return line
    return "\n".join([opening, *(f"{margin}    {text}," for text in texts), margin + closing])


def _command(source: object, said: OptionValues, name: str) -> str:
    program = ["nnsim"] if shutil.which("nnsim") else [sys.executable, "-m", "nnsim"]
    words = [*program, "train", str(source)]
    for option, value in said.items():
        flag, _, opposite = OPTIONS[option].spelling(option).partition("/")
        if isinstance(value, bool):
            words.append(flag if value else opposite)
            continue
        if option == "settings":
            value = dumps(value)
        elif isinstance(value, dict):
            value = [f"{key}={each}" for key, each in value.items()]
        for each in value if isinstance(value, list) else [value]:
            words += [flag, str(each)]
    words += ["-o", f"{name}-again{project_file.SUFFIX}"]
    if not _WINDOWS:
        return shlex.join(words)
    if any(re.search(r'["%$`!\r\n\u201c-\u201e]|\\$', word) for word in words):
        return ""  # no quoting keeps these from both cmd and PowerShell
    return " ".join(word if re.fullmatch(r"[\w:\\/.-]+", word) else f'"{word}"' for word in words)
