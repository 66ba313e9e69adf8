"""An autoencoder: its reconstructions beside the originals, and its code."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nnsim.data.dataset import Prepared
from nnsim.data.tables.encoding import TableEncoding
from nnsim.engine.network import Network
from nnsim.gui.results.unsupervised.page import Cloud, Page, Table, some_rows
from nnsim.gui.results.unsupervised.pictures import Pairs, as_images
from nnsim.gui.widgets.basic import Card, label
from nnsim.gui.widgets.boxes import add
from nnsim.gui.widgets.controls import cards_side_by_side
from nnsim.project.evaluation.metrics import reconstruction_score
from nnsim.project.inference.clusters import Trait, cells, traits
from nnsim.project.inference.reconstruction import Reconstruction, principal_components, reconstruct
from nnsim.tensors import MAIN_INPUT, Rows

_SHOWN, _MOST_COLUMNS = 40, 30


class _Found(NamedTuple):
    prepared: Prepared
    rows: Rows
    plotted: Reconstruction
    compared: Reconstruction
    traits: list[Trait]
    headline: str


class AutoencoderPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.cloud, self.table, self.pairs = Cloud(), Table("Reconstructions"), Pairs()
        self.headline, self.about = label(wrap=True), label(role="muted", wrap=True)
        compared, code = Card("Originals and reconstructions"), Card("The latent code")
        add(compared.body, self.headline, (self.table, 1), (self.pairs, 1))
        add(code.body, self.about, (self.cloud, 1))
        cards_side_by_side(self, (compared, 58), (code, 42))

    def work_out(self, network: Network, prepared: Prepared, live: bool, judged: Network) -> _Found:
        examples, rows = prepared.encoded.examples, some_rows(prepared)
        # The test is not looked at while the user may still be deciding when to stop.
        parts = replace(prepared.parts, test=rows[:0]) if live else prepared.parts
        part, held_out = parts.fairest
        scored = held_out[:: len(held_out) // 1000 + 1] if live else held_out
        score = reconstruction_score(judged, examples, scored)
        compared = np.random.default_rng(0).permutation(held_out)[:_SHOWN]
        return _Found(
            prepared,
            rows,
            reconstruct(network, examples, rows),
            reconstruct(network, examples, compared),
            traits(prepared.encoding, prepared.raw),
            f"On the {part} part: {score.headline()}.",
        )

    def show_found(self, found: _Found) -> None:
        self.headline.setText(found.headline)
        encoding, (inputs, outputs, _) = found.prepared.encoding, found.compared
        shape = encoding.specs.inputs[MAIN_INPUT].shape
        pictures = len(shape) == 3
        self.table.setVisible(not pictures)
        self.pairs.setVisible(pictures)
        if isinstance(encoding, TableEncoding):
            both = zip(cells(encoding, inputs), cells(encoding, outputs), strict=True)
            pairs = [[f"{a} → {b}" for a, b in zip(*rows, strict=True)] for rows in both]
            names = [column.name for column in encoding.input_columns]
            self.table.show_rows(names[:_MOST_COLUMNS], [row[:_MOST_COLUMNS] for row in pairs])
        elif pictures:
            self.pairs.show_pairs(as_images(inputs, shape), as_images(outputs, shape))
        else:  # as the network sees them
            numbers = zip(inputs[:, :_MOST_COLUMNS], outputs[:, :_MOST_COLUMNS], strict=True)
            pairs = [[f"{a:.2f} → {b:.2f}" for a, b in zip(*r, strict=True)] for r in numbers]
            self.table.show_rows([f"Input {n + 1}" for n in range(len(pairs[0]))], pairs)

        codes = np.nan_to_num(found.plotted.codes, posinf=0, neginf=0)
        width = codes.shape[1]
        middle, axes = principal_components(codes)
        self.cloud.show_points((codes - middle) @ axes, found.rows, found.traits)
        if width > 2:
            self.cloud.name_axes("Principal component 1", "Principal component 2")
        else:
            self.cloud.name_axes("Code 1", "Code 2" * (width == 2))
        self.about.setText(
            f"Each example, as the narrowest layer holds it in {width:,} number{'s' * (width > 1)}."
            if width
            else "With no hidden layer there is no code. Add a narrow Dense layer."
        )
