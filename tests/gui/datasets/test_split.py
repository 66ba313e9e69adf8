from PySide6.QtCore import Qt

from nnsim.gui.datasets.split import SplitControl
from nnsim.gui.results.view import ResultsView
from tests.grouped import patients, shops


def test_the_card_shows_the_guess_and_changes_it(app, tmp_path):
    patients().to_csv(tmp_path / "rows.csv", index=False)
    app.drop_file(tmp_path / "rows.csv")
    card = app.window.findChild(SplitControl)
    assert card.by.isVisible() and card.by.currentText() == "Group: patient_id"
    assert "18 new groups" in card.note.text()
    parts = app.document.prepared.parts  # a row in no part would be marked "no target"
    assert {parts.of(row) for row in parts.known} == {"validation"}

    app.qtbot.keyClick(card.by, Qt.Key.Key_Home)
    app.settle()
    assert app.document.prepared.parts.by is None and card.note.isHidden()
    app.document.undo_stack.undo()
    app.settle()
    assert card.by.currentText() == "Group: patient_id"


def test_results_are_for_new_groups_although_the_kept_model_has_learnt_them(app, tmp_path):
    shops().rename(columns={"value": "target"}).to_csv(tmp_path / "rows.csv", index=False)
    app.drop_file(tmp_path / "rows.csv")
    run = app.train()
    app.tab("Results")
    view = app.window.findChild(ResultsView)
    assert view._shown.evaluation.figures() == run.figures["test"]
    assert run.figures["test"]["mae"] > 0.5
    assert 'new "shop" groups' in view.note.text()
    assert view.known_groups.isVisible() and run.known_groups in view.known_groups.text()
