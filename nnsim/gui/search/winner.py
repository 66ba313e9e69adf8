"""The winner of a search: its fair figure, and the way to it in the project."""

from nnsim.gui.search.control import SearchControl
from nnsim.gui.search.view import Headline
from nnsim.gui.widgets.basic import button, label
from nnsim.gui.widgets.boxes import add

_UNCOMPARED = "Your network's trial did not finish, so there is no comparison. More time may help."


class WinnerCard(Headline):
    def __init__(self) -> None:
        super().__init__()
        self.comparison = label(wrap=True)
        self.use = button("Use the winner", primary=True)
        self.use.setToolTip("Take its network, settings and weights. Undo goes back.")
        self.network, self.results = button("Network", "network"), button("Results", "results")
        self.network.setAccessibleName("Show the winner's network")
        self.results.setAccessibleName("Show the winner's results")
        add(self.top, self.use, self.network, self.results)
        add(self.body, 4, self.comparison)

    def show_winner(self, control: SearchControl) -> None:
        winner, run = control.winner, control.run
        self.setVisible(winner is not None)
        if winner is None or run is None:
            return
        members, in_use = winner.members, control.winner_in_use
        yours, designs = all(each.is_yours for each in members), len(set(members))
        what = "your own network" if yours else members[0].layers
        if len(members) > 1:
            what = f"an ensemble of {len(members)} networks"
            what += f", of {designs} design{'s' * (designs > 1)}" * (designs < len(members))
        if test := winner.test:
            figure = test.headline()
            caption = f"On {len(test.rows):,} test examples that the search never saw."
        else:
            figure, caption = run.headline, "This flatters it: the data has no test examples."
        caption += " Its training was cut short." * (run.stop == "asked")
        caption += f" Kept as run {run.number}." * control.winner_is_kept
        self.show_figure(f"Winner: {what}", figure, caption)
        self.comparison.setText(winner.comparison or _UNCOMPARED)
        self.use.setVisible(not in_use)
        self.network.setVisible(in_use)
        self.results.setVisible(in_use)
