from nnsim.data.tables.columns import ColumnSettings
from nnsim.data.tables.features import TagsFeature
from nnsim.gui.datasets.read_as import ReadAs
from nnsim.gui.datasets.tables.input_fields import field_for
from tests.gui.datasets.tables.test_panel import pick

ROWS = [
    (
        f"{i * 7 % 50} m2",
        ("AA", "Aa", "aa")[i % 3],
        f"P{i % 9}",
        "ABC"[i % 3] if i % 5 else "NA",
        i % 7 + 0.5,
    )
    for i in range(90)
]


def test_guesses_are_shown_and_changed_in_one_click(tab):
    tab.open_rows("area,gene,patient,grade,cost", ROWS)
    assert 'Left out "patient". It identifies people' in tab.notices
    pick(tab, 0)
    assert "0 to 49 m2" in tab.panel.inspector.words.text()
    pick(tab, 1)
    assert "3 categories" in tab.panel.inspector.words.text()
    tab.panel.inspector.form.fields["match_case"].click()
    tab.settle()
    assert "1 category" in tab.panel.inspector.words.text()
    tab.click("NA is a value")
    assert tab.dataset.column("grade").keep_na and "NA in" not in tab.notices


def test_read_as_keeps_the_chosen_target(tab):
    rows = [(i % 7 + 0.5, f"we saw the word w{i} here today", i % 2) for i in range(60)]
    tab.open_rows("size,text,label", rows)
    tab.choose(tab.panel.target.choice, "size")
    box = ReadAs(tab.document)
    tab.qtbot.addWidget(box)
    for kind in ("Text", "Table"):
        tab.choose(box.kinds, kind)
        assert tab.dataset.title == kind
        assert [column.name for column in tab.dataset.with_role("target")] == ["size"]


def test_tags_are_typed_or_ticked(qtbot):
    column = ColumnSettings(name="extras", type="tags", separator="|")
    field = field_for(TagsFeature(column=column, labels=("gym", "pool"), typical="gym"))
    qtbot.addWidget(field)
    entered = []
    field.edited.connect(entered.append)
    qtbot.keyClicks(field.edit, "Pool")
    gym, pool = field.menu.actions()
    assert pool.isChecked() and not gym.isChecked()
    gym.trigger()
    pool.trigger()
    assert entered[-2:] == ["Pool|gym", "gym"]
