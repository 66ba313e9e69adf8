from dataclasses import replace
from pathlib import Path

import pytest
from pydantic import create_model

from nnsim.data.kinds import DATASETS
from nnsim.project.storage import project_file
from nnsim.settings import Settings

SAVED = Path(__file__).parents[1] / "saved"


@pytest.mark.parametrize("kind", DATASETS)
def test_a_saved_project_matches_its_data_whatever_an_encoding_is_called_or_gains(kind):
    project = project_file.load(SAVED / f"{kind}.nnsim")
    prepared = project.dataset.prepare(project.dataset.read())
    assert project.learnt_from(prepared)
    old = type(prepared.encoding)
    later = create_model("Renamed", __base__=old, novelty=(int, 0))
    own = {name: getattr(prepared.encoding, name) for name in old.model_fields}
    assert project.learnt_from(replace(prepared, encoding=later(**own)))
    assert not project.learnt_from(replace(prepared, encoding=later(**own, novelty=7)))


def test_every_counted_field_is_still_there():
    classes = Settings.__subclasses__()
    for each in classes:
        classes += each.__subclasses__()
        assert set(vars(each).get("fingerprinted", "").split()) <= each.model_fields.keys(), each
