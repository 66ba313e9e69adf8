"""A series' encoding: whole columns in, and for each row a prediction from the rows before it."""

import numpy as np

from nnsim.data.series.channels import Channel
from nnsim.data.series.encoding import SeriesEncoding
from nnsim.data.targets import NumberTarget
from nnsim.project.export.onnx.builder import BATCH, END, PREDICTION, Builder, Tensor
from nnsim.project.export.onnx.cells import fits_float32, number_input
from nnsim.project.export.onnx.series_calendar import step_after
from nnsim.project.export.onnx.series_windows import NAN, Windows, is_known
from nnsim.project.export.onnx.targets import outputs_of
from nnsim.project.model import Model


def series(b: Builder, encoding: SeriesEncoding, model: Model) -> None:
    """One series a call. See `SeriesEncoding.encode`."""
    (first, *others), target = encoding.channels, encoding.targets[0]
    assert isinstance(target, NumberTarget)
    narrow = fits_float32(abs(target.offset) + target.scale, target.scale)
    columns = [_input(b, encoding, first, narrow)]
    columns += [_input(b, encoding, each, _fits_float32(each)) for each in others]
    days = _days(b, encoding) if encoding.cycles else None
    windows = Windows(b, encoding, columns, days)
    values = windows.values(outputs_of(b, model, windows.inputs))  # (rows + 1, ahead)
    ready = b("GreaterOrEqual", windows.earlier, encoding.needs)
    ready = b("And", ready, is_known(b, days)) if days else ready
    type = np.float32 if narrow else np.float64
    values = b.cast(b("Where", b.column(ready), values, NAN), type)

    end = b("Size", columns[0])
    rows = b("Range", 0, end, 1)
    if not encoding.stepwise:  # the rows after the target's last value are the plan
        ends = b("Where", is_known(b, columns[0]), b("Add", rows, 1), 0)
        end = b("ReduceMax", ends, keepdims=0)
    leads = b("Min", b("Max", b("Sub", rows, end), 0), encoding.ahead - 1)
    each = b("GatherND", values, b.join([b.column(b("Sub", rows, leads)), b.column(leads)]))
    holds = f"Each row's {first.name}, from the rows before. NaN for the first {encoding.needs:,}."
    b.output(PREDICTION, each, type, (BATCH,), holds)
    last = "the last row" if encoding.stepwise else "its last value"
    holds = f"The {first.name} of the steps after {last}."
    b.output("next", b("Gather", values, end), type, (encoding.ahead,), holds)
    _say_what_stays_outside(b, encoding)


def _fits_float32(channel: Channel) -> bool:
    """Rounding moves a logarithm as little as it moves 1."""
    size = abs(channel.offset) + channel.scale if channel.shift is None else 1
    return fits_float32(size, channel.scale)


def _input(b: Builder, encoding: SeriesEncoding, channel: Channel, narrow: bool) -> Tensor:
    name, columns = channel.name, encoding.columns
    if columns.holidays and channel is encoding.channels[-1]:
        return number_input(b, name, "How many public holidays the step has", (), True)
    if name not in columns.names:
        return number_input(b, name, "1 where the column has this category and else 0", (), True)
    what = "Each step's value" + " (1 for yes and 0 for no)" * channel.planned
    return number_input(b, name, what, columns.missing, narrow, column=name)


def _days(b: Builder, encoding: SeriesEncoding) -> Tensor:
    """(rows + 1,): with the step after the last row."""
    name, narrow = str(encoding.columns.time), "hour" not in encoding.cycles
    what = "Days since 1970-01-01" + ", with the time of day as a fraction" * (not narrow)
    days = number_input(b, name, what, (), narrow, column=name)
    return b.join([days, step_after(b, encoding.calendar, b.cut(days, -1, END))])


def _say_what_stays_outside(b: Builder, encoding: SeriesEncoding) -> None:
    columns, calendar = encoding.columns, encoding.calendar
    if columns.keys:
        keys = " and ".join(f'"{key}"' for key in columns.keys)
        b.outside.append(f"Run it once for each series: the rows that share their {keys}.")
    if columns.group_by and columns.group is not None:
        b.outside.append(f'Keep the rows whose "{columns.group_by}" is "{columns.group}".')
    elif columns.group_by and not columns.keys:
        b.outside.append(f'Add up the rows of each time, over every "{columns.group_by}".')
    if columns.time is not None:
        filling = f'0 as the "{columns.target}"' if columns.absent == "zero" else "a missing value"
        gaps = f", and {filling} for each that is absent" * calendar.regular
        merge = "Add up" if columns.repeats == "sum" else "Average"
        repeats = ", but keep both hours of a clock change" * columns.clock_changes
        b.outside.append(
            f'Put the rows in the order of "{columns.time}", with one for each '
            f"{calendar.step_name}{gaps}. {merge} rows of the same time{repeats}."
        )
        b.settings["calendar"] = calendar.model_dump(exclude={"day", "slots"})
    if calendar.slots:
        b.outside.append("Skip the hours that are closed.")
        b.settings["open_seconds_since_monday"] = list(calendar.slots)
    if encoding.cycles:
        b.outside.append(f'Turn the dates in "{columns.time}" into days since 1970-01-01.')
    if encoding.planned:
        b.outside.append(
            f"To forecast, add a row for each of the next {encoding.ahead:,} steps, with a missing "
            f'"{columns.target}" and with what is known ahead.'
        )
