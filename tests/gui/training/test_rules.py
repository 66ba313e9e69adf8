"""Choosing a rule, being refused one, and the coding of classes, in the window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from nnsim.data.targets import ClassTarget
from nnsim.engine.graph import Graph
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.output import Output
from nnsim.gui.datasets.label_smoothing import LabelSmoothingControl
from nnsim.gui.results.summary import Summary
from nnsim.gui.try_it.answer import TargetAnswer
from nnsim.project.create import with_template


def drop(app, tmp_path, text):
    (path := tmp_path / "table.csv").write_text(text)
    app.drop_file(path)
    return app.space.dock


@pytest.fixture
def dock(app, tmp_path):
    return drop(app, tmp_path, "a,b,class\n0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n")


def use_perceptron(app):
    app.document.edit("Template", with_template(app.project, "perceptron", app.document.prepared))


def test_rules_that_do_not_fit_are_dimmed_with_the_reason(dock):
    rules = dock.settings.rule
    rprop, perceptron = (rules.model().item(rules.findData(k)) for k in ("rprop", "perceptron"))
    assert rprop.isEnabled() and not perceptron.isEnabled()
    assert "output neurons alone" in perceptron.toolTip()


def test_a_rule_with_no_rate_trains_and_is_listed(app, dock):
    app.qtbot.keyClick(dock.settings.rule, Qt.Key.Key_Down)
    assert "rate" not in dock.settings.rule_form.fields
    run = app.train()
    assert run.training.rule.kind == "rprop" and run.figures["training"]["accuracy"] == 1
    assert "RPROP;" in dock.runs.list.item(0).toolTip()


@pytest.mark.parametrize(
    "hidden, title", [([], "Use Perceptron"), ([Dense(activation="step")], "Use sigmoids")]
)
def test_a_refusal_shows_beforehand_and_one_click_mends_it(app, dock, hidden, title):
    app.document.edit_graph("Steps", Graph.chain(hidden, Output(activation="step")))
    assert "is flat" in dock.verdict.text() and dock.remedy.text() == title
    app.click(dock.remedy)
    assert not dock.remedy.isVisible() and app.train()


def test_xor_says_why_and_one_click_adds_a_hidden_layer(app, dock):
    use_perceptron(app)
    app.train()
    assert "No straight line" in dock.verdict.text()
    app.click(dock.remedy)
    assert app.document.undo_stack.undoText() == "Add a hidden layer"
    assert app.train().figures["training"]["accuracy"] == 1 and not dock.remedy.isVisible()


def test_the_coding_is_chosen_on_the_data_tab_and_shows_in_the_results(app, tmp_path):
    drop(app, tmp_path, "x,class\n0.5,a\n1.5,b\n2.5,c\n")
    app.tab("Data")
    control = app.space.findChild(LabelSmoothingControl)
    app.click(control.toggle)
    app.qtbot.keyClick(control.form.fields["coding"], Qt.Key.Key_End)
    app.settle()
    assert app.document.resolved.specs["output"].shape == (2,)
    app.train()
    app.tab("Results")
    assert "no class has for 0 of" in app.space.findChild(Summary).details.text()


@pytest.mark.parametrize(
    "outputs, words",
    [([0, 0, 0], "No output fires"), ([1, 0, 1], "Several outputs fire: a, c"), ([0, 1, 0], "")],
)
def test_an_answer_says_when_none_or_several_fire(qtbot, outputs, words):
    qtbot.addWidget(shown := TargetAnswer())
    target = ClassTarget(name="t", classes=("a", "b", "c"), commonest=0)
    shown.show_answer(target.decode(np.float32([outputs])), None, None)
    assert shown.remark.text().startswith(words) and bool(shown.remark.text()) == bool(words)
