from itertools import product
from pathlib import Path

import pytest

from nnsim.engine.resolved_graph import resolve
from nnsim.errors import NnsimError
from nnsim.project import templates
from nnsim.project.create import Options, start

SAVED = Path(__file__).parents[1] / "saved"
LAYERS = ["conv:8:9", "maxpool:8", "dense:4", "lstm:4", "tdnn:4:30", "embedding", "flatten", "rbf"]


@pytest.mark.parametrize("project", sorted(SAVED.glob("*.nnsim")), ids=lambda path: path.stem)
def test_any_layers_give_a_network_or_say_why_not(project):
    dataset = (prepared := start(project, Options())[1]).dataset
    refusals = set()
    for layers in product(LAYERS, repeat=3):
        try:
            graph, _ = templates.from_spelling(" ".join(layers), dataset).build(dataset, prepared)
            resolve(graph, prepared.encoding.specs).checked()
        except NnsimError as error:
            refusals.add(str(error))
    assert len(refusals) > 1
