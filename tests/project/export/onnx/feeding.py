"""Feeds an exported file as a stranger would, from its guide, and compares it with the model."""

import json
import os
import re
from pathlib import Path

import numpy as np
import onnx

from nnsim.data.columns.cells import parse_number
from nnsim.data.targets import NumberTarget
from nnsim.project.export.formats import export
from nnsim.project.export.privacy import for_sharing

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

MANUAL = (Path(__file__).parents[4] / "docs" / "onnx.md").read_text(encoding="utf-8")


def example(heading):
    """The first Python under a heading of the manual."""
    return re.search(rf"# {heading}\n.*?```python\n(.*?)```", MANUAL, re.DOTALL)[1]


def session_of(content):
    onnx.checker.check_model(content, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(content, options)


def padded(rows):
    width = max(map(len, rows))
    return np.array([[*row, *[""] * (width - len(row))] for row in rows], object)


class Exported:
    def __init__(self, project, folder):
        self.model = for_sharing(project)[0].required_model()  # an old one loses its rare words
        self.path = folder / "model.onnx"
        self.said = " ".join(export(project, self.path))
        self.session = session_of(self.path.read_bytes())
        self.guide = json.loads(self.session.get_modelmeta().custom_metadata_map["nnsim"])
        self.types = {each["name"]: each["type"] for each in self.guide["inputs"]}

    def run(self, feed):
        names = [each.name for each in self.session.get_outputs()]
        return dict(zip(names, self.session.run(None, feed), strict=True))

    def feed(self, raw):
        kind = self.model.encoding.kind
        if kind == "images":
            return {"pixels": raw.fitted(self.model.encoding.look)}
        if kind == "word-letters":
            return {"letters": padded(raw.words)}
        if kind == "series":
            return self.feed_series(raw, 0)
        columns = {column.name: column for column in raw.columns}
        cells = {name: [c.cell(row) for row in range(len(raw))] for name, c in columns.items()}
        if kind == "patterns":
            return {name: padded(cells.get(name, [""] * len(raw))) for name in self.types}
        feed = {}
        for each in self.guide["inputs"]:
            if (name := each.get("column")) is None:
                continue
            if each["holds"].startswith("Days"):
                feed[each["name"]] = _numbers(columns[name].days(), each["type"])
            elif each["type"] == "string":
                feed[each["name"]] = np.array(cells[name], object)
            else:
                feed[each["name"]] = np.array(list(map(parse_number, cells[name])), np.float32)
        if kind == "text":
            own = {"guide": self.guide}
            exec(example("Text").partition("\ntexts =")[0], own)
            parts = [cells[name] for name in self.guide["settings"]["text_columns"]]
            texts = [own["words"]("\n".join(row)) for row in zip(*parts, strict=True)]
            stems = [[word[:4] for word in text] for text in texts]
            given = {"words": padded(texts), "stems": padded(stems)}
            feed |= {name: given[name] for name in self.types if name not in feed}
        return feed

    def feed_series(self, raw, which):
        panel = raw.panel
        steps = np.arange(*panel.bounds[which : which + 2])
        columns = [*panel.values[steps].T, raw.times_at(np.full(len(steps), which), steps)]
        pairs = zip(self.types.items(), columns, strict=False)  # not every model takes the times
        return {name: _numbers(values, type) for (name, type), values in pairs}

    def difference(self, raw):
        """The largest, as a share of each output's spread. Classes have to be the same."""
        got, answers = self.run(self.feed(raw)), self.model.answer(raw)
        if self.model.encoding.kind == "series":
            got["prediction"] = np.append(got["prediction"], np.nan)[raw.steps[raw.points]]
        assert len(got["prediction"]) == len(answers)
        worst = [0.0]
        for answer in answers.each:
            values = got[answers.heading("prediction", answer)]
            if isinstance(answer.target, NumberTarget) and answer.values.dtype != object:
                assert np.array_equal(np.isnan(values), np.isnan(answer.values))
                scale = max(np.nanstd(answer.values), abs(answer.target.scale))
                worst.append(np.nanmax(np.abs(values - answer.values)) / scale)
            else:
                assert list(values) == answer.texts()
            for word, name in (("confidence", "confidence"), ("chances", "probs")):
                if (wanted := getattr(answer, name)) is not None:
                    worst.append(np.abs(got[answers.heading(word, answer)] - wanted).max())
        return float(np.max(worst))


def _numbers(values, type):
    if type == "string":
        return np.array(list(map(repr, values.tolist())), object)
    return values.astype(np.float32)
