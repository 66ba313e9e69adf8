import os
import shutil

import numpy as np
import pytest
from PIL import Image

import nnsim
from nnsim.data.kinds import dataset_at
from nnsim.errors import NnsimError
from nnsim.project.create import Options, start
from nnsim.project.evaluation.cross_validation import prepare_fold
from nnsim.project.search.search_data import gather

COUNT = 60
CLASSES = ["dark", "light"] * (COUNT // 2)


def pictures(top, name="images/{:03}.png", numbers=range(COUNT)):
    for number in numbers:
        (path := top / name.format(number)).parent.mkdir(parents=True, exist_ok=True)
        pixels = np.random.default_rng(number).integers(0, 90, (8, 8)) + 150 * (number % 2)
        Image.fromarray(pixels.astype(np.uint8)).save(path, "PNG")
    return top


def table(path, header, row, numbers=range(COUNT)):
    rows = [row(n) if callable(row) else row.format(n, CLASSES[n]) for n in numbers]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([header] * bool(header) + rows) + "\n")
    return path


def opened(path, **options):
    return start(path, Options(net="mlp", **options))[1]


def labels_by_number(prepared):
    numbers = [int(picture.key.rpartition("/")[2][-7:-4]) for picture in prepared.raw.items]
    return dict(zip(numbers, prepared.raw.labels, strict=True))


@pytest.mark.parametrize("given", ["folder", "table", "zip"])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("file,label", "images/{:03}.png,{}"),
        ("file,label", "./images/{:03}.png,{}"),
        ("name;kind", "{:03}.png;{}"),
        ("id,label", "{:03},{}"),
        ("id,label", "{},{}"),
        ("file,label", "IMAGES\\{:03}.PNG,{}"),
        ("file,label", "C:\\Users\\kim\\old\\{:03}.png,{}"),
        ("", "images/{:03}.png,{}"),
        ("", "{:03}.png {}"),
        ("label,file,width,camera", lambda n: f"{CLASSES[n]},{n:03}.png,8,{'xyz'[n % 3]}"),
        ("file,big,dark,light", lambda n: f"{n:03}.png,{int(n % 3 > 0)},{1 - n % 2},{n % 2}"),
    ],
)
def test_each_picture_gets_its_label(tmp_path, given, header, row):
    top = pictures(tmp_path / "set")
    source = {"folder": top, "table": table(top / "labels.csv", header, row)}.get(given)
    prepared = opened(source or shutil.make_archive(tmp_path / "all", "zip", tmp_path, "set"))
    assert labels_by_number(prepared) == dict(enumerate(CLASSES))
    assert not prepared.raw.skipped and prepared.parts.by is None


@pytest.mark.parametrize("start", ["../images", "images", "{top}/images"])
def test_a_table_in_a_folder_of_its_own(tmp_path, start):
    row = start.format(top=pictures(tmp_path)) + "/{:03}.png,{}"
    prepared = opened(table(tmp_path / "notes/labels.csv", "file,label", row))
    assert labels_by_number(prepared) == dict(enumerate(CLASSES))


def test_missing_and_unlisted_pictures_are_reported(tmp_path):
    pictures(tmp_path, numbers=range(2, COUNT))
    path = table(tmp_path / "labels.csv", "file,label", "images/{:03}.png,{}", range(COUNT - 1))
    assert opened(path).raw.skipped == (
        "Listed in labels.csv, but not found: images/000.png, images/001.png.",
        "Left out, as labels.csv does not list them: images/059.png.",
    )
    whole = opened(tmp_path)
    assert "images/000.png" in whole.raw.skipped[0]
    assert "not listed with one label: 1 of" in whole.remarks[0]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_only_ordinary_local_files_are_opened(tmp_path):
    os.mkfifo(pictures(tmp_path / "set") / "images/pipe.png")
    pictures(tmp_path, "else/far{}.png", [0])
    path = table(tmp_path / "set/labels.csv", "file,label", "images/{:03}.png,{}")
    # With two slashes, Windows would take the first name for a host.
    path.write_text(path.read_text() + f"images/pipe.png,dark\n/{tmp_path}/else/far0.png,dark\n")
    for source in (path, path.parent):
        assert labels_by_number(opened(source)) == dict(enumerate(CLASSES))


def test_another_column_can_be_the_target_and_case_can_tell_classes_apart(tmp_path):
    row = lambda n: f"{n:03}.png,{CLASSES[n]},{'aAbB'[n % 4]},{n / 7}"  # noqa: E731
    path = table(pictures(tmp_path) / "labels.csv", "file,label,letter,size", row)
    assert opened(path).dataset.guesses(Options())[0].startswith('Guessed the target "label"')
    prepared = opened(path, target=["Letter"])
    assert [prepared.encoding.classes[int(t)] for t in prepared.truths[0][:4]] == list("aAbB")
    with pytest.raises(NnsimError, match='"size" does not hold any'):
        opened(path, target=["size"])


