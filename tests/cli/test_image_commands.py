import csv
import json

import numpy as np
import pytest
from PIL import Image

import nnsim


@pytest.fixture
def shades(tmp_path):
    rng = np.random.default_rng(0)
    for name, low in ("dark", 0), ("light", 150):
        (folder := tmp_path / "shades" / name).mkdir(parents=True)
        for number in range(20):
            pixels = rng.integers(low, low + 100, (20, 24, 3), np.uint8)
            Image.fromarray(pixels).save(folder / f"{number:02}.png")
    return tmp_path / "shades"


def test_from_a_folder_to_answers(cli, shades):
    report = json.loads(cli("inspect", shades, "--json").out)
    assert (report["kind"], report["classes"]) == ("images", {"dark": 20, "light": 20})
    cli("train", shades, "--size", 12, "--grey", "--no-augment", "-o", "m.nnsim")
    cli("export", "m.nnsim", "alone.nnsim")
    dataset = nnsim.load("m.nnsim").project.dataset
    assert (dataset.look.shape, dataset.augment) == ((12, 12, 1), False)

    rows = list(csv.DictReader(cli("predict", "alone.nnsim", "shades").out.splitlines()))
    assert list(rows[0]) == ["file", "prediction", "confidence", "unfamiliar"]
    assert [row["prediction"] for row in rows] == ["dark"] * 20 + ["light"] * 20
    with Image.open(rows[-1]["file"]) as image:
        assert nnsim.load("alone.nnsim").predict(image) == "light"

    (shades / "dark/broken.png").touch()
    with pytest.warns(UserWarning, match="broken.png"):
        assert list(nnsim.load("m.nnsim").answers("shades").index) == [r["file"] for r in rows]

    (shades / "dark").rename(shades.parent / "elsewhere")
    figures = json.loads(cli("evaluate", "m.nnsim", shades, "--json").out)
    assert (figures["examples"], figures["accuracy"]) == (20, 1)
    assert '"elsewhere" is none of' in cli("evaluate", "m.nnsim", "elsewhere", status=1).err


def test_an_option_of_another_kind_is_refused_by_name(cli, shades, shop_csv):
    assert '"target"' in cli("train", shades, "--target", "x", status=1).err
    assert '"size"' in cli("train", shop_csv, "--size", 8, status=1).err
    assert "folder" in cli("inspect", shades, "--as", "table", status=1).err


def test_a_model_remembers_the_decimal_mark(cli, tmp_path):
    rows = [f"{1 + n / 40:.3f};{n}".replace(".", ",") for n in range(40)]
    (tmp_path / "d.csv").write_text("\n".join(["x;y", *rows]))
    (tmp_path / "new.csv").write_text("x;y\n1,500;\n")
    cli("train", "d.csv", "--target", "y", "--read", "decimal=comma", "-o", "m.nnsim")
    assert nnsim.load("m.nnsim").predict("new.csv")[0] == pytest.approx(20, abs=3)


def test_of_a_split_folder_only_the_test_part_is_scored(cli, shades):
    for picture in list(shades.glob("*/*.png")):
        folder = shades / ("test" if picture.stem < "04" else "train") / picture.parent.name
        folder.mkdir(parents=True, exist_ok=True)
        picture.rename(folder / picture.name)
    cli("train", shades, "--size", 12, "--epochs", 1, "-o", "m.nnsim")
    done = cli("evaluate", "m.nnsim", shades, "--json")
    assert json.loads(done.out)["examples"] == 8 and "only the test part" in done.err
    assert nnsim.load("m.nnsim").evaluate(shades / "train")["examples"] == 32
