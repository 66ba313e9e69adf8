"""The user's own rows, pictures and texts. Only a report that was asked for them comes here."""

from nnsim.data.dataset import Prepared
from nnsim.data.excerpt import Excerpt
from nnsim.project.evaluation.evaluate import Evaluation
from nnsim.project.model import Model

_MOST_ROWS = 12


def examples_of(model: Model, prepared: Prepared, evaluation: Evaluation) -> Excerpt:
    """Those that the model does worst on, by its first target."""
    if model.encoding.no_answers:
        return model.encoding.excerpt(prepared.raw, {}, evaluation.rows[:0])
    places, answered = evaluation.scores[0].worst()[:_MOST_ROWS], evaluation.answers.columns()
    added = {name: [cells[place] for place in places] for name, cells in answered.items()}
    return model.encoding.excerpt(prepared.raw, added, evaluation.rows[places])
