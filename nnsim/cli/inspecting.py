"""`nnsim inspect`."""

from pathlib import Path
from typing import Any

from nnsim.cli.terminal import csv_output, doubts_of, print_json, progress_bar, say_how_read
from nnsim.errors import NnsimError
from nnsim.project.create import Options, dataset_at, load_data
from nnsim.project.storage import project_file


def inspect(path: Path, options: Options, as_csv: bool, as_json: bool) -> None:
    saved = project_file.is_project(path)
    dataset = project_file.load(path).dataset if saved else dataset_at(path, options.kind)
    if dataset is None:
        raise NnsimError("This file holds a model alone, with no data.")
    with progress_bar() as on_progress:
        dataset, raw = load_data(dataset, options, on_progress, guess_kind=not saved)
    if as_csv:
        say_how_read(raw)
        dataset.write_clean(raw, csv_output())
        return

    report = dataset.describe(raw) | {"remarks": list(doubts_of(raw))}
    try:
        with progress_bar() as on_progress:
            prepared = dataset.prepare(raw, on_progress)
        report["split"] = prepared.parts.facts()
        report["remarks"] += [how] if (how := dataset.split.explained(prepared.parts)) else []
        report["remarks"] += [*prepared.remarks, *dataset.warnings(prepared).values()]
    except NnsimError as error:  # the report is how the user finds the way to mend it
        report["remarks"].append(str(error))
    if as_json:
        print_json(report)
    else:
        print("\n".join(_lines(report)))


def _lines(report: dict[str, Any]) -> list[str]:
    lines = [f"{report['kind'].capitalize()}: {report['examples']:,} examples"]
    if reading := report.get("reading"):
        lines.append("Read with " + ", ".join(f"{name}={value}" for name, value in reading.items()))
    if len(sheets := report.get("sheets", ())) > 1:
        lines.append(f"Sheets: {', '.join(sheets)}. Choose one with --read sheet=NAME")
    if columns := report["columns"]:
        width = min(40, max(len("column"), *(len(column["name"]) for column in columns)))
        lines += ["", f"     {'column':{width}}  type      role     missing"]
        for number, column in enumerate(columns, 1):
            cells = f"{column['type']:8}  {column['role']:7}  {column['missing']:7,}"
            line = f"{number:3}  {column['name']:{width}}  {cells}  {column.get('reason', '')}"
            lines.append(line.rstrip())
    if classes := report["classes"]:
        lines += ["", "Classes: " + ", ".join(f"{name} ({n:,})" for name, n in classes.items())]
    if notes := [*report["skipped"], *report["remarks"]]:
        lines += ["", *notes]
    return lines
