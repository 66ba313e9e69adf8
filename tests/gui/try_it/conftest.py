import pytest

from nnsim.gui.document import Document
from nnsim.gui.try_it.view import TryItView


@pytest.fixture
def view(qtbot):
    view = TryItView(Document())
    qtbot.addWidget(view, before_close_func=lambda view: view.document.close())
    view.resize(1280, 400)
    view.show()
    return view
