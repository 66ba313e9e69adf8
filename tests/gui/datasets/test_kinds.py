import subprocess
import sys
from pkgutil import resolve_name

import pytest

from nnsim.data.kinds import DATASETS
from nnsim.gui.datasets import KINDS, tables
from nnsim.gui.datasets.kind import KindViews, views_of
from tests.grouped import patients


@pytest.mark.parametrize("kind", DATASETS)
def test_every_kind_has_its_views_and_all_that_they_name_exists(kind):
    views = views_of(kind)
    trying = [views.try_it] if isinstance(views.try_it, str) else views.try_it.values()
    names = (views.panel, views.listing, views.regression_plot, views.unsupervised_page, *trying)
    assert all(callable(resolve_name(name)) for name in (*names, views.results) if name)


def test_the_descriptors_import_no_view():
    code = (
        "import sys; from nnsim.gui.datasets.kind import views_of\n"
        f"for kind in {list(KINDS)}: views_of(kind)\n"
        "assert 'PySide6.QtWidgets' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_defaults_alone_show_train_and_answer(app, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "VIEWS", KindViews())
    rows, path = patients(), tmp_path / "rows.csv"
    rows.to_csv(path, index=False)
    app.drop_file(path)
    app.tab("Data")
    panel, parts = app.space.data.currentWidget(), app.document.prepared.parts
    listed = panel.examples.model()
    assert listed.rowCount() == len(rows) and listed.index(parts.test[0], 0).data() == "test"
    app.click(panel.split.new_split)
    app.settle()
    assert app.document.prepared.parts.test.tolist() != parts.test.tolist()

    app.train()
    app.tab("Results")
    assert app.space.results.worst.list.model().rowCount() > 0
    app.tab("Try it")
    view = app.space.try_it
    assert view.batch.isVisible() and view.mode.isHidden() and view.acceptDrops()
    view.answer_file(path)
    app.settle()
    assert view.batch.list.model().rowCount() == len(rows)
