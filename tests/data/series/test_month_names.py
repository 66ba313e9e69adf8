import pandas as pd
import pytest

import nnsim


@pytest.mark.parametrize(
    "names",
    [
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
        "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
        "ene feb mar abr may jun jul ago sep oct nov dic",
        "Jan Feb Mar Apr May June July Aug Sept Oct Nov Dec",
    ],
)
def test_a_year_beside_a_named_month_is_a_monthly_series(names):
    months = range(43)
    frame = pd.DataFrame({"Jahr": [2020 + n // 12 for n in months]})
    frame = frame.assign(Monat=(names.split() * 4)[:43], Umsatz=[n % 12 + 9.5 for n in months])
    forecast = nnsim.train(frame, target="Umsatz", epochs=1).forecast(frame, 2)
    assert list(forecast.index.strftime("%Y-%m")) == ["2023-08", "2023-09"]
