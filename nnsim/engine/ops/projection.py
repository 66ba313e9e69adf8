"""The weighted sums of `dense.py`, for chosen rows of a sequence, or of words and letters.

A row is one step of one example. Tables say where each row's inputs lie and where its sums belong,
so padding costs nothing and no window is copied out. Where the inputs are ids or sparse, nearly all
are 0, and the product is the sum of a few rows of the weights, which are looked up.
"""

from math import prod

import numpy as np

from nnsim.engine.activations import Function
from nnsim.engine.layer import BindContext, Calls, Param, Tensor
from nnsim.engine.ops.arrays import clear
from nnsim.engine.ops.products import add_rows, multiply, multiplying, transpose
from nnsim.jit.kernels import Call, Spans, aligned, as_flat, kernel
from nnsim.jit.simd import LANES, load, store
from nnsim.tensors import Array, Rows, SparseIndices, TensorSpec, by_last_axis, copy_rows

MOST_UPDATED = 1000  # looked-up rows of weights that are few enough to update in every step


def connections(source: TensorSpec, inputs: int, units: int) -> Param:
    by_row = source.kind != "dense" and inputs > MOST_UPDATED
    return Param((inputs, units), decays=True, by_row=by_row)


@kernel
def _scale(rows: Rows, factor: int, out: Rows) -> None:
    for i in range(len(rows)):
        out[i] = rows[i] * factor


@kernel
def _name_columns(ids: Array, corners: Rows, symbols: int, columns: Array) -> None:
    """Each place of the window has its own `symbols` rows of weights."""
    for i in range(len(corners)):
        for k in range(columns.shape[1]):
            id = ids[corners[i] + k]
            columns[i, k] = k * symbols + id if 0 <= id < symbols else -1


@kernel
def _look_up(
    starts: Rows,
    stops: Rows,
    columns: Array,
    amounts: Array,
    weights: Array,
    bias: Array,
    places: Rows,
    sums: Array,
) -> None:
    units = len(bias)
    for i in range(len(starts)):
        for j in range(0, units, LANES):
            total = load(bias, j, units - j)
            for entry in range(starts[i], stops[i]):
                if columns[entry] >= 0:
                    row = load(weights, columns[entry] * units + j, units - j)
                    total = total + row * amounts[entry]
            store(sums, places[i] + j, units - j, total)


@kernel
def _forget_rows(bounds: Rows, used: Rows, marked: Array, d_weights: Array) -> None:
    for i in range(used[0]):
        marked[bounds[i, 0]] = 0
        d_weights[bounds[i, 0]].fill(0)
    used[0] = 0


@kernel
def _row_gradients(
    starts: Rows,
    stops: Rows,
    columns: Array,
    amounts: Array,
    deltas: Array,
    bounds: Rows,
    used: Rows,
    marked: Array,
    d_weights: Array,
) -> None:
    """Also lists the rows that get a gradient."""
    units = deltas.shape[1]
    for i in range(len(starts)):
        for entry in range(starts[i], stops[i]):
            row = columns[entry]
            if row < 0:
                continue
            if not marked[row]:
                marked[row], bounds[used[0], 0], bounds[used[0], 1] = 1, row, row + 1
                used[0] += 1
                d_weights[row].fill(0)
            for j in range(0, units, LANES):
                more = load(deltas, i * units + j, units - j) * amounts[entry]
                at = row * units + j
                store(d_weights, at, units - j, load(d_weights, at, units - j) + more)


