import zipfile

import numpy as np
import pytest
from PIL import Image

from nnsim.data.kinds import dataset_at
from nnsim.data.text import vocabulary as vocabularies
from nnsim.data.text.encoding import NO_KNOWN_WORDS, NO_WORDS
from nnsim.data.text.vocabulary import Vocabulary
from nnsim.data.text.words import spans, words_of
from nnsim.errors import NnsimError
from nnsim.project.create import Options, load_data
from tests.made_texts import reviews, write_reviews


def fitted(texts, most=1000, pairs=False, stems=False):
    return Vocabulary.fit(words_of(texts), np.arange(len(texts)), most, pairs=pairs, stems=stems)


def vector(dictionary, text, weighting):
    return dictionary.bags(words_of([text]), weighting).toarray()[0].tolist()


def loaded(path, **options):
    given = Options(**options)
    return load_data(dataset_at(path, given.kind), given, guess_kind=True)


def prepared(path, **options):
    dataset, raw = loaded(path, **options)
    return dataset.prepare(raw)


def test_of_mice_and_men():
    known = fitted(["Of Mice and Men", "Three Blind Mice", "Blind Man’s Bluff", "and more"])
    assert " ".join(known.terms) == "and blind bluff man's men mice more of three"
    assert vector(known, "Of Mice and Men", "presence") == [1, 0, 0, 0, 1, 1, 0, 1, 0]


def test_the_three_weightings():
    known = fitted(["a b", "a c", "a"])
    assert vector(known, "a a b z", "counts") == [2, 1, 0]
    assert vector(known, "a a b z", "presence") == [1, 1, 0]
    values = np.array([1 + np.log(2), 1 + np.log(4 / 2), 0])
    assert vector(known, "a a b z", "tf-idf") == pytest.approx(values / np.linalg.norm(values))


def test_pairs_and_prefixes_cross_neither_texts_nor_unknown_words():
    known = fitted(["not good", "lovely"], pairs=True, stems=True)
    assert known.terms == ("good", "good…", "lovely", "love…", "not", "not good")
    assert vector(known, "not very good, loved", "counts") == [1, 1, 0, 1, 1, 0]


def test_the_limit_keeps_the_commonest_however_the_counting_is_shared(monkeypatch):
    assert fitted(["b b b c", "a c", "a c"], most=2).terms == ("a", "c")
    texts = [text for text, _ in reviews()]
    whole = fitted(texts, 60, pairs=True, stems=True)
    monkeypatch.setattr(vocabularies, "_AT_ONCE", 200)
    assert fitted(texts, 60, pairs=True, stems=True) == whole


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t, DON'T 'quote'", "don't , don't ' quote '"),
        ("Cafe\u0301 CAFÉ Straße", "café café strasse"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("مَرحبا بك", "مَرحبا بك"),
        ("我喜欢iPhone。", "我 喜 欢 iphone 。"),
        ("ไม่ดี", "ไ ม่ ดี"),
        ("ok👍🏽❤️❤ 👨‍👩‍👧", "ok 👍🏽 ❤ ❤ 👨‍👩‍👧"),
        ("ＦＲＥＥ\u00a0£5\u200b", "free £ 5"),
    ],
)
def test_words_in_any_script(text, words):
    assert [word for *_, word in spans(text)] == words.split(" ")


@pytest.mark.parametrize(
    ("form", "head"),
    [
        ("{label}\t{text}", ""),
        ("{text}\t{label}", ""),
        ('{label}\t"{text}', ""),
        ('"{text}",{label}', "review,mood\n"),
    ],
)
def test_labelled_lines_either_way_round(tmp_path, form, head):
    dataset, raw = loaded(write_reviews(tmp_path / "r.txt", form, head))
    report = dataset.describe(raw)
    assert (report["kind"], report["classes"]) == ("text", {"bad": 100, "good": 100})


def test_unspaced_sentences_are_recognised(tmp_path):
    rows = [f"{'好坏'[i % 2]}\t这部电影{chr(0x4E00 + i)}非常{'好差'[i % 2]}看" for i in range(60)]
    (path := tmp_path / "zh.txt").write_text("\n".join(rows), "utf-8")
    assert "常 好" in prepared(path).encoding.dictionary.terms


