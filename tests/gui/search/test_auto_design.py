from dataclasses import replace

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QMessageBox, QWidget

from nnsim.engine.graph import Graph
from nnsim.engine.layers.dense import Dense
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError
from nnsim.gui.search.control import fanned
from nnsim.gui.shell.figure_export import figures_in
from nnsim.project.ensemble import ensemble_of
from nnsim.project.search import Search
from nnsim.project.search import search as searching
from nnsim.project.search.workers import LocalWorkers
from nnsim.project.storage import project_file


def show(app):
    app.press(app.space.auto_design)
    return app.space.search.design


def held(app, reins):
    """A search that stays under way, with a first result."""
    view, reins.trials = show(app), 1000
    reins.free.clear()
    app.click(view.start)
    app.wait(
        lambda: reins.held.is_set() and any(not row.muted for row in view.leaderboard.table.rows)
    )
    return view


def stop(app, view, reins):
    show(app)
    app.click(view.stop)
    reins.free.set()
    app.wait(lambda: not view.control.running)


def test_a_search_lands_as_one_undo_step_and_continues(opened, reins, threaded):
    app, before = opened, opened.project
    view = show(app)
    assert view.start.hasFocus() and not app.space.dock.isVisible()
    view.budget.setCurrentText("5 minutes")
    app.qtbot.keyClick(view.start, Qt.Key.Key_Space)
    app.settle()
    assert reins.orders == [(300, None)] and view.go_on.hasFocus()
    run = app.project.current_run
    assert app.document.undo_stack.count() == 1 and app.project.model is not None
    figure = view.winner.figure.text()
    assert figure.startswith("<b>price</b>: mean absolute error ")
    assert float(figure.split()[4]) == pytest.approx(run.figures["test"]["mae"], rel=0.01)
    assert f"On {run.figures['test']['examples']} test examples" in view.winner.caption.text()
    assert "your network" in view.winner.comparison.text()
    assert all(each.textFormat() == Qt.TextFormat.PlainText for each in view.findChildren(QLabel))
    errors = [float(row.cells[2]) for row in view.leaderboard.table.rows if not row.muted]
    assert len(view.leaderboard.table.rows) == 3 and errors == sorted(errors)
    plot = view.sizes.plot
    assert (len(plot.yours.data), len(plot.dots.data)) == (1, len(errors) - 1)

    app.window.undo.trigger()
    assert app.project is before
    app.click(view.winner.use)
    assert app.project.current_run.figures == run.figures and not view.winner.use.isVisible()
    reins.trials = 1
    app.click(view.go_on)
    app.settle()
    assert len(view.leaderboard.table.rows) == 4
    assert [run.number for run in app.project.runs] == [1, 2] and app.project.checkpoint.run == 2
    app.click(view.winner.results)
    assert app.space.results.isVisible() and app.space.dock.isVisible()


def test_cross_validation_says_that_it_flatters_what_a_search_chose(opened, reins, threaded):
    app, before = opened, opened.project
    view, page = show(app), opened.space.search
    app.click(view.start)
    app.settle()
    view.leaderboard.table.choose(
        next(e.number for e in view.control.search.entries if not e.is_yours)
    )
    app.click(view.leaderboard.open)
    show(app)
    app.click(page.choice.buttons[1])
    assert "flatters" in page.folds.notice.text()
    app.document.edit("Back", before)
    assert not page.folds.notice.isVisible()


def test_the_saved_plot_says_which_network_is_yours(opened, reins, threaded):
    view = show(opened)
    opened.click(view.start)
    opened.settle()
    (figure,) = (each for each in figures_in(opened.window) if each.widget is view.sizes.plot)
    assert all(words in figure.svg() for words in (b"Yours", b"Parameters", b"RMSE"))


def test_an_entry_opens_by_keyboard_as_a_graph_that_trains(opened, reins, threaded):
    app = opened
    view = show(app)
    app.click(view.start)
    app.settle()
    landed, table = app.project, view.leaderboard.table
    table.setFocus()
    app.qtbot.keyClick(table, Qt.Key.Key_PageDown)
    entry = view.leaderboard.candidate
    assert entry.number == table.rows[-1].key and entry.settings in view.leaderboard.details.text()
    app.qtbot.keyClick(table, Qt.Key.Key_Return)
    assert app.space.editor.canvas.hasFocus() and app.project.graph.same_network(entry.graph)
    app.window.undo.trigger()
    assert app.project is landed
    app.window.redo.trigger()
    assert app.train().training == entry.training


def test_work_done_during_a_search_is_not_replaced_by_the_winner(opened, reins, threaded):
    app = opened
    view = held(app, reins)
    mine = Graph.chain([Dense(units=3)])
    app.document.edit_graph("Edit", mine)
    app.document.edit("Slowly", app.project.with_pace("slow"))
    app.document.edit("Long", app.project.with_training(Training(epochs=10_000)))
    app.press(app.control.train)
    app.wait(lambda: app.control.snapshot)
    stop(app, view, reins)
    assert app.control.worker is not None and app.project.graph == mine
    app.press(app.control.stop)
    app.settle()
    assert sorted(run.number for run in app.project.runs) == [1, 2]
    assert app.project.model.graph == mine and "Kept as run 2" in view.winner.caption.text()
    app.click(view.winner.use)
    assert app.project.current_run is view.control.run


