"""From one neuron to one step of backpropagation, as a student goes."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QToolTip

from nnsim.project.storage.samples import course


def walk(app):
    view = app.space.neurons
    app.click(view.buttons[view.walking])
    app.settle()
    return view


def test_each_lesson_leads_to_the_next(app):
    first, *others = course()
    app.open_sample(first.card.title)
    notes = app.space.notes
    for number, sample in enumerate(others, 2):
        assert sample.card.title in notes.next.toolTip()
        app.click(notes.next)
        app.settle()
        assert notes.heading.text() == f"Lesson {number} of {len(others) + 1}"
        assert app.space.tabs.tabText(app.space.tabs.currentIndex()) == sample.card.tab
    assert not notes.next.isVisible()


def test_other_projects_are_no_lessons(app):
    app.open_sample("XOR")
    app.window.file_controller.type_table()
    app.settle()
    assert app.space.notes.heading.text() == "Notes" and app.space.notes.next.isHidden()


def test_one_learning_step_has_the_numbers_worked_out_by_hand(app):
    def sigmoid(x):
        return 1 / (1 + np.exp(-x))

    x, w, b = np.array([1, 0]), np.array([[0.8, -0.6], [-0.4, 0.9]]), np.array([-0.3, -0.4])
    v, c = np.array([0.5, 0.7]), -0.6
    hidden = sigmoid(x @ w + b)
    output = sigmoid(hidden @ v + c)
    deltas = (output - 1) * v * hidden * (1 - hidden)
    w, b = w - 0.5 * np.outer(x, deltas), b - 0.5 * deltas
    v, c = v - 0.5 * (output - 1) * hidden, c - 0.5 * (output - 1)

    app.open_sample("One learning step")
    view = walk(app)
    shown = " ".join(line.numbers for line in view.walk_bar.walk.lines).replace("−", "-")
    assert all(f"{value:.4g}" in shown for value in (*hidden, output, *deltas, *w[0], *b, *v, c))
    app.click(view.walk_bar.apply)
    app.settle()
    weights = app.project.weights
    assert weights["dense1"]["weights"] == pytest.approx(w, abs=1e-6)
    assert weights["output"]["weights"].ravel() == pytest.approx(v, abs=1e-6)
    after = sigmoid(sigmoid(x @ w + b) @ v + c)
    assert f"is {output:.4f}" in app.project.notes and f"to {after:.2f}" in app.project.notes
    app.document.edit("Pace", app.project.with_pace("full"))
    assert app.train().figures["training"]["accuracy"] == 1


def test_a_walk_does_not_begin_on_inputs_that_are_all_zero(app):
    app.open_sample("XOR")
    view = walk(app)
    assert view.example.value() == 2 and "1 ×" in view.walk_bar.numbers.text()


def test_neurons_stay_under_the_pointer_when_the_inspector_opens(app):
    app.open_sample("One neuron")
    view = app.space.neurons
    before = view.diagram.placed.spots["input"].centre(0)
    app.qtbot.keyClick(view.diagram, Qt.Key.Key_Right)
    app.wait(lambda: view.inspector.isVisible() and view.diagram.width() < view.width())
    spot = view.diagram.placed.spots["input"]
    assert abs(spot.centre(0).x() - before.x()) < spot.radius


def test_a_threshold_changes_by_the_amount_that_the_walk_works_out(app):
    app.open_sample("The perceptron")
    app.space.neurons.example.setValue(4)  # 1 AND 1, which the first weights get wrong
    last = walk(app).walk_bar.walk.lines[-1]
    assert last.numbers == "−0.1 × (−1) × (−1) = −0.1, so the threshold goes from 0 to −0.1"


def test_a_walk_with_no_miss_says_so(app):
    app.open_sample("The perceptron")
    assert "another example" in walk(app).walk_bar.remark.text()


def test_a_neuron_has_a_tooltip(app):
    app.open_sample("One neuron")
    diagram = app.space.neurons.diagram
    at = diagram.placed.spots["output"].centre(0).toPoint()
    QApplication.sendEvent(diagram, QHelpEvent(QEvent.Type.ToolTip, at, diagram.mapToGlobal(at)))
    assert "go = 1" in QToolTip.text()
    QToolTip.hideText()
