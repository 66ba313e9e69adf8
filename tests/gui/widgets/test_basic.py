import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment

from nnsim.gui.shell.theme import colours
from nnsim.gui.widgets.basic import Banner, ElidedLabel, Fold, Segmented, label, plain_tooltip
from nnsim.gui.widgets.heatmap import heat_map


def test_text_is_never_markup(qtbot):
    text = "<b>price</b> & <img src=x>"
    assert label(text).textFormat() == Qt.TextFormat.PlainText
    assert QTextDocumentFragment.fromHtml(plain_tooltip(text)).toPlainText() == text


def test_an_elided_label_asks_for_no_room(qtbot):
    words = ElidedLabel("long " * 100)
    qtbot.addWidget(words)
    assert words.minimumSizeHint().width() == 0
    assert "long " * 100 in words.toolTip()


def test_a_banner_shows_only_while_it_has_a_message(qtbot):
    banner = Banner()
    qtbot.addWidget(banner)
    done = []
    banner.show_message("First", "error", {"Old": lambda: done.append("old")})
    banner.show_message("Second", "warning", {"Mend": lambda: done.append("mend")})
    (mend,) = banner.buttons
    mend.click()
    assert (banner.isVisible(), banner.text(), done) == (True, "Second", ["mend"])
    banner.clear()
    assert banner.isHidden()


def test_a_fold_opens(qtbot):
    fold = Fold(label("inside"))
    qtbot.addWidget(fold)
    assert fold.contents.isHidden()
    fold.toggle.click()
    assert not fold.contents.isHidden()


def test_segmented_tells_only_of_the_users_choices(qtbot):
    choice = Segmented(["a", "b", "c"])
    qtbot.addWidget(choice)
    heard = []
    choice.chosen.connect(heard.append)
    choice.set_index(1)
    choice.buttons[2].click()
    assert (heard, choice.index()) == ([2], 2)


def test_a_heat_map_shows_sign_and_size():
    image = heat_map(np.array([[-2, 0, 2], [np.nan, np.inf, -2]]))
    c = colours()
    pixels = [[image.pixelColor(x, y).name() for x in range(3)] for y in range(2)]
    assert pixels == [[c.negative, c.window, c.positive], [c.window, c.window, c.negative]]
    assert heat_map(np.zeros((1, 1))).pixelColor(0, 0).name() == c.window
