"""What a search has found so far: the leaderboard, error against size, and what mattered."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QHBoxLayout

from nnsim.data.targets import Target
from nnsim.gui.results.bars import Bar, Bars, decimals_for, percent
from nnsim.gui.search.plot import Dot, SizePlot
from nnsim.gui.search.table import Column, Row, Table
from nnsim.gui.search.view import without_name
from nnsim.gui.widgets.basic import Card, ElidedLabel, button, label, plain_tooltip
from nnsim.project.search import Candidate, Search, Winner

_RANKED_BY = (
    "What the networks are ranked by: how far their answers, or for classes their probabilities, "
    "are from the truth. Lower is better. A large miss, or a confident mistake, counts for more "
    "than several small ones."
)
_MOST_ROWS = 200  # hours of searching try many thousands
_STATES = {
    "running": "Training…",
    "dropped": "Dropped early",
    "cut": "Out of time",
    "failed": "Failed",
}


class LeaderboardCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self._entries: dict[int, Candidate] = {}
        self._shown: object = None
        self._can_open = False
        self.caption, self.details = ElidedLabel(role="muted"), label(role="muted", wrap=True)
        self.table = Table("Leaderboard")
        self.open = button("Open as a graph", "network")
        self.open.setToolTip(
            plain_tooltip("Take this network and its settings, untrained. Undo goes back. (Enter)")
        )
        top, bottom = QHBoxLayout(), QHBoxLayout()
        top.addWidget(label("Leaderboard", "heading"))
        top.addWidget(self.caption, 1)
        bottom.addWidget(self.details, 1)
        bottom.addWidget(self.open)
        self.details.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.body.addLayout(top)
        self.body.addWidget(self.table, 1)
        self.body.addLayout(bottom)
        self.table.chosen.connect(self._describe)
        self.table.opened.connect(self.open.click)

    @property
    def entry(self) -> Candidate | None:
        return self._entries.get(self.table.key or 0)

    def forget(self) -> None:
        """A search holds its project's data, which must not outlive the project."""
        self._shown, self._entries = None, {}
        self.table.show_rows((), ())

    def show_search(
        self, search: Search, winner: Winner | None, targets: Sequence[Target], can_open: bool
    ) -> None:
        entries = search.entries
        if (shown := (search, entries, winner, can_open)) == self._shown:
            return
        self._shown, self._can_open = shown, can_open
        self._entries = {entry.number: entry for entry in entries}
        members = {entry.number for entry in winner.members} if winner else set()
        ranked = [entry for entry in search.ranked() if entry.state == "done"]
        places = {entry.number: place for place, entry in enumerate(ranked, 1)}
        rest = [entry for entry in reversed(entries) if entry.number not in places]
        rest.sort(key=lambda entry: entry.state != "running")
        decimals = decimals_for(next((entry.error for entry in ranked if entry.error), 1))

        def row(entry: Candidate) -> Row:
            done = entry.number in places
            layers = f"Yours: {entry.layers}" if entry.is_yours else entry.layers
            cells = (
                str(places.get(entry.number, "")),
                without_name(entry.headline, targets) if done else _STATES.get(entry.state, ""),
                f"{entry.error:,.{decimals}f}" * done,
                f"{entry.weight_count:,}" if entry.weight_count else "",
                layers,
            )
            return Row(entry.number, cells, entry.number in members, not done)

        columns = [
            Column("", numbers=True),
            Column("Result"),
            Column(search.measure, numbers=True, tip=_RANKED_BY),
            Column("Weights", numbers=True),
            Column("Hidden layers", wide=True),
        ]
        kept = {*members, self.table.key}
        rows = [
            row(entry)
            for place, entry in enumerate((*ranked, *rest))
            if place < _MOST_ROWS or entry.number in kept or entry.is_yours
        ]
        self.table.show_rows(columns, rows)
        tried = sum(entry.state != "running" for entry in entries)
        facts = [f"{tried:,} tried", "lowest error first", f"judged by {search.judged}"]
        facts += [f"the best {_MOST_ROWS} are listed"] * (len(rows) < len(entries))
        facts += ["winner in bold"] * bool(members)
        self.caption.setText(" · ".join(facts))
        self._describe()

    def _describe(self) -> None:
        entry = self.entry
        self.open.setEnabled(entry is not None and self._can_open)
        words = "Choose a network to see its settings, or to open it."
        if entry is not None:
            origin = f"A variation of “{entry.origin}”" if entry.varied else entry.origin
            words = f"{origin}: {entry.layers}. {entry.settings}. {entry.note}"
        self.details.setText(words)
        self.details.setToolTip(plain_tooltip(words))


class SizeCard(Card):
    def __init__(self) -> None:
        super().__init__("Error against size")
        self.plot = SizePlot()
        self.body.addWidget(self.plot, 1)

    def show_search(self, search: Search) -> None:
        dots = [
            Dot(entry.number, entry.weight_count, entry.error, entry.is_yours)
            for entry in search.entries
            if entry.state == "done"
        ]
        dots.sort(key=lambda dot: (not dot.yours, dot.error))
        self.plot.show_dots(dots[:_MOST_ROWS], search.measure)


class ImportanceCard(Card):
    def __init__(self) -> None:
        super().__init__("Settings that mattered")
        self.caption = label(role="muted", wrap=True)
        self.bars = Bars("Settings that mattered")
        self.body.addWidget(self.caption)
        self.body.addWidget(self.bars, 1)

    def show_shares(self, shares: Mapping[str, float], running: bool) -> None:
        if shares:
            self.caption.setText("Share of the differences in error, roughly")
        elif running:
            self.caption.setText("This shows once enough networks have been tried.")
        else:
            self.caption.setText("Too few networks were tried to tell. Continue the search.")
        most = max(shares.values(), default=0) or 1
        bars = [Bar(name, share / most, percent(share, 0)) for name, share in shares.items()]
        if bars != list(self.bars.bars):
            self.bars.show_bars(bars)
