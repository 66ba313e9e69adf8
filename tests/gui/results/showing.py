"""Putting a trained project in front of a view."""

from nnsim.gui.document import Loaded
from tests.gui.waiting import settle


def show(qtbot, document, project, prepared):
    document.open(project, None, Loaded(project.dataset, prepared.raw, prepared))
    settle(qtbot, document)


def column(view, heading):
    """The cells of an `ExampleList` under a heading."""
    model, across = view.model(), view.horizontalHeader().orientation()
    place = [model.headerData(i, across) for i in range(model.columnCount())].index(heading)
    return [model.index(row, place).data() for row in range(model.rowCount())]
