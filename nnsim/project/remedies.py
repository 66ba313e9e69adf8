"""One-click ways out, for a training that is refused or a network that is too simple."""

from typing import NamedTuple

from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.graph import SPACING, Graph, Link
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.output import Output
from nnsim.engine.layout import Layout, lay_out
from nnsim.engine.rules.backprop import Backprop
from nnsim.engine.trainer import objection, working_rule
from nnsim.project.project import Project


class Remedy(NamedTuple):
    title: str
    project: Project


def for_refusal(project: Project, layout: Layout, example_count: int) -> Remedy | None:
    """Another rule if one will do, or else sigmoids in place of steps."""
    if layout.fault:
        return None
    smooth = _without_steps(project.graph)
    for graph in (project.graph, smooth):
        laid = lay_out(graph, layout.data)
        training, titles = project.training, [] if graph is project.graph else ["sigmoids"]
        if training.rule.objection(laid, example_count):
            rule = working_rule(laid, example_count)
            if rule is None:
                continue
            training = training.changed(rule=rule)
            titles.append(rule.title)
        if titles and not objection(laid, training, example_count):
            mended = project.with_graph(graph).with_training(training)
            return Remedy("Use " + " and ".join(titles), mended)
    return None


def hidden_layer(project: Project, layout: Layout, example_count: int) -> Remedy:
    """With an output and a rule by which the error can reach the new layer."""
    output = project.graph.output
    x, y = output.position
    graph, id = project.graph.added(Dense(units=8, activation="tanh"), (x, y))
    graph = graph.inserted(id, Link(source=layout.sources[output.id][0], target=output.id))
    graph, training = graph.moved({output.id: (x + SPACING, y)}), project.training
    if _without_steps(graph) != graph:
        graph = graph.with_layer(output.id, Output())
    if training.rule.objection(lay_out(graph, layout.data), example_count):
        training = training.changed(rule=Backprop(rate=0.1), epochs=None)
    return Remedy("Add a hidden layer", project.with_graph(graph).with_training(training))


def _without_steps(graph: Graph) -> Graph:
    for node in graph.nodes:
        if (function := node.layer.function()) and function[0] is ACTIVATIONS["step"]:
            graph = graph.with_layer(node.id, node.layer.changed(activation="sigmoid"))
    return graph
