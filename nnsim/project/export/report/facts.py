"""Settings and figures as names and words."""

import re
from collections.abc import Mapping
from typing import Any

from nnsim.data.targets import plain_number
from nnsim.settings import Settings

# Those that a score gives but are not here would only repeat these.
_FIGURES = {
    "examples": "Examples scored",
    "rare_examples": "Examples of rare classes",
    "rare_found": "Found among those",
    "recall": "Recall",
    "precision": "Precision",
    "rare_auc": "AUC of rare classes",
    "accuracy": "Accuracy",
    "baseline_accuracy": "Accuracy of the baseline",
    "f1": "F1",
    "baseline_f1": "F1 of the baseline",
    "auc": "AUC",
    "bits_per_letter": "Bits per letter",
    "baseline_bits_per_letter": "Bits per letter of the baseline",
    "mae": "Mean absolute error (MAE)",
    "baseline_mae": "MAE of the baseline",
    "median_relative_error": "Median relative error",
    "rmse": "RMSE",
    "baseline_rmse": "RMSE of the baseline",
    "r2": "R²",
    "none_fired": "No output fired",
    "several_fired": "Several outputs fired",
    "error": "Reconstruction error",
    "baseline_error": "Error of the baseline",
    "variation_kept": "Variance kept",
    "stable": "Stable patterns",
}
_SHARES = re.compile("accuracy|variation_kept|stable|recall|precision|relative_error")


def settings_of(value: Settings) -> dict[str, str]:
    """The fields that have a title. No source, example or path has one."""
    shown = {}
    for name, field in type(value).model_fields.items():
        extra: Any = field.json_schema_extra or {}
        when, own = extra.get("when"), getattr(value, name)
        if not field.title or (when and getattr(value, when[0], when[1]) != when[1]):
            continue
        if isinstance(own, bool):
            shown[field.title] = "Yes" if own else "No"
        elif own is None:
            shown[field.title] = extra.get("unset") or "None"
        else:
            shown[field.title] = (extra.get("names") or {}).get(str(own), str(own))
    return shown


def figure_rows(by_part: Mapping[str, Mapping[str, Any]], target: str) -> dict[str, list[str]]:
    """For one target: each figure, with a cell for each part."""
    parts = [{**each, **each.get("targets", {}).get(target, {})} for each in by_part.values()]
    if all(part.get("rare_auc") == part.get("auc") for part in parts):  # as with two classes
        parts = [{n: value for n, value in part.items() if n != "rare_auc"} for part in parts]
    titles = _FIGURES
    if any("f1" in part for part in parts):  # tags, where a whole set has to be right
        titles = {name: title.replace("Accuracy", "Exact match") for name, title in titles.items()}
    return {
        title: [_figure(name, part.get(name)) for part in parts]
        for name, title in titles.items()
        if any(name in part for part in parts)
    }


def _figure(name: str, value: float | None) -> str:
    if value is None:
        return "–"
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:.1%}" if _SHARES.search(name) else plain_number(value, 4) or "–"
