import csv
import json

from tests.made_texts import write_reviews


def test_from_labelled_lines_to_answers(cli, tmp_path):
    data = write_reviews(tmp_path / "reviews.txt")
    assert json.loads(cli("inspect", data, "--json").out)["kind"] == "text"
    assert json.loads(cli("inspect", data, "--json", "--as", "table").out)["kind"] == "table"
    cli("train", data, "--weighting", "presence", "--no-pairs", "--epochs", 30, "-o", "m.nnsim")
    other = write_reviews(tmp_path / "other.txt", "{text}\t{label}", seed=1)
    assert json.loads(cli("evaluate", "m.nnsim", other, "--json").out)["accuracy"] == 1

    (tmp_path / "new.txt").write_text("so, it was very dull today, we saw\n\n=great film\n")
    rows = list(csv.reader(cli("predict", "m.nnsim", "new.txt").out.splitlines()))[1:]
    assert [rows[0][1], rows[1][3], *rows[2][:2]] == ["bad", "true", "'=great film", "good"]
