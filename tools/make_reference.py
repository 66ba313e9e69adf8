"""Writes docs/reference.md from the declarations of layers, rules and settings."""

from inspect import getdoc
from pathlib import Path
from typing import Any

from nnsim.data.kinds import DATASETS
from nnsim.data.split import Split
from nnsim.data.table import Reading
from nnsim.data.tables.columns import ColumnSettings
from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.layers import LAYERS
from nnsim.engine.rules import RULES
from nnsim.engine.training_settings import Training
from nnsim.settings import Settings

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
INTRODUCTION = """\
Every [layer](#layers), [activation](#activations), [optimiser or learning rule](#rules) and
[dataset](#datasets), and the [other settings](#other-settings). Each has its label in the window,
and then in brackets its saved name, which is what the project file, `--settings` and Python's
[`settings`](python.md#any-other-setting) use. A template may start from other values than the
defaults. `tools/make_reference.py` writes this page from the code."""
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def allowed(schema: dict[str, Any], names: dict[str, str]) -> list[str]:
    if "anyOf" in schema:
        return [word for option in schema["anyOf"] for word in allowed(option, names)]
    if "enum" in schema or "const" in schema:
        choices = schema.get("enum") or [schema["const"]]
        return [f"{names[c]} (`{c}`)" if c in names else f"`{c}`" for c in choices]
    return [f"{sign} {schema[key]:,}" for key, sign in BOUNDS.items() if key in schema]


def spelt(default: object) -> str:
    return str(default).lower() if isinstance(default, bool) else str(default)


def section(heading: str, declaration: type[Settings], described: bool = True) -> list[str]:
    lines = [f"### {heading}", "", *([getdoc(declaration), ""] if described else [])]
    schema = declaration.model_json_schema()["properties"]
    rows = []
    for name, field in declaration.model_fields.items():
        if field.title:
            unset = field.default is None
            default = field.json_schema_extra["unset"] if unset else f"`{spelt(field.default)}`"
            values = ", ".join(allowed(schema[name], schema[name].get("names") or {}))
            title = f"{field.title} (`{name}`)"
            rows.append(f"| {title} | {default} | {values} | {field.description} |")
    head = ["| Setting | Default | Values | Meaning |", "|---|---|---|---|"]
    return lines + ([*head, *rows, ""] if rows else [])


def reference() -> str:
    lines = ["# Reference", "", INTRODUCTION, ""]
    lines += ["## Layers", "", "In `--net`, a layer's settings follow its name in this order.", ""]
    for kind, layer in LAYERS.items():
        lines += section(f"{layer.title} (`{kind}`)", layer)
    lines += ["## Activations", "", "| Name | Formula |", "|---|---|"]
    formulas = {name: each.formula.replace("|", r"\|") for name, each in ACTIVATIONS.items()}
    lines += [*(f"| `{name}` | {formula} |" for name, formula in formulas.items()), ""]
    optimisers = ", ".join(rule.title for rule in RULES.values() if rule.is_optimiser)
    lines += ["## Rules", "", f"The optimisers use backpropagation: {optimisers}."]
    lines += ["The others are learning rules for a single layer.", ""]
    for kind, rule in RULES.items():
        lines += section(f"{rule.title} (`{kind}`)", rule)
    lines += ["## Datasets", ""]
    for kind, dataset in DATASETS.items():
        lines += section(f"{dataset.title} (`{kind}`)", dataset)
    lines += ["## Other settings", ""]
    others = {"Training": Training, "Split": Split, "Column": ColumnSettings, "Reading": Reading}
    for heading, declaration in others.items():
        lines += section(heading, declaration, described=False)
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
