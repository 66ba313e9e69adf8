import sys
from typing import NamedTuple

import pytest

from nnsim.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs the command line in this process, in `tmp_path`. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["nnsim", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        code, (out, err) = ending.value.code, capsys.readouterr()
        result = Result(1, out, err + code) if isinstance(code, str) else Result(code, out, err)
        assert result.status == status, result.err
        return result

    return run


@pytest.fixture
def model(cli, shop_csv):
    cli("train", shop_csv, "--target", "grade", "--epochs", 30, "-o", "shop.nnsim")
    return shop_csv.with_suffix(".nnsim")
