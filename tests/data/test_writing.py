import io

import numpy as np

from nnsim.data.readers import table_from_cells, table_from_text
from nnsim.data.writing import write_csv


def written(table, extra=None, **options):
    file = io.StringIO()
    write_csv(table, extra or {}, file, **options)
    return file.getvalue().splitlines()


def test_cells_stay_as_they_were():
    table = table_from_text("code;price\n00123;1,50\n00456;NA")
    assert written(table, {"prediction": ["a", "b"]}) == [
        "code,price,prediction",
        '00123,"1,50",a',
        "00456,NA,b",
    ]


def test_chosen_rows_and_a_colliding_name():
    table = table_from_text("x,prediction\n1,a\n2,b\n3,c")
    lines = written(table, {"prediction": ["z", "y"]}, rows=np.array([2, 0]))
    assert lines == ["x,prediction (2),prediction", "3,c,z", "1,a,y"]


def test_formulas_are_harmless_and_numbers_stay():
    cells = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "-1+2", "-3.5", "+2", "-1e3", "-"]
    table = table_from_cells(["=name"], [[cell] for cell in cells])
    safe = ["'" + cell for cell in cells[:6]] + cells[6:]
    assert written(table, {"@": cells}) == ["'=name,'@", *(f"{cell},{cell}" for cell in safe)]


def test_clean_is_the_table_as_understood():
    text = "day;share;ok\n25.03.2004;12%;Yes\n26.03.2004 06:30;1 234,5;yes \n;?;Yes\n?;2;NA"
    assert written(table_from_text(text), clean=True) == [
        "day,share,ok",
        "2004-03-25,0.12,Yes",
        "2004-03-26 06:30:00,1234.5,Yes",
        ",,Yes",
        ",2,",
    ]


def test_clean_leaves_a_column_with_a_problem_as_it_was():
    assert written(table_from_text("x\n1.0\n2\nlots\n4"), clean=True)[1:4] == ["1.0", "2", "lots"]
