import numpy as np
import pandas as pd
import pytest

import nnsim
from nnsim.engine.layers.embedding import Embedding
from nnsim.files import shipped
from nnsim.project.create import Options, start
from nnsim.project.inference.word_attribution import word_weights
from nnsim.project.training_session import TrainingSession
from tests.data.readers.test_formats import write_xlsx
from tests.made_texts import reviews, write_reviews

TEXTS, LABELS = map(list, zip(*reviews(), strict=True))


@pytest.fixture(scope="module")
def model():
    return nnsim.train(TEXTS, LABELS, epochs=40)


def test_strings_in_memory(model, tmp_path):
    assert model.predict("What a lovely day") == "good"
    model.export(tmp_path / "m.nnsim")
    again = nnsim.load(tmp_path / "m.nnsim")
    assert list(again.predict(["dull", "SUPERB!"])) == ["bad", "good"]
    assert list(again.answers(["", "zzz", TEXTS[0]]).unfamiliar) == [True, True, False]
    assert again.evaluate(TEXTS, LABELS)["accuracy"] == 1


def test_a_message_never_opens_a_file(model, tmp_path):
    path = write_reviews(tmp_path / "r.txt", seed=1)
    with pytest.warns(UserWarning, match="answered as a text"):
        assert model.predict(str(path)) in ("good", "bad")
    assert list(model.predict(path)) == LABELS
    assert model.evaluate(str(path))["accuracy"] == 1


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (
            "great, great\ndull, so, so dull\n\npoor\n",
            ["great, great", "dull, so, so dull", "", "poor"],
        ),
        ("great, 5\ndull, 1\npoor, 2", ["great, 5", "dull, 1", "poor, 2"]),
        ('"great" film\r\nwe saw it\r\n', ['"great" film', "we saw it"]),
        ("so great", ["so great"]),
        ('text\n"great, great"\n""\n"two\nlines"\n', ["great, great", "", "two\nlines"]),
        ("good\tgreat\nbad\tdull\n", ["great", "dull"]),
        ("great\tgood\ndull\tbad\n", ["great", "dull"]),
        (
            'message,mood\n"so, great",good\nso dull,bad\nit was poor,bad\n',
            ["so, great", "so dull", "it was poor"],
        ),
        ("id,text\n1,so great\n2,so dull\n", ["so great", "so dull"]),
    ],
)
def test_files_to_answer(model, tmp_path, content, texts):
    (path := tmp_path / "new.txt").write_bytes(content.encode())
    encoding = model.project.model.encoding
    (column,) = encoding.texts(raw := encoding.read(path))
    assert [column.cell(row) for row in range(len(raw))] == texts


@pytest.mark.parametrize("net", ["linear", "lstm", "embedding:8 timepool"])
def test_other_networks_and_the_words_that_counted(net):
    trained = nnsim.train(TEXTS, LABELS, net=net, epochs=30, rate=0.02)
    model = trained.project.model
    assert model.encoding.encoding == ("bag" if net == "linear" else "sequence")
    assert trained.figures["test"]["accuracy"] > 0.9
    assert list(trained.answers([""]).unfamiliar) == [True]
    words = word_weights(model, model.encoding.read("it was Awful zzz"), answer=0)
    best = max(words[:3], key=lambda word: word.weight)
    assert (best.start, best.stop, best.weight > 0, words[3].weight) == (7, 12, True, None)


def test_dropping_embedding_makes_the_encoding_follow():
    project, _ = start(TEXTS, Options(), answers=LABELS)
    graph, id = project.graph.added(Embedding(), (0, 0))
    assert project.with_graph(graph.inserted(id, graph.links[0])).dataset.encoding == "sequence"


@pytest.mark.parametrize("net", ["mlp", "gru", "embedding:8 timepool"])
def test_words_and_a_number_both_reach_the_answer(net):
    size = np.random.default_rng(0).uniform(0, 10, len(TEXTS))
    frame = pd.DataFrame({"note": TEXTS, "size": size})
    frame["price"] = size + 10 * (np.array(LABELS) == "good")
    model = nnsim.train(frame, target="price", net=net, epochs=60, rate=0.01)
    asked = {"size": [1, 9, 1], "note": [TEXTS[0], TEXTS[0], TEXTS[1]]}
    assert model.predict(asked) == pytest.approx([11, 19, 1], abs=2.5)


def test_learning_again_keeps_the_validation_figures_fair(tmp_path):
    # With random labels, only a network that has learnt a row can get it right.
    labels = np.random.default_rng(0).choice(["a", "b"], 400)
    frame = np.random.default_rng(1).normal(size=(200, 60))
    project, data = start(frame, Options(validation=0.3), answers=labels[:200])
    # A schedule is run whole the second time, however early the best epoch was.
    rule = project.training.rule.changed(schedule="one-cycle")
    project = project.with_training(project.training.changed(rule=rule, most_epochs=60))

    def run(relearn, of=project, resume=False):
        running = TrainingSession(
            of.with_training(of.training.changed(relearn=relearn)), data, resume
        )
        list(running)
        return running.finish()

    once, twice, rows = run(False), run(True), data.parts.validation
    assert twice.figures["validation"] == once.figures["validation"]
    assert once.figures["validation"]["accuracy"] < 0.7
    answered = twice.checkpoint.model.answer_encoded(data.encoded, rows).each[0].values
    assert np.mean(answered == data.truths[0][rows]) > 0.9
    assert np.array_equal(
        twice.checkpoint.model.novelty.limits, once.checkpoint.model.novelty.limits
    )

    nnsim.api.TrainedModel(project.with_run(twice)).save(tmp_path / "m.nnsim")
    saved = nnsim.load(tmp_path / "m.nnsim").project
    assert run(True, saved, resume=True).figures["validation"]["accuracy"] < 0.7


def test_a_workbook_is_answered_and_a_saved_project_keeps_its_split(tmp_path):
    model = nnsim.train(write_reviews(tmp_path / "r.txt"), epochs=40)
    sheet = {"A1": "text", "A2": "so great", "A3": "so dull"}
    assert list(model.predict(write_xlsx(tmp_path / "b.xlsx", {"Data": sheet}))) == ["good", "bad"]
    model.save(tmp_path / "m.nnsim")
    assert model.project.learnt_from(start(tmp_path / "m.nnsim", Options())[1])


def test_the_sample_filters_spam():
    model = nnsim.train(shipped("samples") / "spam-filter" / "project.nnsim")
    assert model.figures["test"]["accuracy"] > 0.8
    assert model.predict("Claim your free prize now!") == "spam"
