"""Permutation feature importance: how much the answers suffer when one input is shuffled."""

from collections.abc import Mapping

from nnsim.data.targets import ClassTarget, TagsTarget, Target, plain_number
from nnsim.gui.results.bars import Bar, Bars
from nnsim.gui.widgets.basic import Card, label
from nnsim.gui.widgets.boxes import add


class FeatureImportance(Card):
    def __init__(self) -> None:
        super().__init__("Feature importance")
        self.caption = label(role="muted", wrap=True)
        self.bars = Bars("Feature importance")
        add(self.body, self.caption, (self.bars, 1))

    def show_message(self, text: str) -> None:
        self.caption.setText(text)
        self.bars.show_bars([])

    def show_growth(self, growth: Mapping[str, float], target: Target) -> None:
        """`growth` is how much worse the answers get when each input is shuffled."""
        classes = isinstance(target, ClassTarget)
        by_auc = isinstance(target, ClassTarget) and bool(target.rare)
        most = max([*growth.values(), 0]) or 1

        def bar(name: str, value: float) -> Bar:
            # Shuffling a useless input helps or harms a little, by luck alone.
            if not value >= (0.0005 if classes else most / 1000):
                return Bar(name, 0, "none", False)
            text = f"−{value:.1%}" if classes else f"+{plain_number(value, 2)}"
            return Bar(name, value / most, f"−{value:.3f}" if by_auc else text)

        lost = "Fall in the true class's probability" if classes else "Extra error"
        if isinstance(target, TagsTarget):
            lost = "Extra wrong tags in an example"
        elif by_auc:
            lost = "Fall in AUC"
        self.caption.setText(f"{lost} when one input is shuffled")
        self.bars.show_bars([bar(*each) for each in sorted(growth.items(), key=lambda e: -e[1])])
