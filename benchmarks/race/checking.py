"""The check that a peer computes what nnsim does: outputs, loss, and weights after two updates."""

import numpy as np

from nnsim.engine.inference import Inference
from nnsim.engine.layers.dropout import Dropout
from nnsim.engine.network import Network
from nnsim.engine.resolved_graph import resolve
from nnsim.engine.rules.adam import Adam
from nnsim.engine.trainer import Trainer
from nnsim.engine.training_settings import Training
from nnsim.tensors import ArrayExamples
from race.task import UPDATES, Outcome, Task
from race.torch_peer import gradients
from race.workloads import RATE

LEAST_GRADIENT = 1e-6  # Adam makes a whole step of any gradient, even one that is only rounding
# Rounding in one update may tip a ReLU or a maximum in the next, which sends a few weights astray.
# PyTorch's own two memory orders differ in that way.
MOST_ASTRAY, ASTRAY, MOST_MEDIAN = 0.02, 0.5 * RATE, 0.04 * RATE


class Check:
    def __init__(self, task: Task) -> None:
        self._name, self._ours = task.work.name, _outcome(task)
        self._telling = {key: abs(each) > LEAST_GRADIENT for key, each in gradients(task).items()}
        if not any(mask.any() for mask in self._telling.values()):
            raise SystemExit(f"{self._name}: no weight has a gradient, so nothing can be compared.")

    def __call__(self, peer: str, theirs: Outcome) -> None:
        """Ends the program if they differ."""
        ours, faults = self._ours, []
        if not np.allclose(theirs.outputs, ours.outputs, rtol=1e-3, atol=1e-4):
            faults.append(f"outputs differ by up to {abs(theirs.outputs - ours.outputs).max():.2g}")
        if not np.isclose(theirs.loss, ours.loss, rtol=1e-3, atol=1e-5):
            faults.append(f"the loss is {theirs.loss:.6g}, and nnsim's {ours.loss:.6g}")
        for (id, name), telling in self._telling.items():
            apart = abs(np.asarray(theirs.weights[id][name]) - ours.weights[id][name])[telling]
            few = np.count_nonzero(apart > ASTRAY) <= MOST_ASTRAY * apart.size + 1
            if apart.size and not (few and np.median(apart) < MOST_MEDIAN):
                faults.append(f"the updates leave {name} of {id} {apart.mean():.2g} apart")
        if faults:
            raise SystemExit(f"{self._name}: {peer} DISAGREES with nnsim: {'; '.join(faults)}.")


def _outcome(task: Task) -> Outcome:
    """With plain Adam and none of the task's extras, as the peers train."""
    rows, examples, graph = task.checked_rows, task.examples, task.resolved.graph
    outputs = Inference(
        Network(task.resolved, task.weights), examples, task.rows[rows], False
    ).run()
    if (target := examples.specs.target).kind != "ids":
        y = np.eye(target.size, dtype=np.float32)[task.y] if task.loss == "classes" else task.y
        examples = ArrayExamples(task.x, y, target.probs)
    for node in graph.nodes:
        if isinstance(node.layer, Dropout):
            graph = graph.with_layer(node.id, Dropout(fraction=0))
    network = Network(resolve(graph, examples.specs), task.weights)
    training = Training(rule=Adam(rate=RATE, batch_size=len(rows), clip=1000), epochs=UPDATES)
    trainer = Trainer(network, training, examples, rows, rows[:0])
    for _ in trainer:
        pass
    return Outcome(outputs, trainer.history[1].training, network.snapshot())
