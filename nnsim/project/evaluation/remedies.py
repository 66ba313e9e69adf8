"""One-click ways out, for a training that is refused or a network that is too simple."""

from typing import NamedTuple

from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.graph import SPACING, Graph, Link
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.output import Output
from nnsim.engine.resolved_graph import ResolvedGraph, resolve
from nnsim.engine.rules.sgd import Sgd
from nnsim.engine.trainer import why_not, working_rule
from nnsim.project.project import Project


class Remedy(NamedTuple):
    title: str
    project: Project


def for_refusal(project: Project, resolved: ResolvedGraph, example_count: int) -> Remedy | None:
    """Another rule if one will do, or else sigmoids in place of steps."""
    if resolved.fault:
        return None
    smooth = _without_steps(project.graph)
    for graph in (project.graph, smooth):
        changed = resolve(graph, resolved.data)
        training, titles = project.training, [] if graph is project.graph else ["sigmoids"]
        if training.rule.why_not(changed, example_count):
            rule = working_rule(changed, example_count)
            if rule is None:
                continue
            training = training.changed(rule=rule)
            titles.append(rule.title)
        if titles and not why_not(changed, training, example_count):
            mended = project.with_graph(graph).with_training(training)
            return Remedy("Use " + " and ".join(titles), mended)
    return None


def hidden_layer(project: Project, resolved: ResolvedGraph, example_count: int) -> Remedy:
    """With an output and a rule by which the gradient can reach the new layer."""
    output = project.graph.output
    x, y = output.position
    graph, id = project.graph.added(Dense(units=8, activation="tanh"), (x, y))
    graph = graph.inserted(id, Link(source=resolved.sources[output.id][0], target=output.id))
    graph, training = graph.moved({output.id: (x + SPACING, y)}), project.training
    if _without_steps(graph) != graph:
        graph = graph.with_layer(output.id, Output())
    if training.rule.why_not(resolve(graph, resolved.data), example_count):
        training = training.changed(rule=Sgd(rate=0.1), epochs=None)
    return Remedy("Add a hidden layer", project.with_graph(graph).with_training(training))


def _without_steps(graph: Graph) -> Graph:
    for node in graph.nodes:
        if (function := node.layer.function()) and function[0] is ACTIVATIONS["step"]:
            graph = graph.with_layer(node.id, node.layer.changed(activation="sigmoid"))
    return graph
