import gzip
import struct
import zipfile
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw

from nnsim.data.images import pixels
from nnsim.data.images.dataset import ImageDataset
from nnsim.data.images.edits import keep
from nnsim.data.images.pixels import ImageFormat, decoded, fitted, plain
from nnsim.data.images.sources import read_pictures
from nnsim.data.kinds import dataset_at
from nnsim.errors import NnsimError
from nnsim.tensors import MAIN_INPUT, Batch


def noise(seed, shape=(12, 16, 3)):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def saved(image, format="PNG", **options):
    image.save(file := BytesIO(), format, **options)
    return file.getvalue()


def write(top, *names):
    for seed, name in enumerate(names):
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(noise(seed)).save(top / name)
    return top


def many(*folders, count=30):
    return [f"{folder}/{number:02}.png" for folder in folders for number in range(count)]


def parts_by_key(dataset, source):
    prepared = dataset.prepare(source)
    return {each.key: prepared.parts.of(row) for row, each in enumerate(prepared.raw.items)}


def test_pictures_are_read_as_a_viewer_shows_them():
    exif = Image.Exif()
    exif[0x112] = 6
    turned = decoded(saved(Image.fromarray(noise(0)), exif=exif))
    assert (turned == np.rot90(noise(0), -1)).all()
    deep = Image.fromarray(np.array([[0, 32768, 65535]], np.uint16))
    assert decoded(saved(deep)).tolist() == decoded(saved(deep, "TIFF")).tolist() == [[0, 128, 255]]
    strokes = Image.fromarray(np.array([[[0, 0, 0, 0], [0, 0, 0, 255]]], np.uint8))
    assert decoded(saved(strokes))[0, :, 0].tolist() == [255, 0]
    red = Image.new("RGB", (8, 8), "red")
    for content in saved(red.convert("P"), "GIF"), saved(red.convert("CMYK"), "JPEG"):
        assert np.abs(decoded(content)[0, 0].astype(int) - (255, 0, 0)).max() < 3


@pytest.mark.parametrize("fit", ["crop", "pad", "stretch"])
def test_a_file_an_image_an_array_and_a_kept_picture_give_one_array(fit):
    array, look = noise(0, (300, 400, 3)), ImageFormat(32, True, fit, False)
    image = Image.fromarray(array)
    roads = decoded(saved(image)), plain(image), plain(array / 255), decoded(keep(image).content)
    assert all((fitted(road, look) == fitted(plain(array), look)).all() for road in roads)


def test_the_three_fits():
    wide = np.zeros((4, 8), np.uint8)
    wide[1:3, :2] = 255
    crop, pad, stretch = (
        fitted(wide, ImageFormat(8, False, fit, False))[..., 0]
        for fit in ("crop", "pad", "stretch")
    )
    assert not crop[:, 1:].any()
    assert (pad[2:6] == wide).all()
    assert (stretch[:, 0] > 127).sum() == 4


@pytest.mark.parametrize("zipped", [False, True])
def test_clutter_is_passed_over_and_broken_files_are_listed(tmp_path, zipped):
    names = "cat/a.JPG", "cat/deep/b.webp", "cat/c.bmp", "dog/d.tiff", "dog/e.gif", ".old/f.png"
    top = write(tmp_path / "all" / "pets", *names, "__MACOSX/cat/g.png").parent
    for name in ".DS_Store", "cat/._a.jpg", "dog/Thumbs.db", "LICENSE", "dog/broken.png":
        (top / "pets" / name).write_bytes(b"nothing")
    (top / "pets/dog/cut.png").write_bytes(saved(Image.fromarray(noise(0)))[:200])
    if zipped:
        with zipfile.ZipFile(tmp_path / "pets.zip", "w") as archive:
            for path in top.rglob("*"):
                archive.write(path, path.relative_to(top))
    dataset = dataset_at(tmp_path / "pets.zip" if zipped else top)
    report = dataset.describe(dataset.read())
    assert report["classes"] == {"cat": 3, "dog": 2}
    broken, cut = report["skipped"]
    assert "broken.png. It is not a picture" in broken and "cut.png. It is damaged" in cut


