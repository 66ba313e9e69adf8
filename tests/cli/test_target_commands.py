import csv
import json

from tests.made_targets import faults, firms, tickets, written


def test_a_rare_class_leads_the_summary_and_a_threshold_stays(cli, tmp_path):
    written(faults(), tmp_path / "f.csv")
    trained = cli("train", "f.csv", "--target", "fault", "--threshold", "0.1", "-o", "f.nnsim")
    line = trained.out.splitlines()[-1]
    assert line.index('"yes" found at a threshold of 10%, AUC') < line.index("accuracy")
    assert 'It ranks "yes" above the rest' in trained.err
    figures = json.loads(cli("train", "f.nnsim", "--json").out)["test"]
    assert figures["threshold"] == 0.1 and figures["auc"] > 0.75


def test_a_transform_is_said_and_can_be_turned_off(cli, tmp_path):
    command = "train", written(firms(400), tmp_path / "f.csv"), "--target", "revenue", "--epochs", 1
    assert '"revenue" is learnt as its logarithm' in cli(*command).err
    assert "below 0" not in cli(*command, "--transform", "none").err
    assert "Transform cannot be" in cli(*command, "--transform", "root", status=1).err


def test_tags_are_one_cell(cli, tmp_path):
    cli("train", written(tickets(), tmp_path / "t.csv"), "--target", "topics", "-o", "t.nnsim")
    rows = list(csv.DictReader(cli("predict", "t.nnsim", "t.csv").out.splitlines()))
    right = [row["prediction"] == ", ".join(sorted(row["topics"].split(", "))) for row in rows]
    assert sum(right) > 0.95 * len(rows) and list(rows[0])[-2:] == ["confidence", "unfamiliar"]
