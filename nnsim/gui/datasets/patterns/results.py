"""A memory: whether each stored pattern stays as it is."""

from typing import NamedTuple

from nnsim.data.dataset import Prepared
from nnsim.data.patterns.encoding import PatternEncoding
from nnsim.engine.network import Network
from nnsim.gui.results.unsupervised.page import Page
from nnsim.gui.widgets.basic import Banner, Card
from nnsim.gui.widgets.boxes import add
from nnsim.gui.widgets.controls import cards_side_by_side
from nnsim.gui.widgets.patterns import PatternList
from nnsim.project.evaluation.diagnosis import Verdict, judge_memory
from nnsim.project.evaluation.metrics import reconstruction_score
from nnsim.project.inference.reconstruction import reconstruct


class _Found(NamedTuple):
    verdict: Verdict
    headings: list[str]
    rows: list[list[str]]


class MemoryPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.banner, self.table = Banner(closable=False), PatternList("Stored patterns")
        card = Card("Does each stored pattern stay as it is?")
        add(card.body, self.banner, (self.table, 1))
        cards_side_by_side(self, (card, 1))

    def work_out(self, network: Network, prepared: Prepared, live: bool, judged: Network) -> _Found:
        encoding, given = prepared.encoding, (prepared.encoded.examples, prepared.parts.training)
        assert isinstance(encoding, PatternEncoding)
        rows = []
        for stored, settled, _ in zip(*reconstruct(network, *given), strict=True):
            changed = int((stored != settled).sum())
            state = f"Not stable: {changed:,} of {len(stored):,} change" if changed else "Stable"
            rows.append([*encoding.spelt(stored), *encoding.spelt(settled), state])
        headings = [f"{side} {how}" for how in ("stored", "settles on") for side in encoding.sides]
        verdict = judge_memory(reconstruction_score(network, *given).example_errors)
        return _Found(verdict, [*headings, "Neurons"], rows)

    def show_found(self, found: _Found) -> None:
        level = found.verdict.mood == "warning"
        self.banner.show_message(found.verdict.text, "warning" if level else "info")
        self.table.show_rows(found.headings, found.rows)