@pytest.mark.parametrize(
    "name", ["Smith{0}, Mrs. Ann Mary Lee", "ford model{0} deluxe", "AB-{0}-x", "{0} High Street"]
)
def test_names_and_ids_are_not_free_text(tmp_path, name):
    rows = [f'"{name.format(i)}",{i * 7 % 50},{i % 2}' for i in range(80)]
    (path := tmp_path / "t.csv").write_text("\n".join(["name,age,class", *rows]))
    assert loaded(path)[0].kind == "table"
    assert [c.name for c in loaded(path, kind="text")[0].text_columns] == ["name"]


def test_the_dictionary_knows_training_rows_alone_and_copies_stay_together(tmp_path):
    rows = [f"{label}\t{text} own{i}" for i, (text, label) in enumerate(reviews(100))]
    (path := tmp_path / "r.txt").write_text("\n".join(rows + [row.upper() for row in rows]))
    dataset, raw = loaded(path)
    assert not any(
        "own" in term[:4] and term[3:].isdigit()
        for term in dataset.prepare(raw).encoding.dictionary.terms
    )
    data = dataset.changed(min_texts=1).prepare(raw)
    own = {term for term in data.encoding.dictionary.terms if term[3:].isdigit() and "own" in term}
    assert own == {f"own{row % 100}" for row in data.parts.training}
    assert len(data.parts.test) and len(own) == len(data.parts.training) / 2


def test_columns_sit_beside_the_words(tmp_path):
    rows = [f'{i},"{text}",{i % 7},{"xyz"[i % 3]},{y}' for i, (text, y) in enumerate(reviews())]
    (path := tmp_path / "t.csv").write_text("\n".join(["id,note,size,shop,mood", *rows]))
    data = prepared(path, scaling="none")
    assert [c.role for c in data.dataset.columns] == ["ignored", *["input"] * 3, "target"]
    row = data.encoded.examples.main[[5]].toarray()[0]
    assert row[len(data.encoding.dictionary) :].tolist() == [5, 0, 0, 1]


def test_no_words_and_unknown_words_are_unfamiliar(tmp_path):
    encoding = prepared(write_reviews(tmp_path / "r.txt")).encoding
    reasons = encoding.encode(encoding.read(["", " , ", "zzz, qqq", "zzz film"])).unfamiliar
    assert list(reasons) == [NO_WORDS, NO_WORDS, NO_KNOWN_WORDS, ""]


@pytest.mark.parametrize("content", ["a\t\nb\t\na\t\n", "a\t!!\nb\t...\na\t?!\nb\t;\n"])
def test_a_file_with_no_words_says_what_to_change(tmp_path, content):
    (path := tmp_path / "r.txt").write_text(content)
    with pytest.raises(NnsimError, match=r"words.*[Ww]rite"):
        prepared(path, kind="text")


@pytest.mark.parametrize("zipped", [False, True])
def test_one_subfolder_a_class_with_a_given_split(tmp_path, zipped):
    top = tmp_path / "mail"
    for i, (text, label) in enumerate(reviews(60)):
        (folder := top / ("test" if i < 10 else "train") / label).mkdir(parents=True, exist_ok=True)
        (folder / f"{i}.txt").write_text(f"{text}\r\ncafé au lait", ("utf-8", "utf-16")[i % 3 == 0])
    (top / "README.md").write_text("About")
    (top / "train/good/.DS_Store").write_bytes(b"\0\1")
    Image.new("L", (4, 4)).save(top / "logo.png")
    if zipped:
        with zipfile.ZipFile(tmp_path / "mail.zip", "w") as archive:
            for file in top.rglob("*"):
                archive.write(file, file.relative_to(tmp_path))
    data = prepared(tmp_path / "mail.zip" if zipped else top)
    assert data.encoding.targets[0].classes == ("bad", "good")
    assert (len(data.raw), len(data.parts.test), len(data.raw.skipped)) == (60, 10, 1)
    known = data.encoding.dictionary
    assert known.counts[known.terms.index("café")] == len(data.parts.training)


def test_pictures_with_a_note_each_stay_pictures(tmp_path):
    for label in "ab":
        (tmp_path / label).mkdir()
        Image.new("L", (4, 4)).save(tmp_path / label / "1.png")
        (tmp_path / label / "1.txt").write_text("a note")
    assert dataset_at(tmp_path).kind == "images"


def test_texts_that_share_no_word_are_refused(tmp_path):
    (path := tmp_path / "r.txt").write_text("".join(f"{'ab'[i % 2]}\tq{i}\n" for i in range(60)))
    with pytest.raises(NnsimError, match="is in 2 different training texts"):
        prepared(path, kind="text")
