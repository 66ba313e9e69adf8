"""One threshold neuron, with its weights set by hand and no data."""

from nnsim.project.teaching.weight_editing import WeightEditor, WeightIndex, new_network

from .common import BLUE, GREY, ORANGE, lesson, write


def festival() -> None:
    project = new_network(
        ["good weather", "friend comes", "cheap ticket"], ["go"], values=[1, 0, 1]
    )
    for index, weight in enumerate([5, 2, 4]):
        project = WeightEditor(project, None).set(
            WeightIndex("output", "weights", (index, 0)), weight
        )
    project = WeightEditor(project, None).set(WeightIndex("output", "bias", (0,)), -3)
    notes = """
        Should you go to the festival? This neuron decides. Each input is 1 for yes or 0 for no, and
        its weight says how much it matters to you. Nothing here was learnt.

        1. Click the neuron "go". Its weighted sum is 9. Subtract the threshold of 3, which leaves
        6. The activation function is a step: it gives 1 for anything above 0. So the output is 1:
        go.

        2. Click an input and type 0 or 1. Is a friend alone enough to make you go?

        3. Raise the threshold until it takes two good reasons, and then until it takes all three.

        4. Give the friend a negative weight. What does that say?

        Notice: these parameters are all that a neuron knows, and learning means finding them from
        examples. Most books add a bias in place of subtracting a threshold: here it is −3.
    """
    shapes = []
    for y, width, on in ((22, 5, True), (50, 2, False), (78, 4, True)):
        shapes.append(f'<path d="M66 {y} L124 50" stroke="{BLUE}" stroke-width="{width}"/>')
        paint = f'fill="{BLUE}"' if on else f'fill="none" stroke="{GREY}" stroke-width="1.5"'
        shapes.append(f'<circle cx="57" cy="{y}" r="9" {paint}/>')
    shapes.append(f'<path d="M112 88 L130 60" stroke="{ORANGE}" stroke-width="3"/>')
    shapes.append(f'<circle cx="136" cy="50" r="15" fill="{BLUE}"/>')
    card = lesson("One neuron", "Weights and a threshold decide on a festival.", 10)
    write("festival", card, project, notes, shapes)


SAMPLES = {"festival": festival}
