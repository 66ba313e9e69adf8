"""The lessons of the course that are about the decision plane, and about data becoming numbers."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from nnsim.data.images.dataset import ImageDataset
from nnsim.data.images.edits import keep
from nnsim.data.split import Split
from nnsim.data.tables import points
from nnsim.data.tables.typed_table import typed_dataset
from nnsim.data.text.dataset import TextDataset
from nnsim.engine.graph import Graph
from nnsim.engine.layers.dense import Dense
from nnsim.engine.layers.rbf import RadialBasis
from nnsim.engine.rules.adam import Adam
from nnsim.engine.rules.sgd import Sgd
from nnsim.engine.training_settings import Training
from nnsim.project.create import Options, load_data, new_project, with_template
from nnsim.project.project import Project
from nnsim.project.storage.samples import Card
from nnsim.project.teaching.weight_editing import WeightEditor, WeightIndex

from .common import BLUE, GREEN, GREY, ORANGE, lesson, scatter, write
from .series import card as series_card
from .series import series_project
from .tables import table_project
from .text import EVERY_TERM

DASHED = f'stroke="{GREY}" stroke-width="1.5" stroke-dasharray="4 4" fill="none"'


def dots(dataset, radius: float = 1.7) -> list[str]:
    xs, ys, classes = zip(*dataset.typed.rows, strict=True)
    colours = [{"A": ORANGE, "B": BLUE, "C": GREEN}[name] for name in classes]
    return scatter(np.array(xs, float), np.array(ys, float), colours, radius, width=76)


def perceptron() -> None:
    frame = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "answer": [0, 0, 0, 1]})
    project = table_project("Gate", frame, target=["answer"], scaling="none")
    project = with_template(project, "perceptron", None).with_pace("slow")
    project = project.with_training(project.training.changed(most_epochs=50))
    notes = """
        One neuron draws one straight line, its decision boundary. After each mistake, the
        perceptron rule changes each weight by learning rate × (target − output) × input.

        1. The answers are those of AND: 1 only if both inputs are. Press Train, and watch the line
        cut off the blue corner.

        2. In Data, type the answers 0, 1, 1, 1. That is OR. Train again: the line finds another
        place.

        3. Change the last answer to 0. That is XOR. Train, and read why it fails.

        Notice: no line has both blue corners on one side and both orange ones on the other. XOR is
        not linearly separable, so no amount of training helps.
    """
    corners = [(70, 74, ORANGE), (130, 26, BLUE), (70, 26, ORANGE), (130, 74, ORANGE)]
    shapes = [f'<circle cx="{x}" cy="{y}" r="9" fill="{colour}"/>' for x, y, colour in corners]
    shapes.append(f'<path d="M84 11 L150 64" {DASHED}/>')
    card = lesson("The perceptron", "One line learns AND and OR, but never XOR.", 20)
    write("perceptron", card, project, notes, shapes)


def one_step() -> None:
    frame = pd.DataFrame({"a": [1, 0, 1, 0], "b": [0, 1, 1, 0], "answer": [1, 1, 0, 0]})
    project = replace(
        table_project("One learning step", frame, target=["answer"], scaling="none"),
        graph=Graph.chain([Dense(units=2, activation="sigmoid")]),
        training=Training(rule=Sgd(rate=0.5, momentum=0, batch_size=1), epochs=500),
    )
    prepared = project.dataset.prepare(project.dataset.read())
    weights = {
        ("dense1", "weights"): [[0.8, -0.6], [-0.4, 0.9]],
        ("dense1", "bias"): [-0.3, -0.4],
        ("output", "weights"): [[0.5], [0.7]],
        ("output", "bias"): [-0.6],
    }
    for (id, name), values in weights.items():
        for at, value in np.ndenumerate(values):
            project = WeightEditor(project, prepared).set(WeightIndex(id, name, at), value)
    notes = """
        One step of gradient descent on XOR, small enough to check by hand. A bias is minus a
        threshold.

        1. Press "Walk through a step", then Next. After the forward pass the output is 0.4749, but
        the target is 1. The loss says how bad that is.

        2. Go on. Backpropagation uses the chain rule to find each neuron's delta: the derivative of
        the loss with respect to its sum.

        3. A weight's gradient is delta × input. It changes by −learning rate × gradient.

        4. Press "Apply this step": the output rises to 0.58. Then press Train for 2,000 such steps.

        Notice: b is 0, so its weights have a gradient of 0, and stay as they are.
    """
    left, middle = ((50, 28), (50, 72)), ((100, 28), (100, 72))
    wires = [*product(left, middle), *product(middle, [(150, 50)])]
    shapes = [
        f'<path d="M{a} {b} L{x} {y}" stroke="{GREY}" stroke-width="1.5"/>'
        for (a, b), (x, y) in wires
    ]
    shapes += [
        f'<circle cx="{x}" cy="{y}" r="9" fill="{BLUE}"/>' for x, y in (*left, *middle, (150, 50))
    ]
    arrow = "M150 34 Q142 12 114 16 M121 10 L114 16 L122 21"
    shapes.append(f'<path d="{arrow}" stroke="{ORANGE}" stroke-width="2.5" fill="none"/>')
    card = lesson("One learning step", "Backpropagation and gradient descent, by hand.", 35)
    write("one-step", card, project, notes, shapes)


def playground() -> None:
    dataset = points.generated("Circles", 200).changed(split=Split(validation=0, test=0.2))
    training = Training(rule=Sgd(rate=0.03, batch_size=10), epochs=200)
    graph = Graph.chain([Dense(units=4, activation="tanh")])
    notes = """
        This is classification. Each hidden neuron draws one straight line, and the output combines
        them into a decision boundary.

        1. Press Train, and watch the lines close in around the blue points. Hollow points are the
        test set: the network never learns from them.

        2. In Network, give the Dense layer 2 units and train again. Two lines cannot enclose
        anything, so the loss stays high. That is underfitting. Are three enough?

        3. Choose a class above the plane and paint an island of your own, or pick another pattern
        beside it. Then train.

        4. Pick Circles, with 50 points and 50% noise, and train 32 units for 5000 epochs, at full
        speed.

        Notice: the last network bends around single points, and gets test points wrong for it. That
        is overfitting: it has learnt the noise, and generalises badly.
    """
    card = lesson("Playground", "Paint points, and watch the regions form.", 50)
    project = Project(dataset, graph, training, pace="fast")
    write("playground", card, project, notes, dots(dataset))


def spirals() -> None:
    dataset = points.generated("Spirals", 194).changed(split=Split(validation=0, test=0))
    graph = Graph.chain([Dense(units=32, activation="tanh")] * 2)
    training = Training(rule=Adam(rate=0.01, batch_size=None), target_error=0.002, epochs=5000)
    notes = """
        Two spirals of 97 points each: a famously hard test for backpropagation (Lang and Witbrock,
        1988).

        1. Press Train. Two hidden layers get all 194 points right. To watch how, slow the pace and
        train again.

        2. The optimiser turns gradients into weight changes. Change it from Adam to SGD with
        momentum (stochastic gradient descent) and train again. Then try RPROP, and compare the loss
        curves.

        3. Set both layers to 16 units and choose Levenberg-Marquardt. It needs far fewer epochs
        (passes through the data), but each is much more work.

        Notice: the network is right at every point, but between the arms and in the corners it
        guesses. Nothing told it that these are spirals.
    """
    card = lesson("Two spirals", "A hard shape, and a race between optimisers.", 60)
    write("spirals", card, Project(dataset, graph, training), notes, dots(dataset))


def radial_basis() -> None:
    dataset = points.generated("Blobs", 150, 0.1).changed(split=Split(validation=0, test=0.2))
    training = Training(rule=Adam(rate=0.03), epochs=100)
    project = Project(dataset, Graph.chain([RadialBasis(units=6)]), training, pace="fast")
    notes = """
        These neurons draw no lines. Each has a prototype, and fires for points that are near it.

        1. Press Train. The diamonds are the prototypes, and the rings show how far each reaches.

        2. In Network, give the layer 3 units and train again. One prototype for each blob is
        enough.

        3. Pick Circles beside the plane and train. The decision boundary is round, where lines made
        corners.

        Notice: the prototypes do not move. They are placed before the first epoch, by k-means
        clustering, and only the output layer learns.
    """
    rings = [(100, 33), (80, 66), (120, 66)]
    shapes = dots(dataset) + [f'<circle cx="{x}" cy="{y}" r="21" {DASHED}/>' for x, y in rings]
    card = Card(
        title="Radial basis functions",
        summary="Neurons that answer to what is near them.",
        order=10,
        section="classics",
        tab="Neurons",
    )
    write("radial-basis", card, project, notes, shapes)


def scaling() -> None:
    weights = np.array([2000, 100, 400, 750, 1100, 1500, 2600, 3200, 3800, 4400, 5000])
    frame = pd.DataFrame({"weight": weights, "fuel": (2 + 20 * (weights / 5000) ** 0.6).round(1)})
    project = table_project("Vehicles", frame, target=["fuel"], scaling="standard")
    column = project.dataset.column("weight").choose(scaling="range", low=100, high=5000)
    project = replace(
        project,
        dataset=project.dataset.with_columns(column),
        training=Training(rule=Sgd(rate=0.05), epochs=400),
    )
    notes = """
        Neurons work best with numbers near 0 and 1, so each column is scaled first. These are
        made-up vehicles: their weight in kg, and the litres of fuel that they use in 100 km.

        1. The weight has its range set to 100 to 5,000. Under the table, see row 1 become (2000 −
        100) / (5000 − 100) = 0.388. That is min-max scaling. The fuel is standardised instead:
        (value − mean) / standard deviation.

        2. Open Neurons and press Train. With one input, the plane shows the fitted curve.

        3. In Data, select the weight column and set its scaling to None. Train again.

        Notice: inputs in the thousands saturate every tanh neuron: they push it to its limit, where
        its derivative is almost 0. The gradient vanishes, and the curve goes flat.
    """
    shapes = [
        f'<path d="M40 30 H160 M40 70 H160" stroke="{GREY}" stroke-width="2"/>',
        f'<path d="M40 30 L75 70 M160 30 L125 70 M87 30 L94 70" {DASHED}/>',
        f'<circle cx="87" cy="30" r="6" fill="{ORANGE}"/>',
        f'<circle cx="94" cy="70" r="6" fill="{BLUE}"/>',
    ]
    card = lesson("Scaling numbers", "Why 2,000 kg goes in as 0.388.", 80, "Data")
    write("scaling", card, project, notes, shapes)


def pixels() -> None:
    rng, dataset = np.random.default_rng(0), ImageDataset(name="Shapes", colour=False)
    for name in ("disc", "square"):
        blobs = []
        for _ in range(60):
            picture, side = Image.new("RGB", (96, 96), (10, 10, 10)), int(rng.integers(40, 64))
            x, y = rng.integers(8, 88 - side, 2).tolist()
            draw, colour = ImageDraw.Draw(picture), tuple(rng.integers(110, 256, 3).tolist())
            (draw.ellipse if name == "disc" else draw.rectangle)((x, y, x + side, y + side), colour)
            blobs.append(keep(picture))
        dataset = dataset.with_pictures(name, blobs)
    dataset = dataset.changed(augment=False)
    project = new_project(dataset, prepared := dataset.prepare(dataset.read()))
    project = with_template(project, "cnn", prepared)
    hidden = [node.layer for node in project.graph.nodes if node.layer.place == "hidden"]
    graph = Graph.chain([layer for layer in hidden if layer.kind != "dropout"])  # not needed here
    training = project.training.changed(epochs=30, most_epochs=100)
    project = replace(project, dataset=dataset, graph=graph, training=training)
    notes = """
        To a network a picture is a list of numbers: each pixel's brightness, from 0 to 255, divided
        by 255.

        1. Point at the dark background of the small picture, the one that the network gets. Its
        value is 10, which goes in as 10 / 255 = 0.039.

        2. In grey, 32 × 32 pixels are 1,024 inputs. Choose Colour: with red, green and blue they
        are 3,072.

        3. Press Train, and read the accuracy in Results. This is a convolutional network (CNN),
        which slides small filters over the picture. Then set the size to 16 and train again.

        Notice: half the size is a quarter of the inputs, and here little is lost.
    """
    shapes = [
        f'<rect x="{65 + 10 * x}" y="{15 + 10 * y}" width="9" height="9" rx="1" '
        + (f'fill="{BLUE}"/>' if np.hypot(x - 3, y - 3) < 2.4 else f'fill="{GREY}" opacity="0.3"/>')
        for x, y in np.ndindex(7, 7)
    ]
    card = lesson("Pictures as numbers", "A small picture is 1,024 inputs.", 90, "Data")
    write("pixels", card, project, notes, shapes)


def words() -> None:
    titles = "title,mice\nOf Mice and Men,yes\nThree Blind Mice,yes\nBlind Man's Bluff,no\n"
    source = TextDataset.from_source(typed_dataset(titles + "More and More,no\n"))
    options = Options(
        target=["mice"], types={"title": "text"}, weighting="presence", pairs=False, stems=False
    )
    dataset, table = load_data(source.changed(name="Titles"), options)
    dataset = dataset.changed(**EVERY_TERM)
    project = new_project(dataset, dataset.prepare(table))
    project = replace(project, graph=Graph.chain(), training=Training(rule=Sgd(), epochs=200))
    notes = """
        A bag of words has one input for each word of a vocabulary: 1 if the text has it, else 0.
        Here the vocabulary is: and, blind, bluff, man's, men, mice, more, of, three.

        1. Under the table, see "Of Mice and Men" become 1 0 0 0 1 1 0 1 0.

        2. Type "mice and men of course" in the line there. The vector is the same.

        3. Press Train, and ask about "blind mice" in Try it. Which word counted most?

        Notice: the order of the words is lost, and a word that is not in the vocabulary is not seen
        at all.
    """
    shapes = [
        f'<rect x="{29 + 16 * place}" y="{30 if bit else 58}" width="13" '
        f'height="{40 if bit else 12}" rx="3" '
        + (f'fill="{BLUE}"/>' if bit else f'fill="{GREY}" opacity="0.35"/>')
        for place, bit in enumerate((1, 0, 0, 0, 1, 1, 0, 1, 0))
    ]
    card = lesson("Words as numbers", '"Of Mice and Men" as ones and zeros.', 100, "Data")
    write("words", card, project, notes, shapes)


def counting() -> None:
    frame = pd.DataFrame({"value": range(1, 9)})
    project = series_project("Counting", frame, "mlp", window=3, values="plain").with_pace("full")
    notes = """
        A sliding window turns a series into examples: a few values in a row are the inputs, and the
        next one is the target.

        1. Drag the window along the plot. The values 1 to 8 give five examples, from 1, 2, 3 giving
        4 to 5, 6, 7 giving 8.

        2. Press Train, and open Try it to see it count on. It soon drifts.

        3. In Data, set Values to Differences and train again. Now it counts exactly.

        Notice: a network extrapolates badly, and this one never saw a value above 8. But it has
        seen every difference: they are all 1.
    """
    shapes = [f'<rect x="50" y="38" width="46" height="42" rx="5" fill="{BLUE}" opacity="0.2"/>']
    colours = [GREY, BLUE, BLUE, BLUE, ORANGE, GREY, GREY, GREY]
    shapes += scatter(np.arange(8), np.arange(8), colours, 4.5, width=110)
    card = series_card("Counting by window", "Eight values make five examples.", 5, "Data")
    write("counting", card, project, notes, shapes)


SAMPLES = {
    "counting": counting,
    "perceptron": perceptron,
    "one-step": one_step,
    "playground": playground,
    "spirals": spirals,
    "radial-basis": radial_basis,
    "scaling": scaling,
    "pixels": pixels,
    "words": words,
}