class Projection:
    """sums[places[i]] = the inputs from row corners[i] on · weights, for each i in `rows`.

    The weights have as many rows as a window has inputs. Deltas have one row for each i.
    """

    def __init__(
        self,
        source: Tensor,
        channels: int,
        weights: Array,
        corners: Rows,
        places: Rows,
        rows: Spans,
    ) -> None:
        self._source, self._weights, self._rows = source, weights, rows
        self._inputs = np.arange(len(weights), dtype=np.int64)
        self._nothing = np.zeros(0, weights.dtype)  # as a product's start: add to what is there
        self.tables: list[Call] = []  # to be run whenever the corners, places or inputs change
        self.touched: Spans | None = None
        self._places = self._scaled(places, weights.shape[1])
        self._entries, self._amounts = source.entries, as_flat(source.data)
        if source.data.dtype.kind == "i":
            columns = np.zeros((len(corners), len(weights) // channels), np.int32)
            naming = _name_columns.bind(as_flat(source.data), corners, channels, columns)
            self.tables.append(rows.only(naming, corners, columns))
            starts = np.arange(len(corners) + 1, dtype=np.int64) * columns.shape[1]
            self._entries = SparseIndices(starts, as_flat(columns))
            self._amounts = np.ones(columns.size, weights.dtype)
        self._corners = self._scaled(corners, channels)

    def _scaled(self, table: Rows, factor: int) -> Rows:
        scaled = np.zeros(len(table), np.int64)
        self.tables.append(self._rows.only(_scale.bind(table, factor, scaled), table, scaled))
        return scaled

    def _listed(self, entries: SparseIndices) -> tuple[Rows, Rows, Array, Array]:
        return entries.starts[:-1], entries.starts[1:], entries.columns, self._amounts

    def forward(self, bias: Array | None, sums: Array, rows: Spans | None = None) -> Call:
        """For all rows, or some. With no bias, the product of numbers is added to the sums."""
        first, places = self._nothing if bias is None else bias, self._places
        if self._entries:
            listed = self._listed(self._entries)
            call = _look_up.bind(*listed, self._weights, first, places, as_flat(sums))
            return (rows or self._rows).only(call, *listed[:2], places)
        left = as_flat(self._source.data), self._corners, self._inputs
        call = multiply.bind(*left, self._weights, first, as_flat(sums), places, 0, sums.shape[-1])
        return (rows or self._rows).only(call, self._corners, places)

    def weight_gradients(self, deltas: Array, d_weights: Array, d_bias: Array | None) -> list[Call]:
        calls, rows = [], self._rows
        if d_bias is not None:
            calls.append(rows.only(add_rows.bind(deltas, d_bias), deltas))
        if not self._entries or len(d_weights) <= MOST_UPDATED:
            calls.append(clear(d_weights))
        if self._entries:
            d_weights.fill(0)
            self.touched = Spans.room_for(len(d_weights))
            self.touched.used[0] = 0
            record = *self.touched, np.zeros(len(d_weights), np.uint8), d_weights
            listed = self._listed(self._entries)
            adding = _row_gradients.bind(*listed, deltas, *record)
            return [*calls, _forget_rows.bind(*record), rows.only(adding, *listed[:2], deltas)]
        # Swapping the two tables transposes the inputs.
        left = as_flat(self._source.data), self._inputs, self._corners
        into = as_flat(d_weights), self._inputs * deltas.shape[1]
        call = multiplying(left, deltas, self._nothing, into)
        return [*calls, rows.only(call, self._corners, deltas)]

    def input_gradients(
        self, deltas: Array, adding: bool = False, rows: Spans | None = None
    ) -> list[Call]:
        """Two calls, a transpose of the weights and a product; none if no gradient is wanted."""
        if (d_inputs := self._source.gradient) is None:
            return []
        units = deltas.shape[1]
        transposed = aligned(self._weights.shape[::-1], deltas.dtype.type)
        starts = np.arange(len(deltas), dtype=np.int64) * units
        first = self._nothing if adding else np.zeros(len(self._weights), deltas.dtype)
        left = as_flat(deltas), starts, np.arange(units, dtype=np.int64)
        into = as_flat(d_inputs), self._corners
        call = multiply.bind(*left, transposed, first, *into, 0, len(self._weights))
        product = (rows or self._rows).only(call, starts, self._corners)
        return [transpose.bind(self._weights, transposed), product]


@kernel
def _list_rows(
    lengths: Rows, source_steps: int, steps: int, corners: Rows, places: Rows, bounds: Rows
) -> None:
    count = 0
    for example in range(len(lengths)):
        for step in range(lengths[example]):
            corners[count], places[count] = example * source_steps + step, example * steps + step
            count += 1
    bounds[0, 1] = count


def bind_windows(
    ctx: BindContext, source: Tensor, width: int, function: Function, slope: float
) -> Calls:
    """Neurons that see `width` steps of `source` for each step of the output, or for its only one.

    With a width over 1, the source's gradient is added to.
    """
    output, weights, batch = ctx.output, ctx.weights["weights"], len(source.data)
    steps = prod(ctx.spec.shape[:-1])
    source_steps = source.data.shape[1] if ctx.sources[0].is_sequence else 1
    lengths = np.full(batch, steps, np.int64) if output.lengths is None else output.lengths
    corners, places = np.zeros(batch * steps, np.int64), np.zeros(batch * steps, np.int64)
    rows, sums = Spans.room_for(1), ctx.buffer(*output.data.shape)
    projection = Projection(source, ctx.sources[0].shape[-1], weights, corners, places, rows)
    calls = Calls(shown={"sums": sums})
    calls.forward = [
        _list_rows.bind(lengths, source_steps, steps, corners, places, rows.bounds),
        *projection.tables,
        projection.forward(ctx.weights.get("bias", ctx.buffer(weights.shape[1])), sums),
        *ctx.real_steps([function.forward(sums, output.data, slope)], sums),
    ]
    if output.gradient is None:
        return calls

    deltas = calls.shown["deltas"] = ctx.buffer(*sums.shape)
    backward = function.backward(sums, output.data, slope, output.gradient, deltas)
    calls.backward, listed = ctx.real_steps([backward], sums, deltas), by_last_axis(deltas)
    if output.lengths is not None:
        listed = ctx.buffer(*listed.shape)
        gathering = copy_rows.bind(by_last_axis(deltas), places, listed)
        calls.backward.append(rows.only(gathering, places, listed))
    d_weights, d_bias = ctx.gradients["weights"], ctx.gradients.get("bias")
    calls.backward += projection.weight_gradients(listed, d_weights, d_bias)
    calls.backward += projection.input_gradients(listed, adding=width > 1)
    calls.touched = {"weights": projection.touched} if projection.touched else {}
    return calls
