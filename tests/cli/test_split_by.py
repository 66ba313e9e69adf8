import json

from tests.grouped import orders, shops


def test_the_figures_say_which_rows_they_are_for(cli):
    shops().to_csv("rows.csv", index=False)
    result = cli("train", "rows.csv", "--target", "value")
    assert "Split by group" in result.err and "--split-by" in result.err
    assert 'Test        On new "shop" groups' in result.out
    assert 'Known       On other rows of known "shop" groups' in result.out


def test_the_option_changes_the_guess(cli):
    orders().to_csv("rows.csv", index=False)

    def split(command, *options):
        said = ["--as", "table", "--target", "price", "--json", *options]
        return json.loads(cli(command, "rows.csv", *said).out)["split"]

    assert split("inspect") == split("train", "--epochs", 1) == {"kind": "time", "by": "date"}
    assert split("inspect", "--split-by", "plan") == {"kind": "group", "by": "plan"}
    assert split("train", "--epochs", 1, "--split-by", "none") == {"kind": "random", "by": None}