def test_a_patient_stays_in_one_part_and_a_date_orders_them(tmp_path):
    pictures(tmp_path)
    row = lambda n: f"{n:03}.png,{CLASSES[n]},P{n // 4},2024-{n // 6 + 1:02}-15"  # noqa: E731
    path = table(tmp_path / "labels.csv", "file,finding,patient_id,date", row)
    prepared = opened(path)
    assert (prepared.dataset.label_column, prepared.parts.by) == ("finding", "patient_id")
    assert sum(len(set(rows // 4)) for _, rows in prepared.parts) == 15
    parts = opened(path, split_by="date").parts
    assert parts.training.max() < parts.validation.min() < parts.test.min()


@pytest.mark.parametrize("given", ["", "train.csv"])
def test_tables_for_the_parts_keep_to_their_own_folders(tmp_path, given):
    pictures(pictures(tmp_path, "train/{:03}.png", range(1, COUNT)), "test/{:03}.png", range(10))
    for number in range(10):
        Image.new("L", (8, 8), number).save(tmp_path / f"test/{number:03}.png")
    table(tmp_path / "train.csv", "id,label", "{},{}")
    table(tmp_path / "test.csv", "id,label", "{},{}", range(10))
    prepared = opened(tmp_path / given)
    keys = [prepared.raw.items[row].key for row in prepared.parts.test]
    assert keys == [f"test/{number:03}.png" for number in range(10)]
    assert prepared.raw.skipped == ("Listed in train.csv, but not found: 0.",)


def test_auto_design_keeps_a_patient_in_one_fold(tmp_path):
    row = lambda n: f"{n:03}.png,{CLASSES[n]},P{n // 4}"  # noqa: E731
    path = table(pictures(tmp_path) / "labels.csv", "file,label,patient", row)
    prepared = opened(path)
    pool = gather(prepared, prepared.dataset.read(), {}, 8)
    fold = prepare_fold(pool.dataset, pool.raw, 0, 3)
    patients = pool.raw.table.column("patient").categories()[0]
    assert set(patients[fold.parts.test]).isdisjoint(patients[fold.parts.training])


def test_a_column_gives_the_parts(tmp_path):
    row = lambda n: f"{n:03}.png,{CLASSES[n]},{'test' if n < 8 else 'train'}"  # noqa: E731
    path = table(pictures(tmp_path) / "all.csv", "file,kind,split", row)
    assert opened(path).parts.test.tolist() == list(range(8))


def test_a_competition_s_unlabelled_test_is_not_the_test_part(tmp_path):
    pictures(pictures(tmp_path, "train/x{:03}.png", range(40)), "test/x{:03}.png", range(40, COUNT))
    table(tmp_path / "train.csv", "id,label", "x{:03},{}", range(40))
    table(tmp_path / "test.csv", "id", "x{:03}", range(40, COUNT))
    table(tmp_path / "sample_submission.csv", "id,label", "x{:03},dark", range(40, COUNT))
    prepared = opened(tmp_path)
    assert {prepared.raw.items[row].key[:5] for row in prepared.parts.test} == {"train"}
    model = nnsim.train(tmp_path, net="mlp", epochs=60)
    assert model.predict(tmp_path / "test.csv").tolist() == CLASSES[40:]
    assert model.evaluate(tmp_path / "train.csv")["accuracy"] == 1


def test_look_alikes_stay_what_they_are(tmp_path):
    absent = table(tmp_path / "absent/log.csv", "file,label", "images/{:03}.png,{}")
    pictures(tmp_path, "photos/{}.png")
    row = lambda n: f"{n},{n * 1.37},{n % 5},{CLASSES[n]}"  # noqa: E731
    numbered = table(tmp_path / "houses.csv", "id,area,rooms,label", row)
    row = lambda n: f"photos/{n}.png," + f"{n * 1.37}," * 5 + CLASSES[n]  # noqa: E731
    measured = table(tmp_path / "features.csv", "file,a,b,c,d,e,label", row)
    row = lambda n: f"{n},what a film number {n} was,{CLASSES[n]}"  # noqa: E731
    reviews = table(tmp_path / "reviews.csv", "id,review,label", row)
    assert {dataset_at(path).kind for path in (absent, numbered, measured, reviews)} == {"table"}

    top = pictures(tmp_path / "sorted", "cats/{:03}.png", range(30))
    pictures(top, "dogs/{:03}.png", range(30, COUNT))
    table(top / "notes.csv", "file,category", "{:03}.png,{}")
    assert opened(top).encoding.classes == ("cats", "dogs")
    assert opened(top, target=["category"]).encoding.classes == ("dark", "light")
