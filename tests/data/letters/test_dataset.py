import numpy as np
import pytest

from nnsim.data.kinds import kind_for
from nnsim.data.letters.dataset import LetterDataset
from nnsim.errors import NnsimError
from nnsim.project.create import Options, start
from nnsim.tensors import Batch
from tests.letter_files import dictionary

PROSE = """It was late when the boat came in, and nobody
was waiting. The harbour master, who had seen a great many boats, went back
to his tea.

"Is this all?" said the captain; he had hoped for a band
or at least a dog.
"""
MESSAGES = [f"{'well, ' * (i % 3)}see you at the {'big ' * (i % 4)}door" for i in range(40)]


def prepared(text, **settings):
    dataset = LetterDataset.holding("Letters", text).changed(**settings)
    return dataset.prepare(dataset.read())


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        (PROSE, True),
        (PROSE.replace("\n", " "), True),
        (
            "春が来た。山に来た、里に来た。\n野にも来た。花が咲く。\n鳥が鳴く、どこで鳴く、山で鳴く。\n",
            True,
        ),
        ('"cat"\t"k@t"\n"though"\t"D-o---"\n"ship"\t"S-Ip"\n', True),
        ("cat\tk@t\nthough\tD-o---\nship\tS-Ip\n", True),
        ("".join(f"{'ab'[i % 2]}\t{m}\n" for i, m in enumerate(MESSAGES)), False),
        ("".join(f"{m},{['good', 'bad'][i % 2]}\n" for i, m in enumerate(MESSAGES)), False),
        ("".join(f"__label__{i % 2} {m}\n" for i, m in enumerate(MESSAGES)), False),
        ("outlook wind play\nsunny strong no\nrainy weak yes\ncloudy weak yes\n", False),
        ("outlook;wind;play\nsunny;very strong;no\nrainy;weak;yes\n", False),
        ("cat\tdog\nhen\tfox\nant\tbee\n", False),
        ("1.5\t2.5\n10.5\t20.5\n1\t2\n", False),
        ("", False),
    ],
)
def test_what_is_taken_for_letters(tmp_path, text, letters):
    (path := tmp_path / "data.txt").write_text(text, "utf-8")
    assert (kind_for(path) is LetterDataset) == letters


def test_a_stream_is_split_in_order_and_its_alphabet_is_the_training_parts():
    data = prepared("abc " * 225 + "xyz " * 25 + "z", window=10)
    assert [rows.tolist() for _, rows in data.parts] == [
        [*range(85)],
        [*range(85, 90)],
        [*range(90, 100)],
    ]
    assert data.encoding.alphabet == " abc\ufffd"
    assert data.truths[0][0].tolist() == [2, 3, 0, 1, 2, 3, 0, 1, 2, 3]
    assert "76 of the letters" in data.remarks[0]


def test_a_long_text_holds_little_back_unless_asked(tmp_path):
    (path := tmp_path / "long.txt").write_text("To be, or not to be. " * 25_000)
    held = [start(path, Options(validation=asked))[1].parts.validation for asked in (None, 0.05)]
    assert [len(rows) * 50 for rows in held] == pytest.approx([10_000, 26_250], rel=0.01)


@pytest.mark.parametrize(
    ("text", "window", "advice"),
    [
        (" .,!\n" * 100, None, "no letters"),
        ("Too short.", None, "at least 100"),
        ("a" * 500, None, "more varied"),
        ("ab " * 50, 200, "shorter window"),
    ],
)
def test_an_unusable_text_says_what_to_change(text, window, advice):
    with pytest.raises(NnsimError, match=advice):
        prepared(text, window=window)


def test_a_window_sees_one_word_only():
    data = prepared("ab\txy\nbox\tb o ks\nbad\tno\nab\txy\nba\tyx\nb\ty\n", window=3)
    seen = np.zeros((5, 3), np.int32)
    for call in data.encoded.examples.fill(Batch(np.arange(5), {"main": seen}, None)):
        call()
    windows = ["".join(data.encoding.alphabet[i] for i in row).replace("\n", "_") for row in seen]
    assert windows == ["_ab", "ab_", "_bo", "box", "ox_"]
    assert data.encoding.targets[0].texts(data.truths[0][:6]) == ["x", "y", "b", "o", "ks", ""]
    assert '"bad"' in data.raw.skipped[0]


def test_a_word_and_its_repeats_stay_in_one_part(tmp_path):
    data = prepared(dictionary(tmp_path / "words").read_text())
    parts = {}
    for row in range(len(data.raw)):
        word = data.raw.words.words[data.raw.locate(row)[0]]
        parts.setdefault(word, set()).add(data.parts.of(row))
    assert len(parts) < len(data.raw.words) == 400
    assert {frozenset(each) for each in parts.values()} == {frozenset([n]) for n, _ in data.parts}
