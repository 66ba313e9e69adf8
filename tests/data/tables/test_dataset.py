import numpy as np
import pytest

from nnsim.data.tables import typed_table
from nnsim.data.tables.dataset import TableDataset
from nnsim.data.tables.summary import encoded_row, summarise
from nnsim.errors import NnsimError
from nnsim.tensors import MAIN_INPUT, Batch

HEADER = "age,job,hours,income"
ROWS = [
    (20 + i * 7 % 41, ("cook", "nurse", "pilot")[i % 3], 10 + i * 0.25, ("<=50K", ">50K")[i % 2])
    for i in range(400)
]


@pytest.fixture
def write(tmp_path):
    def write(header, rows):
        lines = [header] * bool(header) + [",".join(map(str, row)) for row in rows]
        (tmp_path / "people.csv").write_text("\n".join(lines))
        return tmp_path / "people.csv"

    return write


def prepare(path):
    dataset = TableDataset(name="people", path=path)
    table = dataset.read()
    return dataset.guessed(table).prepare(table)


@pytest.fixture
def prepared(write):
    return prepare(write(HEADER, ROWS))


def inputs(examples):
    out = np.empty((len(examples), *examples.specs.inputs[MAIN_INPUT].shape), np.float32)
    for call in examples.fill(Batch(np.arange(len(examples)), {MAIN_INPUT: out}, None)):
        call()
    return out.tolist()


def test_the_encoding_is_fitted_on_the_training_rows_alone(prepared):
    hours = np.array([row[2] for row in ROWS])
    feature = prepared.encoding.features[2]
    assert feature.offset == pytest.approx(hours[prepared.parts.training].mean())
    assert feature.offset != pytest.approx(hours.mean())


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("hours,age,job", [(h, a, j) for a, j, h, _ in ROWS[:5]]),
        (f"id,{HEADER}", [(7, *row) for row in ROWS[:5]]),
        (HEADER.upper(), ROWS[:5]),
        (HEADER, ROWS[:1]),
        ("", ROWS[:5]),
        ("", [row[:3] for row in ROWS[:5]]),
        ("", [ROWS[0][:3]]),
    ],
    ids=["reordered", "extra", "case", "one row", "no header", "no target", "one bare row"],
)
def test_new_rows_are_encoded_as_in_training(prepared, write, header, rows):
    encoded = prepared.encoding.encode(prepared.encoding.read(write(header, rows)))
    assert inputs(encoded.examples) == inputs(prepared.encoded.examples)[: len(rows)]
    assert not any(encoded.unfamiliar)


@pytest.mark.parametrize("width", [3, 4])
def test_a_model_from_a_file_with_no_header_matches_by_position(write, width):
    prepared = prepare(write("", ROWS))
    table = prepared.encoding.read(write("", [row[:width] for row in ROWS[:5]]))
    assert inputs(prepared.encoding.encode(table).examples) == inputs(prepared.encoded.examples)[:5]


def test_a_missing_column_is_named(prepared):
    with pytest.raises(NnsimError, match='"hours"'):
        prepared.encoding.encode(prepared.encoding.read({"age": 30, "job": "cook"}))


def test_an_unseen_category_is_unfamiliar(prepared):
    table = prepared.encoding.read({"age": 30, "job": ["cook", "poet"], "hours": 40})
    known, unseen = prepared.encoding.encode(table).unfamiliar
    assert not known
    assert "job" in unseen


def test_classes_match_in_other_spellings(prepared):
    encoding = prepared.encoding
    assert encoding.truths(encoding.read({"income": [">50K.", "<=50k "]}))[0].tolist() == [1, 0]
    with pytest.raises(NnsimError, match="plenty"):
        encoding.truths(encoding.read({"income": "plenty"}))


def test_rows_with_equal_inputs_share_a_part(write):
    parts = prepare(write(HEADER, ROWS + ROWS)).parts
    assert [parts.of(row) for row in range(400)] == [parts.of(row) for row in range(400, 800)]


def test_rows_with_no_target_are_counted_and_left_out(write):
    prepared = prepare(write(HEADER, [*ROWS[:50], (30, "cook", 5, ""), *ROWS[50:]]))
    assert prepared.parts.of(50) is None
    assert "1 row has no target" in prepared.remarks[0]
    assert encoded_row(prepared, 50)[-1].numbers == ()


def test_a_target_with_one_value_is_refused():
    with pytest.raises(NnsimError, match="only one value"):
        dataset = typed_table.typed_dataset("a,y\n1,same\n2,same")
        dataset.prepare(dataset.read())


def test_a_row_is_shown_with_the_numbers_that_training_uses(prepared):
    cells = encoded_row(prepared, 1)
    names = [holds for _, holds in prepared.encoding.input_names]
    shown = dict(number for cell in cells[:-1] for number in cell.numbers)
    assert shown == dict(zip(names, inputs(prepared.encoded.examples)[1], strict=True))
    assert [value for _, value in cells[1].numbers] == [0, 1, 0]
    wanted = prepared.encoded.examples.targets[1, 0]
    assert (cells[-1].raw, cells[-1].numbers) == (">50K", (("income is >50K", wanted),))
    assert wanted > 0.5


def test_summaries_count_values_and_missing_cells():
    dataset = typed_table.typed_dataset("a,b,y\n1,x,1.5\n3,x,2\n3,z,3\n?,,4")
    a, b, _ = map(summarise, dataset.columns, dataset.read().columns)
    assert (a.bars, a.missing, a.span) == ((1, 0, 2), 1, "1 to 3")
    assert (b.bars, b.missing, b.span) == ((2, 1), 1, "2 categories")


def test_a_new_typed_table_has_two_inputs_and_a_target():
    roles = [(column.name, column.role) for column in typed_table.typed_dataset(None).columns]
    assert roles == [("x1", "input"), ("x2", "input"), ("y", "target")]


def test_pasted_decimal_commas_keep_their_meaning():
    dataset = typed_table.typed_dataset("a;y\n1,250;2,5\n2,125;3,5")
    assert dataset.read().column("a").numbers().tolist() == [1.25, 2.125]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("1\t2\t3\r\n4\t\t6\r\n", (("1", "2", "3"), ("4", "", "6"))),
        ("1,2,3\n4,5,6", (("1", "2", "3"), ("4", "5", "6"))),
        ("x1\tx2\ty\n1\t2\t3", (("1", "2", "3"),)),
        ("New York", (("New York", "", ""),)),
    ],
)
def test_pasting(text, rows):
    assert typed_table.with_pasted(typed_table.typed_dataset(None), 0, 0, text).typed.rows == rows


def test_a_typed_table_has_a_limit(monkeypatch):
    monkeypatch.setattr(typed_table, "MAX_TYPED_CELLS", 3)
    with pytest.raises(NnsimError, match="as a file"):
        typed_table.typed_dataset("a,y\n1,2\n3,4")


def test_the_first_axis_of_a_grid_is_not_taken_for_a_class(write):
    rows = [(a, b, (a + b) / 2) for a in range(11) for b in range(11)]
    (target,) = prepare(write("a,b,average", rows)).encoding.targets
    assert target.name == "average"


def test_a_label_with_one_value_is_not_passed_over_for_another_column(write):
    with pytest.raises(NnsimError, match="only one value"):
        prepare(write("a,b,label", [(i % 7, i % 11, "yes") for i in range(60)]))
