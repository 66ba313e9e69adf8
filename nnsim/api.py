"""The Python API. docs/python.md is its manual."""

import os
import re
import sys
import warnings
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

import numpy as np

from nnsim.data.dataset import Prepared, Raw
from nnsim.data.readers.memory import spell
from nnsim.data.targets import Answer, ClassTarget, NumberTarget, TagsTarget
from nnsim.data.transforms import target_note
from nnsim.errors import NnsimError
from nnsim.project.create import begin
from nnsim.project.evaluation.cross_validation import CrossValidation, cross_validate
from nnsim.project.evaluation.evaluate import evaluate
from nnsim.project.evaluation.overlap import overlap
from nnsim.project.export.formats import export
from nnsim.project.forecasting.backtest import backtest, backtest_facts
from nnsim.project.inference.clusters import list_groups
from nnsim.project.inference.continuation import check_continues, continued
from nnsim.project.interruption import interruption
from nnsim.project.options import OPTIONS, Options
from nnsim.project.project import Project, Run
from nnsim.project.storage import backups, project_file
from nnsim.project.storage.backups import FileVersion
from nnsim.project.training_session import TrainingSession
from nnsim.tensors import Array

if TYPE_CHECKING:
    import pandas as pd

    from nnsim.project.search import Search


class TrainedModel:
    """A project's model: raw input in, answers in the data's own units out."""

    def __init__(self, project: Project, source: FileVersion | None = None) -> None:
        self.project, self._source = project, source
        self._model = project.required_model()
        self.cross_validation: CrossValidation | None = None  # if `train` was given folds
        self.search: Search | None = None  # the one that found it
        self._backtest: dict[str, Any] = {}  # if it was just trained on a series

    def predict(self, data: object) -> Any:
        """An array with an answer for each row, and a column for each target if there are several.

        One row (a dict or a Series) or picture gets its one answer, or a dict of them by target.
        """
        data = self._row_or_rows(data)
        answers = self._model.answer(_warned(self._model.encoding.read(data)))
        columns = {answer.target.name: _values(answer) for answer in answers.each}
        if self._model.encoding.is_one(data):
            row = {name: values.tolist()[0] for name, values in columns.items()}
            return row if len(row) > 1 else row.popitem()[1]
        if len(columns) == 1:
            return columns.popitem()[1]
        mixed = len({values.dtype for values in columns.values()}) > 1
        return np.stack(list(columns.values()), axis=1, dtype=object if mixed else None)

    def answers(self, data: object) -> "pd.DataFrame":
        """The columns that `nnsim predict` adds, and the probability of each class or tag."""
        import pandas as pd

        raw = _warned(self._model.encoding.read(self._row_or_rows(data)))
        answers, columns = self._model.answer(raw), {}
        for answer in answers.each:
            columns[answers.heading("prediction", answer)] = _values(answer)
            if answer.confidence is not None:
                columns[answers.heading("confidence", answer)] = answer.confidence
            if not isinstance(target := answer.target, NumberTarget) and answer.probs is not None:
                names = target.tags if isinstance(target, TagsTarget) else target.classes
                for name, probs in zip(names, answer.probs.T, strict=True):
                    columns[f"{answers.heading('chance', answer)}_{name}"] = probs
        columns["unfamiliar"] = answers.unfamiliar != ""
        index = data.index if isinstance(data, pd.DataFrame) else self._model.encoding.files(raw)
        return pd.DataFrame(columns, index=index)

    def _row_or_rows(self, data: Any) -> object:
        """A Series is one column, unless it is labelled by the model's columns, as a row is."""
        names = getattr(self._model.encoding, "names", ())
        series = hasattr(data, "iloc") and data.ndim == 1
        return data.to_dict() if series and data.index.isin(names).any() else data

    def groups(self, data: object) -> "pd.DataFrame":
        """Of a map or a competitive layer: each group's size and typical values in `data`."""
        import pandas as pd

        headings, rows = list_groups(self._model, _warned(self._model.encoding.read(data)))
        numbered = [[int(group), int(size), *cells] for group, size, *cells in rows]
        return pd.DataFrame(numbered, columns=headings)

    def evaluate(self, data: object, y: object = None) -> dict[str, Any]:
        """Figures on examples whose right answers are in `data`, or in `y`."""
        encoding = self._model.encoding
        if y is None and isinstance(data, str) and os.path.exists(data):  # noqa: PTH110  any length
            data = Path(data)  # a lone text holds no right answer
        raw = encoding.read(data) if y is None else encoding.labelled(data, y)
        evaluation = evaluate(self._model, _warned(raw))
        learnt = overlap(self.project, raw, evaluation.rows)
        if learnt.count:
            _say(learnt.sentence)
        return evaluation.figures() | learnt.figures() | backtest_facts(backtest(self.project, raw))

    def forecast(self, data: object, steps: int, **options: Any) -> Any:
        """What follows `data`: a DataFrame for a series, and a string for a letter stream."""
        check_continues(self.project)
        raw = _warned(self._model.encoding.read(data))
        continuation = continued(self.project, raw, steps, **options)
        for remark in continuation.remarks:
            _say(remark)
        return continuation.value()

    def save(self, path: str | PathLike[str]) -> None:
        self._source, remark = backups.save(self.project, Path(path), self._source)
        if remark:
            _say(remark)

    def export(
        self,
        path: str | PathLike[str],
        *,
        weights: bool = False,
        examples: bool = False,
        keep_rare: bool = False,
    ) -> None:
        """By the suffix: ONNX, an HTML report, the model alone, or a CSV of losses or `weights`.

        `keep_rare` keeps the words and categories that only one example had, as older models do.
        """
        _, *remarks = export(
            self.project,
            Path(path),
            source=self._source.path if self._source else None,
            weights=weights,
            examples=examples,
            keep_rare=keep_rare,
        )
        for remark in remarks:
            _say(remark)

    @property
    def figures(self) -> dict[str, dict[str, Any]]:
        """Of its run, by part: training, validation and test. And any folds' or back-test's."""
        run, crossed = self.project.current_run, self.cross_validation
        folded = {"cross_validation": crossed.figures()} if crossed else {}
        return (run.figures if run else {}) | folded | self._backtest

    @property
    def weights(self) -> Mapping[str, Mapping[str, Array]]:
        """Read-only arrays, by layer and name."""
        return self._model.weights

    def __repr__(self) -> str:
        targets = ", ".join(target.name for target in self._model.encoding.targets) or "its inputs"
        count = self._model.resolved.weight_count()
        return f"<nnsim model of {targets}, with {count:,} parameters>"


