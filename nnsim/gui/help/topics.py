"""Which page of the manual explains what the user is looking at."""

from nnsim.engine.layers import LAYERS
from nnsim.gui.datasets.kind import views_of
from nnsim.gui.help.pages import anchor

START, KEYS = "start#a-first-model", "start#keys"
VIEWS = {
    "Data": START,
    "Network": "network",
    "Neurons": "neurons",
    "Results": "results#results",
    "Try it": "results#try-it",
    "Training": "training",
    "Auto-design": "auto-design",
    "Cross-validation": "auto-design#cross-validation",
}


def of_view(view: str, kind: str) -> str:
    """A kind of dataset may have a page of its own for the view."""
    return views_of(kind).help.get(view, VIEWS[view]) if kind else VIEWS[view]


def of_layer(kind: str) -> str:
    return f"reference#{anchor(f'{LAYERS[kind].title} {kind}')}"
