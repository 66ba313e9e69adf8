"""The headline figure, beside the baseline's."""

from math import nan

from PySide6.QtWidgets import QSizePolicy

from nnsim.data.targets import plain_number
from nnsim.gui.results.bars import Bar, Bars, percent
from nnsim.gui.widgets.basic import Banner, Card, ElidedLabel, label, plain_tooltip
from nnsim.gui.widgets.boxes import STRETCH, add
from nnsim.project.evaluation.metrics import (
    ClassScore,
    LetterScore,
    NumberScore,
    Score,
    SeriesScore,
    TagsScore,
)

_ADVICE = " Train for longer, or check that the inputs say something about the target."
_RMSE = (
    "RMSE is the root mean squared error: large errors count for more.\n"
    "R² is the share of the target's variance that the network explains; 1 is all."
)
_F1 = "F1 is the harmonic mean of precision and recall over all tags; 1 is best."
_AUC = (
    "AUC, the area under the ROC curve, is how often an example of a class gets a higher "
    "probability of it than another example does. 1 is best, and 0.5 is random guessing."
)


def _baseline(name: str, fraction: float, text: str) -> Bar:
    return Bar(f"Baseline: {name}", fraction, text, False, brief=name[0].upper() + name[1:])


class Summary(Card):
    def __init__(self) -> None:
        super().__init__()
        self.heading = ElidedLabel(role="heading")
        self.metric_name, self.figure = ElidedLabel(), ElidedLabel(role="figure")
        self.caption = label(role="muted", wrap=True)
        self.bars = Bars("The network beside the baseline")
        self.bars.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.standing = Banner(closable=False)
        self.details = label(role="muted", wrap=True)
        self.body.setSpacing(2)
        add(self.body, self.heading, 4, self.metric_name, self.figure, self.caption)
        add(self.body, 8, self.bars, 8, self.standing, 8, self.details, STRETCH)

    def show_score(self, score: Score) -> None:
        self.heading.setText(score.target.name)
        if isinstance(score, LetterScore):
            self._show_bits(score)
        elif isinstance(score, TagsScore):
            self._show_tags(score)
        elif isinstance(score, ClassScore) and score.rare:
            self._show_rare(score)
        elif isinstance(score, ClassScore):
            self._show_classes(score)
        else:
            self._show_numbers(score)
        beats, sentence = score.standing()
        advice = "" if isinstance(score, SeriesScore) else _ADVICE
        self.standing.show_message(sentence + advice * (not beats), "info" if beats else "warning")

    def _headline(self, metric: str, figure: str, meaning: str) -> None:
        self.metric_name.setText(metric)
        self.figure.setText(figure)
        self.caption.setText(meaning)

    def show_errors(
        self, target: str, error: float, baselines: dict[str, float], whose: str = "Network"
    ) -> None:
        """All are mean absolute errors."""
        most, shown = max(error, *baselines.values()) or 1, plain_number(error, 3)
        self.heading.setText(target)
        self._headline("Mean absolute error", shown, "How far off an answer is, on average")
        bars = [_baseline(name, e / most, plain_number(e, 3)) for name, e in baselines.items()]
        self.bars.show_bars([Bar(whose, error / most, shown), *bars])

    def _show_numbers(self, score: NumberScore) -> None:
        figures = score.figures()
        shown = {name: plain_number(value, 3) for name, value in figures.items()}
        baselines = {name: float(errors.mean()) for name, errors in score.baselines().items()}
        self.show_errors(score.target.name, figures["mae"], baselines)
        explained = f"\nR² {figures['r2']:.3f}" if "r2" in figures else ""
        if (relative := figures.get("median_relative_error")) is not None:
            explained += f"\nHalf the answers are within {relative:.1%}"
        self.details.setText(f"RMSE {shown['rmse']} (baseline {shown['baseline_rmse']}){explained}")
        self.details.setToolTip(plain_tooltip(_RMSE))

    def _show_bits(self, score: LetterScore) -> None:
        bits, baseline = score.errors()
        most = max(bits, baseline)
        meaning = "Its surprise at each letter; lower is better"
        self._headline("Cross-entropy", f"{bits:.2f} bits", meaning)
        usual = _baseline("letter frequencies", baseline / most, f"{baseline:.2f}")
        self.bars.show_bars([Bar("Network", bits / most, f"{bits:.2f}"), usual])
        accuracy = percent(score.figures()["accuracy"])
        self.details.setText(f"Accuracy {accuracy} on {len(score.truth):,} letters")
        self.details.setToolTip("A letter that was given a probability of 1/8 costs 3 bits.")

    def _show_classes(self, score: ClassScore) -> None:
        figures, count = score.figures(), len(score.truth)
        accuracy, baseline = figures["accuracy"], figures["baseline_accuracy"]
        commonest = score.target.classes[score.target.commonest]
        meaning = f"{round(accuracy * count):,} of {count:,} are right"
        self._headline("Accuracy", percent(accuracy), meaning)
        usual = _baseline(f"always {commonest}", baseline, percent(baseline))
        self.bars.show_bars([Bar("Network", accuracy, percent(accuracy)), usual])
        self._show_details(score, f"AUC {figures['auc']:.3f}" if "auc" in figures else "")

    def _show_rare(self, score: ClassScore) -> None:
        figures = score.figures()
        found = f"{figures['rare_found']:,} of {figures['rare_examples']:,}"
        self._headline(
            "Recall",
            percent(figures.get("recall", nan)),
            f"Examples of {score.rare_in_words()} found: {found}",
        )
        auc = figures.get("rare_auc")
        guessing = _baseline("guessing", 0.5, "0.500")
        self.bars.show_bars([] if auc is None else [Bar("AUC", auc, f"{auc:.3f}"), guessing])
        accuracy, baseline = percent(score.accuracy), percent(score.baseline_accuracy)
        self._show_details(score, f"Accuracy {accuracy} (baseline {baseline})")

    def _show_details(self, score: ClassScore, figures: str) -> None:
        unclear = score.unclear()
        self.details.setText(f"{unclear}\n{figures}".strip())
        firing = "\nAn output fires above 0.5. These examples get the nearest class."
        self.details.setToolTip(plain_tooltip(_AUC + firing * bool(unclear)))

    def _show_tags(self, score: TagsScore) -> None:
        figures, count = score.figures(), len(score.truth)
        accuracy, baseline = figures["accuracy"], figures["baseline_accuracy"]
        self._headline(
            "Exact match",
            percent(accuracy),
            f"{round(accuracy * count):,} of {count:,} have just the right tags",
        )
        usual = _baseline(f"always {score.usual_set}", baseline, percent(baseline))
        self.bars.show_bars([Bar("Network", accuracy, percent(accuracy)), usual])
        self.details.setText(f"F1 {figures['f1']:.2f} (baseline {figures['baseline_f1']:.2f})")
        self.details.setToolTip(plain_tooltip(_F1))
