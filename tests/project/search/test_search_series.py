"""Auto-design and cross-validation judge a series on its whole horizon, forward in time."""

import numpy as np
import pytest

import nnsim
from nnsim.project.create import Options, begin
from nnsim.project.evaluation.cross_validation import cross_validate, prepare_fold
from nnsim.project.evaluation.horizon import evaluate_test
from nnsim.project.search.search_data import gather
from nnsim.project.search.trial import error_of
from tests.made_panels import daily
from tests.made_series import sales
from tests.project.search.test_search import inline, made  # noqa: F401  a fixture


def dates_of(prepared, rows):
    return prepared.raw.times[rows]


def test_folds_cut_every_series_at_the_same_times():
    project, _, raw = begin(daily(), Options(target=["sales"], ahead=7))
    folds = [prepare_fold(project.dataset, raw, index, 5) for index in range(5)]
    for fold in folds:
        parts, series = fold.parts, fold.raw
        assert len(set(np.bincount(series.owners[parts.test], minlength=3))) == 1
        assert dates_of(fold, parts.training).max() < dates_of(fold, parts.validation).min()
        assert dates_of(fold, parts.validation).max() < dates_of(fold, parts.test).min()
        assert not parts.refit
    tested = np.concatenate([np.unique(dates_of(fold, fold.parts.test)) for fold in folds])
    assert (tested - folds[0].raw.times.min()).tolist() == list(range(60, 114))  # 7 steps fit


def test_a_forecast_is_scored_on_every_step_and_each_series_on_its_own_scale():
    frame = daily()
    model = nnsim.train(frame, target="sales", ahead=7, epochs=3).project.model_before_refit
    prepared = begin(frame, Options(target=["sales"], ahead=7))[1]
    evaluation = evaluate_test(model, prepared)
    (score,) = evaluation.scores
    assert evaluation.headline().endswith("up to 7 steps ahead")
    first = prepared.parts.test[0]
    assert score.truth[:7] == pytest.approx(frame.sales[first : first + 7])
    assert score.answer.rivals["last season"][:7] == pytest.approx(frame.sales[first - 7 : first])
    errors = [error_of(each) for each in np.split(score.residuals, 3)]
    assert max(errors) < 2 * min(errors)  # though the last series is 100 times the first


@pytest.mark.parametrize(("frame", "steps"), [(sales(), 18), (daily(plan=7), 7)])
def test_folds_report_the_whole_horizon(frame, steps):
    project, _, raw = begin(frame, Options(target=["sales"], epochs=3))
    crossed = cross_validate(project, raw, 2)
    assert crossed.sentence().endswith(f"up to {steps} steps ahead")
    assert all(len(fold.answers) == steps * len(fold.rows) for fold in crossed.evaluations)


@pytest.mark.parametrize("frame", [sales(), daily(plan=7)])
def test_the_test_part_has_no_say_in_a_search(frame):
    def errors(frame):
        search, _, prepared = made(frame, target=["sales"], epochs=2)
        list(search.run(trials=5))
        assert all(each.state != "failed" for each in search.entries[:5])
        assert "steps ahead" in search.entries[0].headline
        assert "steps ahead" in search.winner.sentence
        return [each.error for each in search.entries[:5]], prepared

    before, prepared = errors(frame)
    tested = prepared.raw.rows[prepared.parts.test]
    changed = frame.copy()
    changed.loc[tested, "sales"] *= 3
    assert errors(changed)[0] == before
    raw = prepared.raw.table
    assert len(gather(prepared, raw, {}, 0).raw) == frame.sales.count() - len(tested)
