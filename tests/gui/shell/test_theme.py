import pytest
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QIcon, QPalette, QStyleHints
from shiboken6 import delete

from nnsim.files import shipped
from nnsim.gui.shell import style, theme
from nnsim.gui.shell.icons import icon, layer_icon

ICONS = sorted(path.stem for path in (shipped("resources") / "icons").glob("*.svg"))


@pytest.fixture(autouse=True)
def light(qapp):
    style.apply(qapp, "light")
    yield
    style.apply(qapp, "light")


def contrast(first, second):
    def luminance(colour):
        parts = [((part / 255 + 0.055) / 1.055) ** 2.4 for part in bytes.fromhex(colour[1:])]
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2] + 0.05

    return max(luminance(first) / luminance(second), luminance(second) / luminance(first))


def solid_colours(drawing, mode=QIcon.Mode.Normal):
    image = drawing.pixmap(48, 48, mode).toImage()
    pixels = (image.pixelColor(x, y) for x in range(48) for y in range(48))
    return {pixel.name() for pixel in pixels if pixel.alpha() == 255}


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK])
def test_text_can_be_read(colours):
    for words in (colours.text, colours.muted, colours.good, colours.warning, colours.danger):
        for ground in (colours.window, colours.panel, colours.raised):
            assert contrast(words, ground) >= 4.5
    assert contrast(colours.on_accent, colours.accent) >= 4.5


def test_a_mode_reaches_palette_and_style_sheet(qapp):
    style.apply(qapp, "dark")
    assert qapp.palette().color(QPalette.ColorRole.Window) == QColor(theme.DARK.window)
    assert theme.DARK.accent in qapp.styleSheet()


@pytest.mark.parametrize(("mode", "expected"), [("system", theme.DARK), ("light", theme.LIGHT)])
def test_only_system_mode_follows_the_desktop(qapp, monkeypatch, mode, expected):
    style.apply(qapp, mode)
    monkeypatch.setattr(QStyleHints, "colorScheme", lambda _: Qt.ColorScheme.Dark)
    qapp.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert theme.colours() == expected


def test_a_deleted_listener_is_not_called(qapp):
    heard = []

    class Listener(QObject):
        def hear(self):
            heard.append(theme.colours())

    listener = Listener()
    theme.on_change(listener.hear)
    style.apply(qapp, "dark")
    delete(listener)
    style.apply(qapp, "light")
    assert heard == [theme.DARK]


def test_every_icon_draws_something():
    assert [name for name in ICONS if not solid_colours(icon(name))] == []


def test_an_icon_follows_theme_and_state(qapp):
    plus = icon("plus")
    assert theme.LIGHT.text in solid_colours(plus)
    style.apply(qapp, "dark")
    assert theme.DARK.text in solid_colours(plus)
    assert theme.DARK.faint in solid_colours(plus, QIcon.Mode.Disabled)
    assert theme.DARK.on_accent in solid_colours(icon("plus", "on_accent"))


def test_a_layer_without_a_drawing_gets_the_general_one():
    assert layer_icon("unheard-of") is icon("layer", "text")
    assert layer_icon("dense") is icon("layer-dense", "text")


def test_a_copy_of_an_icon_can_be_changed_and_still_draws(qapp):
    copy = QIcon(icon("plus"))
    copy.setIsMask(True)
    assert copy.pixmap(16, 16).toImage() == icon("plus").pixmap(16, 16).toImage()


def test_an_icon_with_no_room_is_not_painted(qapp, qtlog):
    assert icon("play").pixmap(0, 16).isNull() and not qtlog.records
