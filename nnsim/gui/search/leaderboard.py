"""What a search has found so far: the leaderboard, loss against size, and which settings matter."""

from collections.abc import Mapping, Sequence

from nnsim.data.targets import Target
from nnsim.gui.results.bars import Bar, Bars, decimals_for, percent
from nnsim.gui.search.plot import Dot, SizePlot
from nnsim.gui.search.table import Column, Row, Table
from nnsim.gui.widgets.basic import Card, ElidedLabel, button, label, plain_tooltip
from nnsim.gui.widgets.boxes import add, hbox
from nnsim.project.evaluation.metrics import short_headline
from nnsim.project.search import Candidate, Search, Winner

_RANKED_BY = (
    "The loss that ranks the networks: how far their answers, or for classes their "
    "probabilities, are from the truth. Lower is better. A large error, or a confident mistake, "
    "counts for more than several small ones."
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
        self._candidates: dict[int, Candidate] = {}
        self._shown: object = None
        self._can_open = False
        self.caption, self.details = ElidedLabel(role="muted"), label(role="muted", wrap=True)
        self.table = Table("Leaderboard")
        self.open = button("Open as a graph", "network")
        tip = "Take this network and its settings, untrained. Undo goes back. (Enter)"
        self.open.setToolTip(plain_tooltip(tip))
        self.details.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        top = hbox(label("Leaderboard", "heading"), (self.caption, 1))
        add(self.body, top, (self.table, 1), hbox((self.details, 1), self.open))
        self.table.chosen.connect(self._describe)
        self.table.opened.connect(self.open.click)

    @property
    def candidate(self) -> Candidate | None:
        return self._candidates.get(self.table.key or 0)

    def forget(self) -> None:
        """A search holds its project's data, which must not outlive the project."""
        self._shown, self._candidates = None, {}
        self.table.show_rows((), ())

    def show_search(
        self, search: Search, winner: Winner | None, targets: Sequence[Target], can_open: bool
    ) -> None:
        candidates = search.entries
        if (shown := (search, candidates, winner, can_open)) == self._shown:
            return
        self._shown, self._can_open = shown, can_open
        self._candidates = {candidate.number: candidate for candidate in candidates}
        members = {candidate.number for candidate in winner.members} if winner else set()
        ranked = [candidate for candidate in search.ranked() if candidate.state == "done"]
        places = {candidate.number: place for place, candidate in enumerate(ranked, 1)}
        rest = [candidate for candidate in reversed(candidates) if candidate.number not in places]
        rest.sort(key=lambda candidate: candidate.state != "running")
        decimals = decimals_for(next((each.error for each in ranked if each.error), 1))

        def row(candidate: Candidate) -> Row:
            done = candidate.number in places
            layers = f"Yours: {candidate.layers}" if candidate.is_yours else candidate.layers
            state = _STATES.get(candidate.state, "")
            cells = (
                str(places.get(candidate.number, "")),
                short_headline(candidate.headline, targets) if done else state,
                f"{candidate.error:,.{decimals}f}" * done,
                f"{candidate.weight_count:,}" if candidate.weight_count else "",
                layers,
            )
            return Row(candidate.number, cells, candidate.number in members, not done)

        columns = [
            Column("", numbers=True),
            Column("Result"),
            Column(search.measure, numbers=True, tip=_RANKED_BY),
            Column("Parameters", numbers=True, tip="Its weights and biases"),
            Column("Hidden layers", wide=True),
        ]
        kept = {*members, self.table.key}
        rows = [
            row(candidate)
            for place, candidate in enumerate((*ranked, *rest))
            if place < _MOST_ROWS or candidate.number in kept or candidate.is_yours
        ]
        self.table.show_rows(columns, rows)
        tried = sum(candidate.state != "running" for candidate in candidates)
        facts = [f"{tried:,} tried", "lowest loss first", f"judged by {search.judged}"]
        facts += [f"the best {_MOST_ROWS} are listed"] * (len(rows) < len(candidates))
        facts += ["winner in bold"] * bool(members)
        self.caption.setText(" · ".join(facts))
        self._describe()

    def _describe(self) -> None:
        chosen = self.candidate
        self.open.setEnabled(chosen is not None and self._can_open)
        words = "Choose a network to see its settings, or to open it."
        if chosen is not None:
            origin = f"A variation of “{chosen.origin}”" if chosen.varied else chosen.origin
            words = f"{origin}: {chosen.layers}. {chosen.settings}. {chosen.note}"
        self.details.setText(words)
        self.details.setToolTip(plain_tooltip(words))


class SizeCard(Card):
    def __init__(self) -> None:
        super().__init__("Loss against size")
        self.plot = SizePlot()
        self.body.addWidget(self.plot, 1)

    def show_search(self, search: Search) -> None:
        dots = [
            Dot(candidate.number, candidate.weight_count, candidate.error, candidate.is_yours)
            for candidate in search.entries
            if candidate.state == "done"
        ]
        dots.sort(key=lambda dot: (not dot.yours, dot.loss))
        self.plot.show_dots(dots[:_MOST_ROWS], search.measure)


class ImportanceCard(Card):
    def __init__(self) -> None:
        super().__init__("Hyperparameter importance")
        self.caption = label(role="muted", wrap=True)
        self.bars = Bars("Hyperparameter importance")
        add(self.body, self.caption, (self.bars, 1))

    def show_shares(self, shares: Mapping[str, float], running: bool) -> None:
        if shares:
            self.caption.setText("How much each setting changed the loss, roughly")
        elif running:
            self.caption.setText("This shows once enough networks have been tried.")
        else:
            self.caption.setText("Too few networks were tried to tell. Continue the search.")
        most = max(shares.values(), default=0) or 1
        bars = [Bar(name, share / most, percent(share, 0)) for name, share in shares.items()]
        if bars != list(self.bars.bars):
            self.bars.show_bars(bars)
