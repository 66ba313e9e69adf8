"""Which page of the manual explains what the user is looking at."""

from nnsim.engine.layers import LAYERS
from nnsim.gui.help.pages import anchor

START, KEYS = "start#a-first-model", "start#keys"
# By view, and then by kind of dataset, where "" stands for any other.
VIEWS = {
    "Data": {
        "": START,
        "table": "tables",
        "series": "series",
        "images": "images",
        "text": "text",
        "letters": "letters",
        "patterns": "maps-and-memories#memories",
    },
    "Network": {"": "network"},
    "Neurons": {"": "neurons"},
    "Results": {
        "": "results#results",
        "series": "series",
        "letters": "letters",
        "patterns": "maps-and-memories#memories",
    },
    "Try it": {
        "": "results#try-it",
        "series": "series",
        "images": "camera",
        "letters": "letters",
        "patterns": "maps-and-memories#memories",
    },
    "Training": {"": "training"},
    "Auto-design": {"": "auto-design"},
    "Cross-validation": {"": "auto-design#cross-validation"},
}


def of_view(view: str, kind: str) -> str:
    return VIEWS[view].get(kind, VIEWS[view][""])


def of_layer(kind: str) -> str:
    return f"reference#{anchor(f'{LAYERS[kind].title} {kind}')}"