def test_data_changed_during_a_search_stays_changed(opened, reins, threaded):
    app = opened
    view, dataset = held(app, reins), app.project.dataset
    other = dataset.changed(split=dataset.split.changed(seed=7))
    app.document.edit_dataset("New split", other)
    stop(app, view, reins)
    app.settle()
    assert app.project.dataset == other and app.project.checkpoint is None and app.project.runs
    view.leaderboard.table.selectRow(0)
    assert "data has changed" in view.notice.text()
    assert not view.go_on.isEnabled() and not view.leaderboard.open.isEnabled()
    app.document.undo_stack.setIndex(0)
    app.settle()
    assert (
        view.go_on.isEnabled() and view.leaderboard.open.isEnabled() and not view.notice.isVisible()
    )


def test_cancelling_changes_nothing_and_can_be_continued(opened, reins, threaded):
    app, before = opened, opened.project
    view = held(app, reins)
    app.wait(app.window.status.cancel.isVisible)
    app.click(app.window.status.cancel)
    app.settle()
    assert app.project is before and view.go_on.isVisible() and "Cancelled" in view.doing.text()


def test_leaving_asks_and_ends_the_child_processes(opened, reins, monkeypatch):
    app, made = opened, []
    monkeypatch.setattr(
        searching, "LocalWorkers", lambda *a: made.append(LocalWorkers(*a)) or made[-1]
    )
    view, choice = held(app, reins), QMessageBox.StandardButton

    def leave(answer):
        QTimer.singleShot(0, lambda: QApplication.activeModalWidget().button(answer).click())
        app.window.go_home.trigger()

    leave(choice.Cancel)
    assert view.control.running and all(child.poll() is None for child in made[0].children)
    leave(choice.Discard)
    app.settle()
    assert all(child.poll() is not None for child in made[0].children)
    assert not app.project.runs and view.control.search is None


def test_a_cluster_that_is_not_there_is_named_in_place(opened, monkeypatch):
    def refuse(search, seconds, cluster):
        raise NnsimError(f"There is no scheduler at {cluster}.")

    monkeypatch.setattr(Search, "run", refuse)
    view = show(opened)
    assert not view.cluster.isVisible()
    opened.click(view.more.toggle)
    opened.qtbot.keyClicks(view.cluster, " nowhere ")
    opened.click(view.start)
    opened.settle()
    assert view.notice.text() == "There is no scheduler at nowhere." and view.notice.isVisible()
    assert view.start.isVisible() and not opened.project.runs


@pytest.mark.parametrize("case", ["too few", "target", "not available"])
def test_data_that_cannot_be_searched_says_why(app, houses, case):
    app.drop_file(houses)
    if case == "too few":
        houses.with_name("few.csv").write_text("a,b\n1,2\n2,4\n3,5\n")
        app.drop_file(houses.with_name("few.csv"))
    elif case == "target":
        dataset = app.project.dataset
        columns = [column.changed(role="input") for column in dataset.columns]
        app.document.edit_dataset("No target", dataset.changed(columns=columns))
    else:
        houses.unlink()
        app.document.open(app.project)
    app.settle()
    view = show(app)
    assert case in view.empty.title.text() + view.empty.text.text()
    assert view.empty.isVisible() and not view.start.isEnabled()


def test_every_control_has_a_name_and_a_menu_item(opened):
    page = opened.space.search
    for widget in page.findChildren(QWidget):
        is_part = widget.objectName().startswith("qt_") or widget.window() is not opened.window
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not is_part:
            text = widget.text() if isinstance(widget, QAbstractButton) else ""
            assert widget.accessibleName() or text or not widget.isVisibleTo(page), widget
    (menu,) = (a.menu() for a in opened.window.menuBar().actions() if a.text() == "&Network")
    for each in opened.space.search_actions:
        assert each in menu.actions() and not each.shortcut().isEmpty()


def test_an_average_is_drawn_as_rows_that_end_in_one_column():
    graphs = [Graph.chain([Dense(units=4)] * depth) for depth in (2, 0, 1)]
    graph = fanned(ensemble_of([(each, Training(epochs=1)) for each in graphs], 0, False)[0])
    ends = [graph.node(id).position for id in graph.sources(graph.sources("output")[0])]
    assert len({x for x, _ in ends}) == 1 and len({y for _, y in ends}) == 3
    assert len({node.position for node in graph.nodes}) == len(graph.nodes)
    place = {node.id: node.position[0] for node in graph.nodes}
    assert all(place[link.source] < place[link.target] for link in graph.links)


def test_a_single_network_from_a_search_is_still_known_after_reopening(
    opened, reins, threaded, tmp_path
):
    app, before, view = opened, opened.project, show(opened)
    app.click(view.start)
    app.settle()
    entries = view.control.search.entries
    yours, other = (next(e for e in entries if e.is_yours == own) for own in (True, False))
    winner = view.control.winner
    run = replace(winner.run, training=winner.run.training.changed(branches=()))
    assert not replace(winner, members=(yours,), run=run).into(before).is_searched
    won = replace(winner, members=(other,), run=run).into(before)
    project_file.save(won, path := tmp_path / "won.nnsim")
    app.document.undo_stack.setClean()
    app.drop_file(path)
    show(app)
    app.click(app.space.search.choice.buttons[1])
    assert "flatters" in app.space.search.folds.notice.text()