def test_a_picture_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(pixels, "MAX_PIXELS", 100)
    with pytest.raises(NnsimError, match="limit"):
        decoded(saved(Image.fromarray(noise(0))))


@pytest.mark.parametrize(
    ("folders", "labels"),
    [
        (["train", "car"], ["car", "train"]),
        (["train/a", "car/a"], ["car", "train"]),
        (["x/train/a", "x/train/b", "x/test/a"], ["a", "a", "b"]),
        (["train/a", "train/b", "test"], ["", "a", "b"]),
        (["only"], ["only"]),
    ],
)
def test_which_folders_are_classes(tmp_path, folders, labels):
    assert read_pictures(write(tmp_path, *many(*folders, count=1))).labels == labels


def test_a_given_split_is_kept(tmp_path):
    dataset = dataset_at(write(tmp_path, *many("train/a", "train/b"), *many("test/b", count=4)))
    parts = parts_by_key(dataset, dataset.read())
    assert all((part == "test") == key.startswith("test") for key, part in parts.items())
    assert list(parts.values()).count("validation") in (6, 7)


def test_idx_files(tmp_path):
    stack = noise(0, (40, 28, 28))
    for name, count in ("train", 40), ("t10k", 6):
        content = struct.pack(">4I", 0x803, count, 28, 28) + (stack[:count] // count).tobytes()
        (tmp_path / f"{name}-images-idx3-ubyte.gz").write_bytes(gzip.compress(content))
        labels = struct.pack(">2I", 0x801, count) + bytes([3, 7] * (count // 2))
        (tmp_path / f"{name}-labels-idx1-ubyte").write_bytes(labels)
    dataset = dataset_at(tmp_path / "train-images-idx3-ubyte.gz")
    prepared = dataset.guessed(source := dataset.read()).prepare(source)
    assert prepared.encoding.classes == ("3", "7")
    assert (prepared.encoded.examples.pixels == stack[..., None] // 40).all()
    whole = dataset_at(tmp_path)
    assert len(whole.prepare(whole.read()).parts.test) == 6
    (tmp_path / "train-labels-idx1-ubyte").write_bytes(struct.pack(">2I", 0x801, 40))
    with pytest.raises(NnsimError, match="cut short"):
        dataset.read()


def test_edits_move_no_other_picture_and_decode_nothing_again(tmp_path, monkeypatch):
    dataset = dataset_at(write(tmp_path, *many("a", "b")))
    source = dataset.read()
    dataset = dataset.with_recording("c", [keep(noise(100 + i)) for i in range(20)])
    before = parts_by_key(dataset, source)
    assert list(before.values())[60:] == ["training"] * 16 + ["validation"] * 2 + ["test"] * 2

    edited = dataset.without_pictures(["a/00.png", "/1"]).with_moved(["a/01.png", "/2"], "b")
    edited = edited.with_class_renamed(source, "a", "z").with_class(source, "empty")
    edited = edited.with_pictures("c", [keep(noise(200))], to_learn=True)
    opened, open = [], Image.open
    monkeypatch.setattr(Image, "open", lambda *a, **k: opened.append(1) or open(*a, **k))
    after = parts_by_key(edited, source)
    assert len(opened) == 1 and after.pop("/21") == "training"
    assert after.items() < before.items()
    assert edited.describe(source)["classes"] == {"z": 28, "b": 32, "c": 19, "empty": 0}
    assert edited.without_class(source, "b").describe(source)["examples"] == 47
    with pytest.raises(NnsimError, match="already"):
        edited.with_class(source, "Z")


def test_duplicates_share_a_part():
    frames = [keep(noise(i)) for i in range(40)]
    dataset = ImageDataset(name="x").with_pictures("a", frames).with_pictures("b", frames[::-1])
    parts = list(parts_by_key(dataset, dataset.read()).values())
    assert parts[:40] == parts[:39:-1] and len(set(parts)) == 3


def test_only_training_batches_are_varied_and_never_mirrored_unasked():
    left = np.full((32, 32), 10, np.uint8)
    left[:, :10] = 200
    dataset = ImageDataset(name="x", colour=False).with_pictures("a", [keep(left)])
    dataset = dataset.with_pictures("b", [keep(left.T)])

    def filled(dataset, rng):
        out = np.zeros((50, 32, 32, 1), np.float32)
        examples = dataset.prepare(dataset.read()).encoded.examples
        for call in examples.fill(Batch(np.zeros(50, np.int64), {MAIN_INPUT: out}, None, rng)):
            call()
        return out[..., 0]

    rng = np.random.default_rng(0)
    for still in filled(dataset, None), filled(dataset.changed(augment=False), rng):
        assert np.allclose(still, left / 255)
    varied = filled(dataset, rng)
    assert len(np.unique(varied, axis=0)) == 50 and (varied[:, 16, 1] > 0.5).all()
    assert 10 < (filled(dataset.changed(mirror=True), rng)[:, 16, 1] > 0.5).sum() < 40


def test_ink_on_uneven_paper_becomes_light_and_centred():
    look = ImageFormat(28, False, "crop", True)
    paper = np.tile(np.linspace(90, 200, 400).astype(np.uint8), (300, 1))
    page = Image.fromarray(paper)
    ImageDraw.Draw(page).line([(280, 30), (370, 30), (310, 170)], 30, 5)
    made = fitted(plain(page), look)[..., 0]
    rows = np.flatnonzero(made.any(axis=1))
    assert len(rows) == 20 and made.max() > 240 and np.median(made) == 0
    centre = (np.indices(made.shape) * made).sum(axis=(1, 2)) / made.sum()
    assert np.abs(centre - 14).max() <= 0.6
    assert (fitted(made, look)[..., 0] == made).all()
    assert not fitted(plain(paper), look).any()


def narrow(seed, level):
    """16-bit, with all but a hot pixel between 1000 and 1200."""
    values = np.random.default_rng(seed).integers(level, level + 100, (12, 12)).astype(np.uint16)
    values[3, 3] = 65535
    return values


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_16_bit_pictures_share_one_scale_that_keeps_their_contrast(tmp_path, suffix):
    for seed in range(40):
        (folder := tmp_path / "ab"[seed % 2]).mkdir(exist_ok=True)
        Image.fromarray(narrow(seed, 1000 + seed % 2 * 100)).save(folder / f"{seed:02}.{suffix}")
    raw = (dataset := dataset_at(tmp_path)).read()
    prepared = (dataset := dataset.guessed(raw)).prepare(raw)
    encoding, stack = prepared.encoding, prepared.encoded.examples.pixels
    assert encoding.levels == pytest.approx((1000, 1200), abs=5)
    assert [stack[:20].mean(), stack[20:].mean()] == pytest.approx([64, 191], abs=4)
    for alone in (tmp_path / f"a/00.{suffix}", narrow(0, 1000), Image.fromarray(narrow(0, 1000))):
        assert (encoding.encode(encoding.read(alone)).examples.pixels[0] == stack[0]).all()
    assert (prepared.raw.items[0].reduced() == stack[0, ..., 0]).all()
    assert dataset.changed(auto_contrast=False).prepare(raw).encoding.levels is None


def test_a_video_is_called_one(tmp_path):
    (path := tmp_path / "clip.mp4").write_bytes(content := b"\0\0\0\x20ftypisom" + bytes(99))
    for read in (lambda: read_pictures(path), lambda: decoded(content)):
        with pytest.raises(NnsimError, match="It is a video"):
            read()
