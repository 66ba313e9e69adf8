import pytest

from nnsim.gui.shell import style, theme
from nnsim.gui.widgets.plots import Plot, pen


@pytest.fixture
def plot(qtbot):
    plot = Plot("<b>epoch</b>", "error", legend=True)
    qtbot.addWidget(plot)
    plot.show()
    return plot


def ticks(plot, low, high):
    axis = plot.getAxis("left")
    ((_, values),) = axis.tickValues(low, high, 160)
    return axis.tickStrings(values, 1, 1)


def test_names_are_never_markup(plot):
    plot.plot([1, 2], pen=pen("#000000"), name="<i>a</i>")
    assert plot.getAxis("bottom").label.toPlainText().strip() == "<b>epoch</b>"
    assert plot.plotItem.legend.items[0][1].item.toPlainText() == "<i>a</i>"


def test_ticks_are_plain_numbers(plot):
    assert ticks(plot, 0, 0.31) == ["0", "0.1", "0.2", "0.3"]
    assert ticks(plot, 0, 2e6)[-1] == "2,000,000"
    plot.set_log(True)
    assert ticks(plot, -5, -1) == ["1e-5", "0.0001", "0.001", "0.01", "0.1"]
    assert ticks(plot, -1, 0.5) == ["0.1", "0.2", "0.5", "1", "2"]
    assert ticks(plot, -0.6, -0.2) == ["0.3", "0.4", "0.5", "0.6"]


def test_a_plot_follows_the_theme(qapp, plot):
    for mode in ("dark", "light"):
        style.apply(qapp, mode)
        assert plot.grab().toImage().pixelColor(2, 2).name() == theme.colours().panel