def train(data: object, y: object = None, folds: int | None = None, **options: Any) -> TrainedModel:
    """Learn from a path, a DataFrame, or arrays or pictures with their answers `y`.

    The options are those of `nnsim train`, such as `target="mpg"` or `batch_size=16`. With `folds`
    the network is also cross-validated, and the model's `figures` have the result.
    """
    source = _version_of(data)
    project, prepared, raw = _begin(data, y, _options(options))
    _warned(prepared.raw)
    crossed = None if folds is None else cross_validate(project, raw, folds)
    session = TrainingSession(project, prepared)
    for _ in session:
        pass
    run = session.finish()
    _warn_if_diverged(run)
    model = TrainedModel(project.with_run(run), source)
    model.cross_validation = crossed
    model._backtest = backtest_facts(backtest(model.project, prepared.raw))
    return model


def search(
    data: object,
    y: object = None,
    *,
    seconds: float | None = None,
    trials: int | None = None,
    cluster: str | None = None,
    folds: int | None = None,
    **options: Any,
) -> TrainedModel:
    """Try many networks for `seconds` (60 unless `trials` is given), and train the best.

    It takes what `train` takes, or a model that an earlier search gave, to continue that search.
    An interrupt, such as Ctrl-C, stops early with the best so far.
    """
    from nnsim.project.search import Search

    since = monotonic()
    if not isinstance(data, TrainedModel):
        chosen, source = _options(options), _version_of(data)
        project, prepared, raw = _begin(data, y, chosen)
        _warned(prepared.raw)
        found = Search(project, prepared, raw, chosen, folds)
    elif data.search is None or options or folds or y is not None:
        raise NnsimError(
            "To continue a search, give the model that it returned, and only seconds, trials or "
            "cluster. Otherwise give data, or the path of a project."
        )
    else:
        found, project, source = data.search, data.project, data._source
    with interruption(found.stop):
        for _ in found.run(seconds, cluster, trials, since=since):
            pass
    assert found.winner is not None
    _warn_if_diverged(found.winner.run)
    model = TrainedModel(found.winner.into(project), source)
    model.search = found
    model._backtest = backtest_facts(backtest(model.project, found.winner.prepared.raw))
    return model


