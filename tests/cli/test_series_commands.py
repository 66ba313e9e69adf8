import io
import json

import pandas as pd

from tests.made_series import random_walk, sales, saved


def test_from_a_file_to_a_forecast(cli, tmp_path):
    path = saved(sales()[::-1], tmp_path)
    assert json.loads(cli("inspect", path, "--json").out)["kind"] == "series"
    trained = cli("train", path, "--window", 12, "-o", "m.nnsim")
    assert "same as last season" in trained.out and "% smaller" in trained.err

    answers = pd.read_csv(io.StringIO(cli("predict", "m.nnsim", path).out))
    assert list(answers.month) == list(sales().month[::-1])
    assert list(answers.prediction.isna()) == [False] * 83 + [True] * 13
    assert json.loads(cli("evaluate", "m.nnsim", path, "--json").out)["examples"] == 83

    cli("export", "m.nnsim", "alone.nnsim")
    printed = cli("forecast", "m.nnsim", path, "--steps", 2).out
    cli("forecast", "alone.nnsim", path, "--steps", 2, "-o", "next.csv")
    assert (tmp_path / "next.csv").read_text() == printed
    forecast = pd.read_csv(io.StringIO(printed))
    assert list(forecast) == ["month", "prediction", "lower", "upper"]
    assert list(forecast.month) == ["2023-01", "2023-02"]
    assert (forecast.prediction - sales(98).sales[96:].to_numpy()).abs().max() < 10


def test_a_random_walk_is_owned_up_to(cli, tmp_path):
    path = saved(random_walk(), tmp_path)
    assert 'not beat "same as last value"' in cli("train", path, "-o", "m.nnsim").err
    forecast = cli("forecast", "m.nnsim", path, "--steps", 1)
    assert "did not clearly beat" in forecast.err and "\n2021-04-19," in forecast.out


def test_what_forecast_refuses(cli, tmp_path):
    path = saved(sales(), tmp_path)
    before = path.read_bytes()
    cli("train", path, "-o", "m.nnsim")
    for words, options in {
        "from 1 to 10,000": ["--steps", 0],
        "does not apply": ["--steps", 1, "--temperature", 1],
        "sales.csv": ["--steps", 1, "-o", path],
    }.items():
        assert words in cli("forecast", "m.nnsim", path, *options, status=1).err
    assert path.read_bytes() == before
    cli("train", path, "--as", "table", "--epochs", 1, "-o", "t.nnsim")
    assert "--as series" in cli("forecast", "t.nnsim", path, "--steps", 1, status=1).err
