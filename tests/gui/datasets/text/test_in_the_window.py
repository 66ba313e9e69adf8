import pytest
from PySide6.QtCore import Qt

from tests.made_texts import listings, write_reviews


@pytest.fixture
def panel(app, tmp_path):
    app.drop_file(write_reviews(tmp_path / "reviews.txt"))
    return app.space.data.panels["text"]


def choose(app, field, words):
    field.setFocus()
    app.qtbot.keyClicks(field, words)
    app.settle()


def test_a_sentence_as_its_vector_and_the_vocabulary(app, panel):
    choose(app, panel.form.fields["weighting"], "c")
    app.enter(panel.sentence, "Film film zzz")
    app.settle()
    cells = [(cell.raw, [value for _, value in cell.numbers]) for cell in panel.strip.cells]
    assert cells[0] == ("film", [2]) and cells[-1] == ("zzz", [])

    app.enter(panel.vocabulary.search, "SUPERB")
    terms = panel.vocabulary.list.model()
    found = [terms.index(row, 1).data() for row in range(terms.rowCount())]
    assert found[0] == "superb" and all("superb" in term for term in found)


def test_the_network_follows_the_encoding_in_one_undo_step(app, panel):
    before = app.project
    choose(app, panel.form.fields["encoding"], "w")
    assert app.project.graph.nodes[1].layer.kind == "embedding" and not app.document.resolved.fault
    app.document.undo_stack.undo()
    assert app.project is before


def test_train_read_the_results_and_type_a_message(app, panel):
    said = []
    app.control.changed.connect(lambda: said.append(app.space.dock.verdict.text()))
    assert app.train().checkpoint.before_refit is not None
    assert "refit with the validation data" in said[-1]

    app.tab("Results")
    results = app.space.results
    app.click(results.part.buttons[1])
    app.settle()
    assert "while they were held out" in results.note.text()
    listed = results.worst.list.model()
    assert len(listed.index(0, 3).data().split()) == 7

    app.tab("Try it")
    trying = app.space.try_it.panel
    (box,) = trying.form.boxes.values()
    box.insertPlainText("😀 <b>it</b> was ")
    app.qtbot.keyClicks(box, "awful")
    app.settle()
    assert trying.answer.each[0].value.text() == "bad"
    tinted = [m for m in box.extraSelections() if m.format.background().style() != Qt.NoBrush]
    assert (
        max(tinted, key=lambda m: m.format.background().color().alpha()).cursor.selectedText()
        == "awful"
    )
    assert box.toPlainText() == "😀 <b>it</b> was awful"
    assert app.document.example.columns[0].cell(0) == box.toPlainText()  # for the other views
    assert trying.form.towards.text().startswith("For bad:  awful")


def test_words_that_say_nothing_are_left_out_until_one_click(app, tmp_path):
    listings(300).assign(shop="A").to_csv(tmp_path / "prices.csv", index=False)
    app.drop_file(tmp_path / "prices.csv")
    panel = app.space.data.panels["text"]
    said = " ".join(notice.text for notice in panel.notice_board.notices)
    assert 'Left out the words of "note"' in said and 'Left out "shop"' in said
    app.click(panel.notice_board.banners[0].buttons[0])
    app.settle()
    assert len(app.document.prepared.encoding.dictionary) > 100
    assert not panel.form.fields["select_terms"].isChecked()
