"""The classic networks for tables."""

from math import isqrt

from nnsim.data.dataset import Dataset, Prepared
from nnsim.data.tables.dataset import TableDataset
from nnsim.engine.graph import Graph
from nnsim.engine.layers.output import Output
from nnsim.engine.layers.rbf import RadialBasis
from nnsim.engine.rules.adam import Adam
from nnsim.engine.rules.perceptron import Perceptron
from nnsim.engine.training_settings import Training
from nnsim.project.templates.base import Template


def _perceptron(dataset: Dataset, prepared: Prepared | None) -> tuple[Graph, Training]:
    return Graph.chain(output=Output(activation="step")), Training(rule=Perceptron())


def _has_no_number_target(dataset: TableDataset) -> bool:
    return all(column.type != "number" for column in dataset.with_role("target"))


def _rbf(dataset: Dataset, prepared: Prepared | None) -> tuple[Graph, Training]:
    """A prototype for each example of a tiny table, and more sparingly as there are more."""
    count = len(prepared.parts.training) if prepared else 16
    layer = RadialBasis(units=min(count, 2 * isqrt(count), 128))
    return Graph.chain([layer]), Training(rule=Adam(rate=0.03))


CLASSIC = {
    "perceptron": Template("Perceptron", _perceptron, suits=_has_no_number_target),
    "rbf": Template("Radial basis functions", _rbf),
}
