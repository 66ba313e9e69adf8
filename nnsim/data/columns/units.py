"""Numbers that are written with a unit, such as `94.1 m2`, and how units convert."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

# For each quantity: the spellings of a unit, and its size. Case counts in one letter, mW and MW.
_SIZES = {
    "length": "nm=1e-9 μm,um=1e-6 mm=.001 cm=.01 m,meter,metre=1 km,kilometer,kilometre=1000 "
    "in,inch,inches,\"=.0254 ft,foot,feet,'=.3048 yd,yard=.9144 mi,mile=1609.344",
    "area": "mm2=1e-6 cm2=1e-4 m2,sqm,qm=1 ha,hectare=1e4 km2=1e6 ft2,sqft=.09290304 "
    "acre=4046.8564224",
    "volume": "μl=1e-6 ml,cc,cm3=.001 cl=.01 dl=.1 l,L,liter,litre=1 hl=100 m3=1000",
    "mass": "μg,mcg=1e-6 mg=.001 g,gram=1 kg,kilo,kilogram=1000 t,tonne=1e6 "
    "oz,ounce=28.349523125 lb=453.59237",
    "time": "ms=.001 s,sec,second=1 min,minute=60 h,hr,hour=3600 day=86400 wk,week=604800 "
    "mo,month=2629800 yr,year=31557600",
    "speed": "m/s=3.6 km/h,kmh,kph=1 mph=1.609344 kn,knot=1.852",
    "power": "mW=.001 W,watt=1 kw=1000 MW=1e6 hp,bhp=745.69987 ps=735.49875",
    "energy": "J=1 kj=1000 kcal=4184 wh=3600 kwh=3.6e6 mwh=3.6e9",
    "pressure": "pa=1 hpa,mbar=100 kpa=1000 bar=1e5 psi=6894.757 mmhg=133.322",
    "frequency": "hz=1 khz=1e3 mhz=1e6 ghz=1e9",
    "data": "kb=1e3 mb=1e6 gb=1e9 tb=1e12",
    "voltage": "mv=.001 V,volt=1 kv=1000",
    "current": "ma=.001 A,amp=1",
    "temperature": f"°c,C=1 °f,F={5 / 9}",
}
_UNRELATED = "° rpm mah db ppm px bpm mpg kmpl dpi eur usd gbp chf jpy cad aud inr cny sek nok pln"
_FREEZING = {"°f": 32.0, "F": 32.0}
_MEASURED = re.compile(
    r"([^\w\s]{0,2} ?\d(?:[\d.,' \xa0\u202f]*\d)?(?:[eE][-+]?\d+)?)\s?"
    r'((?:sq\.? ?)?(?:[^\W\d_]|[°"/])(?:[^\W\d_]|[°/]|(?<=/)10+ ?(?=[^\W\d_]))*[23]?)\.?'
)
_PART = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([a-z]+|['\"])\.?,? ?", re.IGNORECASE)
_PARTS = re.compile(f"(?:PT)?(?:{_PART.pattern}){{2,4}}", re.IGNORECASE)
_OF_TIME = {"m": "min", "d": "day"}  # what these mean beside units of time
_CLOCK = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d))? ?([ap]m)?", re.IGNORECASE)
_HOURS = "h:mm"
_PLAINLY = str.maketrans("²³µº", "23μ°") | {ord("℃"): "°C", ord("℉"): "°F"}
_PLAINLY |= {sign: unicodedata.normalize("NFKC", chr(sign)) for sign in range(0x3380, 0x33E0)}  # ㎡
_MANY = 12  # different values; fewer of `2A`, `3A` are labels


class Unit(NamedTuple):
    quantity: str
    size: float = 1.0
    zero: float = 0.0


_KNOWN = {name: Unit(name) for name in _UNRELATED.split()} | {
    name: Unit(quantity, float(size), _FREEZING.get(name, 0.0))
    for quantity, units in _SIZES.items()
    for names, size in (unit.split("=") for unit in units.split())
    for name in names.split(",")
}


def split_unit(cell: str) -> tuple[str, str]:
    """`94.1 m²` gives 94.1 and m2. What has no unit is left whole. `08:30` is 8.5 hours."""
    if clock := _CLOCK.fullmatch(cell.strip()):
        hours, half = int(clock[1]), (clock[4] or "").lower()
        hours = hours % 12 + 12 * (half == "pm") if half else hours
        return f"{hours + int(clock[2]) / 60 + int(clock[3] or 0) / 3600:.6f}", _HOURS
    plain = cell.strip() if cell.isascii() else cell.strip().translate(_PLAINLY)
    if _PARTS.fullmatch(plain) and (total := _summed(plain.lower())):
        return total
    match = _MEASURED.fullmatch(plain)
    return (match[1], match[2]) if match else (cell, "")


def _summed(cell: str) -> tuple[str, str] | None:
    """`2h 15m` or `5 ft 11 in` in its last unit. Each unit must be smaller than the one before."""
    numbers, written = zip(*_PART.findall(cell), strict=True)
    for names in written, [_OF_TIME.get(name, name) for name in written]:
        parts = list(map(unit_of, names))
        if all(a.quantity == b.quantity and 1 < a.size / b.size < 4000 for a, b in pairwise(parts)):
            total = sum(float(n) * unit.size for n, unit in zip(numbers, parts, strict=True))
            return f"{total / parts[-1].size:.6f}", names[-1]
    return None


def commonest(uses: Counter[str]) -> str:
    """The unit to read a column in. Beside many hours or minutes, `45m` is minutes too."""
    name = next(name for name, _ in uses.most_common() if name)
    timed = sum(count for each, count in uses.items() if unit_of(each).quantity == "time")
    return _OF_TIME.get(name, name) if timed > uses[name] / 10 else name


def _known(name: str) -> Unit | None:
    key = re.sub("[. ]", "", name.lower()) if len(name) > 1 else name
    singular = key.removesuffix("s") if len(key) > 2 else key
    return _KNOWN.get(name) or _KNOWN.get(key) or _KNOWN.get(singular)


def unit_of(name: str) -> Unit:
    """An unknown one, such as `rooms`, converts only to itself, with or without a plural ending."""
    return _known(name) or Unit(name[:3].lower() + name[3:].lower().rstrip("ens"))


def conversion(source: str, wanted: str) -> tuple[float, float] | None:
    """The factor and the term that turn a number in one unit into the other, if any do."""
    b = unit_of(wanted)
    a = unit_of((_OF_TIME.get(source, source) if b.quantity == "time" else source) or wanted)
    return (a.size / b.size, b.zero - a.zero * a.size / b.size) if a[0] == b[0] else None


def are_measures(cells: Sequence[str]) -> bool:
    """Whether distinct cells, all with a unit, are amounts rather than `1st`, `2A` or `4WD`."""
    numbers, names = zip(*map(split_unit, cells), strict=True)
    if _HOURS in names:
        return len(set(names)) == 1
    joined = not any(" " in " ".join(cell.split()) for cell in cells)
    whole, kinds = all(map(str.isdigit, numbers)), set(names)
    if any(number.isdigit() and number.startswith("0") and len(number) > 1 for number in numbers):
        return False
    if joined and whole and all(len(name) == 1 for name in kinds):
        decades = kinds == {"s"} and all(number.endswith("0") for number in numbers)
        lettered = any(map(str.isupper, kinds)) and (len(kinds) > 1 or len(cells) < _MANY)
        if decades or lettered:
            return False
    if sum(_known(name) is not None for name in names) > len(names) / 2:
        return True
    # Any other word counts if all share it: 3 rooms, 140 mg/dL, 3 Zimmer, 3室.
    if len({unit_of(name) for name in kinds}) > 1:
        return False
    word = not joined or names[0].lower() == names[0].upper()  # some scripts have no spaces or case
    return not whole or "/" in names[0] or (word and (names[0].islower() or len(cells) > 2))
