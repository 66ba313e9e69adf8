from PySide6.QtCore import QPoint, Qt


def drag(app, handle, by):
    start = handle.rect().center()
    app.qtbot.mousePress(handle, Qt.MouseButton.LeftButton, pos=start)
    app.qtbot.mouseMove(handle, start + by)
    app.qtbot.mouseRelease(handle, Qt.MouseButton.LeftButton, pos=start)
    app.settle()


def test_the_layout_is_remembered_between_starts(start_app, houses):
    first = start_app()
    first.drop_file(houses)
    space = first.space
    first.press(space.show_notes)
    first.settle()
    usual = space.notes.width(), space.dock.height()
    drag(first, space.across.handle(1), QPoint(-60, 0))
    drag(first, space.down.handle(1), QPoint(0, -40))
    chosen = space.notes.width(), space.dock.height()
    assert chosen[0] > usual[0] and chosen[1] > usual[1]
    space.show_dock.trigger()

    second = start_app()
    second.drop_file(houses)
    space = second.space
    assert space.notes.isVisible() and not space.dock.isVisible()
    second.train()
    assert (space.notes.width(), space.dock.height()) == chosen


def test_a_samples_notes_show_even_if_notes_were_last_hidden(app):
    for _ in range(2):
        app.open_sample("XOR")
        assert app.space.notes.isVisible()
        app.press(app.space.show_notes)
        app.window.go_home.trigger()


def test_the_header_gives_up_words_before_it_hides_a_tab(opened):
    space = opened.space
    for width, style in ((1700, "TextBesideIcon"), (1120, "IconOnly")):
        opened.window.resize(width, 720)
        opened.settle()
        assert space.tabs.width() >= space.tabs.sizeHint().width()
        assert space.button(space.control.reset).toolButtonStyle().name.endswith(style)
