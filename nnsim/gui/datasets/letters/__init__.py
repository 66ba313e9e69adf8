"""Letter-by-letter data in the window: running text, or words with a symbol for each letter."""

from nnsim.gui.datasets.kind import KindViews

VIEWS = KindViews(
    panel=f"{__name__}.panel:LetterPanel",
    listing=f"{__name__}.listing:listing",
    try_it={
        "letters": f"{__name__}.try_generation:TryGeneration",
        "word-letters": f"{__name__}.try_words:TryWords",
    },
    help=dict.fromkeys(("Data", "Results", "Try it"), "letters"),
)
