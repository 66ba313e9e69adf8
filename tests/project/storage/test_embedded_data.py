import numpy as np
import pytest

import nnsim
from nnsim.errors import NnsimError
from nnsim.project.storage import embedded_data, project_file


@pytest.mark.parametrize("header", ["size;colour;price\n", ""])
def test_a_lesson_opens_and_trains_without_its_file(tmp_path, header):
    rng, data = np.random.default_rng(0), tmp_path / "prices.csv"
    sizes = rng.uniform(1, 9, 80)
    rows = [f"{x:.3f};{rng.choice(['red', 'blue'])};{3 * x:.2f}\n" for x in sizes]
    data.write_text(header + "".join(rows).replace(".", ","))
    first = nnsim.train(data, epochs=3).project.with_notes("Press Train.")
    project_file.save(embedded_data.with_data_inside(first), handed := tmp_path / "lesson.nnsim")
    data.unlink()

    opened = project_file.load(handed)
    assert opened.notes == "Press Train." and opened.runs[0].dataset.path is None
    assert opened.learnt_from(opened.dataset.prepare(opened.dataset.read()))
    assert nnsim.train(handed).project.current_run.figures == first.current_run.figures


def test_a_table_past_the_limit_is_refused(tmp_path, monkeypatch):
    (data := tmp_path / "big.csv").write_text("a,b\n1,2\n2,4\n3,7\n")
    monkeypatch.setattr(embedded_data, "MAX_TYPED_CELLS", 5)
    with pytest.raises(NnsimError, match="has 6 cells"):
        embedded_data.with_data_inside(nnsim.train(data, epochs=1).project)
