import numpy as np
import pytest

import nnsim
from nnsim.data.targets import TagsTarget
from nnsim.errors import NnsimError
from nnsim.project.evaluation.metrics import score
from tests.made_targets import TOPICS, tickets, written
from tests.project.export.onnx.feeding import Exported


def sets(cells, separator):
    return [set(filter(None, cell.split(separator))) for cell in cells]


@pytest.mark.parametrize(
    "how", [{"separator": ", ", "text": True}, {"separator": "|", "fewest": 0}, {"separator": "; "}]
)
def test_sets_are_learnt_in_any_order_and_answered_as_the_data_writes_them(how, tmp_path):
    nnsim.train(written(tickets(**how), tmp_path / "t.csv"), target="topics").save(
        tmp_path / "m.nnsim"
    )
    model, new = nnsim.load(tmp_path / "m.nnsim"), tickets(200, 1, **how)
    path = written(new, tmp_path / "new.csv")
    answers = model.answers(path)
    given, true = (sets(cells, how["separator"]) for cells in (answers.prediction, new.topics))
    right = np.mean([one == other for one, other in zip(given, true, strict=True)])
    assert right > 0.95 and model.evaluate(path)["accuracy"] == right
    assert list(answers)[2:-1] == [f"chance_{topic}" for topic in TOPICS]
    assert model.predict(new.iloc[0]) == answers.prediction[0]
    exported = Exported(model.project.with_threshold("topics", 0.9), tmp_path)
    assert exported.difference(exported.model.encoding.read(path)) < 1e-4


def test_the_figures():
    target = TagsTarget(
        name="t", tags=tuple("abc"), separator="|", commonest=("a",), optional=False
    )
    answer = target.decode(np.array([[0.9, 0.8, 0.1], [0.1, 0.4, 0.2], [0.9, 0.1, 0.6]]))
    assert answer.texts() == ["a|b", "b", "a|c"]  # every example has a tag, so the likeliest counts
    assert answer.confidence[0] == pytest.approx(0.9 * 0.8 * 0.9)
    found = score(answer, np.array([[1, 1, 0], [0, 1, 1], [1, 0, 0]]))
    wanted = {"accuracy": 1 / 3, "f1": 0.8, "baseline_accuracy": 1 / 3, "baseline_f1": 0.5}
    assert {name: found.figures()[name] for name in wanted} == pytest.approx(wanted)
    assert found.worst().tolist() == [1, 2, 0]


def test_empty_cells_at_the_foot_are_still_to_be_answered():
    table = tickets(200)
    table.loc[170:, "topics"] = ""
    table.loc[5, "topics"] = "?"

    def examples(**options):
        figures = nnsim.train(table, target="topics", epochs=1, **options).figures
        return sum(part["examples"] for part in figures.values())

    assert examples() == 169
    chosen = {"dataset": {"columns": {"topics": {"empty_is_no_tags": True}}}}
    assert examples(settings=chosen) == 199


def test_beside_another_target_with_folds_and_a_report(tmp_path):
    table = tickets(200).assign(cost=lambda t: 3 * t.x0 - 1)
    model = nnsim.train(table, target=["topics", "cost"], folds=2, epochs=40)
    assert "exact match" in model.cross_validation.sentence()
    assert model.figures["cross_validation"]["mean"]["targets"]["topics"]["f1"] > 0.9
    model.export(tmp_path / "m.onnx")
    with pytest.raises(NnsimError, match=r'"spam" in column "topics".*none of the model\'s tags'):
        model.evaluate(table.assign(topics="login, spam"))


def test_auto_design_and_the_report(tmp_path):
    model = nnsim.search(written(tickets(150), tmp_path / "t.csv"), target="topics", trials=2)
    assert "exact match" in model.search.ranked()[0].headline
    model.export(tmp_path / "report.html", examples=True)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "The commonest tags" in page and "each tag from a probability of 50%" in page
