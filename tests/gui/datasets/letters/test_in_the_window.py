import numpy as np
from PySide6.QtCore import Qt

from nnsim.gui.datasets.letters.panel import LetterPanel
from nnsim.gui.editor.activations import ActivationsView
from nnsim.gui.editor.scene import Scene
from nnsim.gui.results.summary import Summary
from tests.letter_files import LINE, book, dictionary


def test_a_text_from_file_to_writing(app, tmp_path):
    app.drop_file(book(tmp_path / "book.txt"))
    app.tab("Data")
    panel = app.window.findChild(LetterPanel)
    app.qtbot.keyClick(panel.lines, Qt.Key.Key_Down)
    passage = LINE.replace(" ", "␣")[10:21]
    assert [panel.example.texts(row) for row in (0, 1)] == [[*passage[:-1]], [*passage[1:]]]
    assert panel.alphabet.bars[0].name == "␣"

    run = app.train()
    app.tab("Results")
    bits = run.figures["test"]["bits_per_letter"]
    assert app.window.findChild(Summary).figure.text() == f"{bits:.2f} bits"

    app.tab("Network")
    scene = app.window.findChild(Scene)
    assert [id for id, node in scene.nodes.items() if node.text.feedback] == ["lstm1"]
    scene.select(["lstm1"])
    app.settle()
    activity = app.window.findChild(ActivationsView)
    assert activity.caption.text() == "10 steps of example 2"
    gate, state = (activity.steps.pictures[name].sample for name in ("forget gate", "state"))
    assert gate.shape == (16, 10) and np.all((gate >= 0) & (gate <= 1)) and state.min() < 0

    app.tab("Try it")
    trying = app.space.try_it.panel
    trying.opening.insert(LINE[:8])
    app.qtbot.keyClick(trying.temperature, Qt.Key.Key_Home)
    app.settle()
    assert trying.page.toPlainText().startswith(LINE * 2)


def test_the_writing_follows_training(app, tmp_path):
    app.drop_file(book(tmp_path / "book.txt"))
    app.document.edit(
        "Longer", app.project.with_training(app.project.training.changed(epochs=10**6))
    )
    app.tab("Try it")
    app.press(app.control.train)
    view = app.space.try_it
    app.wait(lambda: view.panel and view.panel.page.toPlainText())
    first = view.panel.page.toPlainText()
    app.wait(lambda: view.panel.page.toPlainText() != first)
    assert app.document.training and app.project.model is None


def test_words_from_file_to_pronunciation(app, tmp_path):
    app.drop_file(dictionary(tmp_path / "words.data"))
    app.tab("Data")
    panel = app.window.findChild(LetterPanel)
    app.enter(panel.form.fields["window"], "3")
    app.settle()
    word = app.document.loaded.raw.words[0]
    assert panel.example.texts(0) == [" ", word[0], word[1]]

    app.train()
    app.tab("Try it")
    trying = app.space.try_it.panel
    app.qtbot.keyClicks(trying.word, "cance")
    app.settle()
    assert trying.spoken.text() == "kans-" and trying.grid.texts(1) == [*"kans-"]
    app.click(trying.example_button)
    app.settle()
    assert trying.grid.texts(3) == trying.grid.texts(1)


def test_the_writing_does_not_reach_the_next_project(app, tmp_path):
    app.drop_file(book(tmp_path / "book.txt"))
    app.train()
    app.tab("Try it")
    app.document.undo_stack.setClean()
    app.window.go_home.trigger()
    app.open_sample("XOR")
    assert app.document.example == 0 and app.space.neurons.sight is not None
