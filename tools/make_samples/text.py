"""A text classifier. The messages in messages.txt are model-written and model-labelled."""

import csv
import io
import random
from pathlib import Path

from nnsim.data.tables.typed_table import typed_dataset
from nnsim.data.text.dataset import TextDataset
from nnsim.project.create import Options, load_data, new_project
from nnsim.project.storage.samples import Card

from .common import BLUE, GREY, ORANGE, write

# The texts are few and made up, so a word that only one of them has is worth keeping.
EVERY_TERM = {"min_texts": 1, "select_terms": False}


def messages() -> str:
    rows, kind = [], ""
    for line in Path(__file__).with_name("messages.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        else:
            rows.append((line, kind))
    random.Random(0).shuffle(rows)
    csv.writer(table := io.StringIO()).writerows([("message", "kind"), *rows])
    return table.getvalue()


def picture() -> list[str]:
    """Lines of words, of which some are marked."""
    lines = [(22, 34, 16, 40), (38, 14, 30, 24), (18, 26, 44, 14), (30, 20, 24)]
    marked = {(0, 1): BLUE, (1, 2): ORANGE, (2, 2): BLUE, (3, 0): BLUE}
    shapes = []
    for row, widths in enumerate(lines):
        x = 36
        for place, width in enumerate(widths):
            colour = marked.get((row, place), GREY)
            look = f'fill="{colour}" opacity="{0.35 if colour == GREY else 0.9}"'
            box = f'x="{x}" y="{18 + 18 * row}" width="{width}" height="10" rx="3"'
            shapes.append(f"<rect {box} {look}/>")
            x += width + 6
    return shapes


def spam() -> None:
    source = TextDataset.from_source(typed_dataset(messages())).changed(name="Messages")
    dataset, table = load_data(source, Options(target=["kind"], validation=0.15, test=0.2))
    dataset = dataset.changed(weighting="tf-idf", **EVERY_TERM)
    notes = """
        Is this message spam? The network gets a bag of words: no grammar, only which words are
        there. Rare words count for more (TF-IDF).

        1. In Data, type a sentence below the table and watch it become numbers. Search the
        vocabulary for "free".

        2. Press Train, then type a message of your own in Try it. Which words counted? Can you
        write spam that gets through?

        3. Open Results. Of the spam, how much is found (recall)? Of what is called spam, how much
        is (precision)? Read the messages that it got wrong. Add some of your own in Data.

        4. In Data, change the encoding to a word sequence and train again. With so few examples,
        does the order of words help?

        Data: 180 made-up messages, model-written and model-labelled. Real spam is more varied.
    """
    card = Card(
        title="Spam filter",
        summary="Classify messages by their words.",
        order=80,
        section="text",
        tab="Data",
    )
    project = new_project(dataset, dataset.prepare(table)).with_pace("fast")
    write("spam-filter", card, project, notes, picture())


SAMPLES = {"spam-filter": spam}
