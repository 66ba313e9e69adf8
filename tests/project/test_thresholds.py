import pytest

import nnsim
from nnsim.errors import NnsimError
from nnsim.project.create import Options, start, with_template
from nnsim.project.export.reproduce import recipe
from nnsim.project.storage import project_file
from nnsim.project.training_session import TrainingSession
from tests.made_targets import faults, written
from tests.project.small_tables import train


@pytest.fixture
def chosen(tmp_path):
    """A trained project whose threshold was then lowered, and its data."""
    path = written(faults(1000), tmp_path / "faults.csv")
    project, prepared = start(path, Options(target=["fault"], epochs=20))
    return train(project, prepared).with_threshold("fault", 0.05), prepared


def threshold(project):
    return project.model.encoding.targets[0].threshold


def test_it_outlasts_the_weights_and_the_runs_figures_follow_it(chosen, tmp_path):
    project, prepared = chosen
    project_file.save(with_template(project, "linear", prepared), tmp_path / "p.nnsim")
    again = nnsim.train(tmp_path / "p.nnsim", epochs=20)
    assert threshold(again.project) == 0.05
    assert "at a threshold of 5%" in again.project.current_run.headline
    tested = again.evaluate(faults(1000).iloc[prepared.parts.test])
    assert again.figures["test"] == pytest.approx({n: tested[n] for n in again.figures["test"]})
    assert threshold(again.project.brought_back(project.runs[0])) == 0.05


def test_a_change_during_training_is_kept(chosen):
    project, prepared = chosen
    running = TrainingSession(project, prepared)
    list(running)
    assert threshold(project.with_threshold("fault", 0.3).with_run(running.finish())) == 0.3


def test_the_winner_of_a_search_has_it(chosen, tmp_path):
    project_file.save(chosen[0], tmp_path / "p.nnsim")
    model = nnsim.search(tmp_path / "p.nnsim", trials=2)
    assert threshold(model.project) == model.figures["test"]["threshold"] == 0.05


def test_copied_code_and_the_report_state_it(chosen, tmp_path):
    project, names = chosen[0], {}
    exec(recipe(project, "python").text, names)
    assert threshold(names["model"].project) == 0.05
    assert "--threshold 0.05" in recipe(project, "command").text
    names["model"].export(tmp_path / "report.html")
    assert "“yes” from a probability of 5%" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("target", "asked", "message"),
    [("fault", 20, "from 0 to 1"), ("fault", "a=0.2", '"a" is neither'), ("a", 0.2, "has neither")],
)
def test_a_wrong_one_is_refused(target, asked, message):
    with pytest.raises(NnsimError, match=message):
        nnsim.train(faults(200), target=target, threshold=asked)
