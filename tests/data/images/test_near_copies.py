from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance

from nnsim.data.images.dataset import ImageDataset
from nnsim.data.images.edits import keep
from nnsim.data.split import NEAR_COPIES
from nnsim.project.create import Options, begin
from nnsim.project.evaluation.cross_validation import prepare_fold


def scene(rng):
    return Image.fromarray(rng.integers(0, 256, (6, 6, 3), np.uint8)).resize((64, 64))


def retaken(rng, image):
    """Shifted, rescaled, brightened and saved as JPEG."""
    left, top, side = *rng.integers(0, 5, 2), int(rng.integers(30, 60))
    image = image.crop((left, top, left + 60, top + 60)).resize((side, side))
    image = ImageEnhance.Brightness(image).enhance(rng.uniform(0.8, 1.2))
    image.save(file := BytesIO(), "JPEG", quality=70)
    return Image.open(file)


def noisy(rng, image):
    pixels = np.asarray(image)
    return (pixels + rng.normal(0, 6, pixels.shape)).clip(0, 255).astype(np.uint8)


def opened(images, labels, **options):
    return begin(images, Options(net="mlp", **options), answers=labels)[1:]


def parts_of_bursts(parts, length):
    return sum(len(set(rows // length)) for _, rows in parts)


@pytest.mark.parametrize(("count", "length"), [(60, 2), (40, 6), (8, 40)])
def test_a_burst_stays_in_one_part_and_one_fold(count, length):
    rng = np.random.default_rng(0)
    scenes = [scene(rng) for _ in range(count)]
    images = [retaken(rng, each) for each in scenes for _ in range(length)]
    labels = np.arange(len(images)) // length % 2
    prepared, raw = opened(images, labels)
    assert prepared.parts.by == NEAR_COPIES and len(prepared.parts.test)
    assert len(set(raw.near_copies())) == parts_of_bursts(prepared.parts, length) == count
    assert parts_of_bursts(prepare_fold(prepared.dataset, raw, 1, 3).parts, length) == count
    assert parts_of_bursts(opened(images, labels, split_by="none")[0].parts, length) > count


def shape(rng, label):
    image = Image.new("L", (40, 40), 50)
    x, y = rng.integers(4, 14, 2)
    box = (x, y + 8, x + 22, y + 14) if label else (x + 8, y, x + 14, y + 22)
    ImageDraw.Draw(image).rectangle(box, 200)
    return noisy(rng, image)


def stripes(rng, label):
    wave = 128 + 90 * np.sin(np.indices((32, 32))[label] * rng.uniform(0.3, 0.9) + rng.random())
    return noisy(rng, wave)


def photo(rng, label):
    return scene(rng)


def one_scene_a_class(rng, label):
    return noisy(rng, scene(np.random.default_rng(label)))


@pytest.mark.parametrize("count", [40, 300])
@pytest.mark.parametrize("make", [shape, stripes, photo, one_scene_a_class])
def test_look_alikes_are_no_bursts_and_form_no_giant_group(make, count):
    rng, labels = np.random.default_rng(1), np.arange(count) % 2
    prepared, raw = opened(np.array([make(rng, label) for label in labels]), labels)
    assert prepared.parts.by is None
    assert np.bincount(raw.near_copies()).max() <= count / 4


def test_a_recording_is_still_split_by_time():
    rng, dataset = np.random.default_rng(2), ImageDataset(name="Camera")
    for label in "ab":
        view = scene(rng)
        dataset = dataset.with_recording(label, [keep(noisy(rng, view)) for _ in range(20)])
    raw = dataset.read()
    assert dataset.guessed(raw).prepare(raw).parts.test.tolist() == [18, 19, 38, 39]
