import numpy as np
import pytest

from tests.gui.results.showing import column


@pytest.fixture
def birds(app, tmp_path):
    """Three kinds at the corners of a triangle, so that the row of medians is like none."""
    rng, corners = np.random.default_rng(0), {"a": (0, 0, 9), "b": (9, 0, 0), "c": (0, 9, 0)}
    rows = [
        ",".join([*map("{:.2f}".format, rng.normal(corners[kind], 0.2)), kind])
        for kind in "abc" * 50
    ]
    (path := tmp_path / "birds.csv").write_text("\n".join(["beak,wing,tail,class", *rows]))
    app.drop_file(path)
    app.train()
    app.tab("Try it")
    return app.space.try_it


def test_the_form_does_not_start_on_a_warning(app, birds):
    single = birds.panel
    assert not single.answer.banner.isVisible() and "test part" in single.origin.text()
    app.click(single.reset_button)
    app.settle()
    assert single.answer.banner.isVisible()


def test_new_rows_that_lack_a_column_are_answered_after_one_click(app, birds, tmp_path):
    (path := tmp_path / "new.csv").write_text("x,y\n1,2\n")
    birds.answer_file(path)
    app.settle()
    assert "not there" in birds.batch.banner.text() and not birds.batch.banner.buttons

    path.write_text("wing,beak\n9,0\n0,9\n0,0\n")
    birds.answer_file(path)
    app.settle()
    (offer,) = birds.batch.banner.buttons
    assert offer.text() == "Train without it"
    app.click(offer)
    app.wait(lambda: len(app.project.runs) == 2)
    app.settle()
    assert app.project.dataset.column("tail").role == "ignored"
    assert column(birds.batch.list, "prediction") == ["c", "b", "a"]
