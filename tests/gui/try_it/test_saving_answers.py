"""From an unsettled file to saved answers, through the window and the Python API."""

import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QAbstractButton

import nnsim
from nnsim.data.readers import read_table
from nnsim.gui.try_it.batch import BatchPanel


@pytest.fixture
def prices(tmp_path):
    rows = [
        f"{i:05};{i % 9 + 1},{100 + 7 * i};{'Köln' if i % 2 else 'Oslo'};{i}" for i in range(40)
    ]
    path = tmp_path / "shops.csv"
    path.write_bytes("\r\n".join(["code;size;city;y", *rows, ""]).encode("cp1252"))
    return path


def test_a_doubt_is_settled_with_one_click(app, prices):
    app.drop_file(prices)
    app.tab("Data")
    app.settle()
    document = app.window.document
    assert document.loaded.raw.column("size").numbers()[0] == 1.1
    buttons = app.window.findChildren(QAbstractButton)
    app.click(next(b for b in buttons if b.text() == "Read it as 1100" and b.isVisible()))
    app.settle()
    assert document.loaded.raw.column("size").numbers()[0] == 1100
    buttons = app.window.findChildren(QAbstractButton)
    app.click(next(b for b in buttons if b.text() == "Keep it" and b.isVisible()))  # the encoding
    app.settle()
    assert document.loaded.raw.column("city").cell(1) == "Köln"
    assert not document.loaded.raw.doubts


def test_answers_are_saved_like_the_file_or_as_a_workbook(app, prices, monkeypatch):
    app.drop_file(prices)
    app.train()
    app.tab("Try it")
    app.settle()
    batch = app.window.findChild(BatchPanel)
    batch.answer(prices)
    app.settle()
    saved = []
    for name in ("out.csv", "out.xlsx"):
        path = prices.with_name(name)
        monkeypatch.setattr("nnsim.gui.try_it.batch.choose_output", lambda *_, path=path: path)
        batch.save_button.click()
        app.settle()
        saved.append(read_table(path))
    assert saved[0].understood == read_table(prices).understood
    assert (saved[0].newline, saved[1].column("code").cell(1)) == ("\r\n", "00001")
    assert saved[0].fingerprint == saved[1].fingerprint


def test_rows_answered_one_by_one_equal_those_answered_together():
    rng = np.random.default_rng(0)
    x = pd.DataFrame({"a": rng.normal(size=60), "n": range(0, 120, 2), "c": [*"pqr"] * 20})
    model = nnsim.train(x, x["a"] * 2 + (x["c"] == "p"), epochs=3)
    x.loc[3, "a"], x.loc[4, "c"], x.loc[5, "c"] = np.nan, None, "new"
    together = pytest.approx(model.predict(x).tolist(), abs=1e-5)
    assert [model.predict(x[i : i + 1])[0] for i in range(60)] == together
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.predict, x.to_dict("records"))) == together
    assert list(map(copy.deepcopy(model).predict, x.to_dict("records"))) == together