def _begin(data: object, y: object, options: Options) -> tuple[Project, Prepared, Raw]:
    if isinstance(y, str):
        raise NnsimError(f'y holds the answers themselves. To name a column, give target="{y}".')
    project, prepared, raw = begin(data, options, answers=y, say=_say)
    saved = isinstance(data, str | PathLike) and project_file.is_project(Path(data))
    if y is not None:  # so the target is no guess
        options = options.changed(target=[target.name for target in prepared.encoding.targets])
    for remark in (
        *(() if saved else prepared.dataset.all_guesses(prepared, options)),
        *prepared.remarks,
    ):
        _say(remark)
    if prepared.dataset.split.guessed and (how := prepared.dataset.split.explained(prepared.parts)):
        _say(f"{how} Change that with split_by=.")
    for target in () if saved or options.given("transform") else prepared.encoding.targets:
        if isinstance(target, NumberTarget) and target.shift:
            _say(f"{target_note(target)} Change that with transform=.")
    return project, prepared, raw


def _options(given: dict[str, Any]) -> Options:
    if unknown := given.keys() - OPTIONS.keys():
        name = unknown.pop()
        hints = [f' Did you mean "{near}"?' for near in get_close_matches(name, OPTIONS, 1)]
        raise NnsimError(f'There is no option "{name}".{"".join(hints)}')
    for name, value in given.items():
        # These have parsers of their own.
        own_form = name == "threshold" or (name == "group" and isinstance(value, Mapping))
        if OPTIONS[name].type is list and value is not None and not own_form:
            several = isinstance(value, Iterable) and not isinstance(value, str)
            each = list(value) if several else [value]
            given[name] = list(map(spell, each)) if name == "missing" else each
    return Options(**given)


def load(path: str | PathLike[str]) -> TrainedModel:
    source = _version_of(path)
    return TrainedModel(project_file.load(Path(path)), source)


def _version_of(data: object) -> FileVersion | None:
    """To be taken before the file is read, so that no later change goes unnoticed."""
    return FileVersion.of(Path(data)) if isinstance(data, str | PathLike) else None


def _say(sentence: str) -> None:
    print(sentence, file=sys.stderr)


def _warned(raw: Raw) -> Raw:
    for sentence in (*raw.skipped, *raw.doubts):
        warnings.warn(sentence, stacklevel=3)
    return raw


def _warn_if_diverged(run: Run) -> None:
    if run.stop == "diverged":
        warnings.warn(run.verdict.text, RuntimeWarning, stacklevel=3)


def _values(answer: Answer) -> Array:
    """Classes come back as pandas would read them: whole numbers, True and False, or text."""
    if isinstance(answer.target, TagsTarget):
        return np.array(answer.texts(), object)
    if not isinstance(answer.target, ClassTarget) or answer.values.dtype == object:
        return answer.values
    names = answer.target.classes
    if names == ("False", "True"):
        return answer.values.astype(bool)
    if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name, re.ASCII) for name in names):
        return np.array(list(map(int, names)))[answer.values]
    return np.array(names, object)[answer.values]
