"""Encoding plus network: the one road from raw input to an answer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnsim.data.dataset import Encoded, Encoding, Raw
from nnsim.data.targets import Answers, decode_outputs
from nnsim.engine.batches import Sweep
from nnsim.engine.graph import Graph
from nnsim.engine.layout import Layout, lay_out
from nnsim.engine.network import Network, Weights
from nnsim.errors import NnsimError
from nnsim.examples import Rows
from nnsim.progress import OnProgress, silent


@dataclass(frozen=True, eq=False)
class Model:
    encoding: Encoding
    graph: Graph
    weights: Weights

    @cached_property
    def layout(self) -> Layout:
        return lay_out(self.graph, self.encoding.forms)

    @cached_property
    def network(self) -> Network:
        return Network(self.layout, self.weights)

    def answer(self, raw: Raw, on_progress: OnProgress = silent) -> Answers:
        """For examples from `self.encoding.read`."""
        if not len(raw):
            raise NnsimError("There is nothing to answer: the data has no examples.")
        return self.answer_encoded(self.encoding.encode(raw), np.arange(len(raw)), on_progress)

    def answer_encoded(
        self, encoded: Encoded, rows: Rows, on_progress: OnProgress = silent
    ) -> Answers:
        """For some of the examples that this model's encoding has already encoded."""
        outputs = Sweep(self.network, encoded.examples, rows, targets=False).run(on_progress)
        return Answers(decode_outputs(self.encoding.targets, outputs), encoded.unfamiliar[rows])
