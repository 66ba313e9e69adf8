"""Matrix products, where nearly all of training's arithmetic is.

One kernel serves dense, convolutional and recurrent layers. It finds its left side through two
tables, so a transposed matrix or a picture's patches need no copy. Unlike BLAS, it adds in the same
order on any number of cores, and shares its threads with the rest of a step.
"""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from nnsim.engine.ops.arrays import add_to
from nnsim.jit.kernels import Call, aligned, as_flat, formula, kernel, side_by_side
from nnsim.jit.simd import LANES, load, multiply_strip, store, transpose_tile
from nnsim.jit.threads import parts, stretches, team_size
from nnsim.tensors import Array, Rows

ROW_BLOCK, STEP_BLOCK = 192, 160  # parts of a product that stay in the cache
LEAST_PART = 400_000  # multiply-adds that repay handing them to another core
COPIED_ROWS, COPIED_COLUMNS = 96, 17 * LANES  # an odd number of lines spreads over the cache
LEAST_COPIED = 200_000  # numbers in a matrix that is worth copying block by block
LEAST_SHARING = 48  # rows, and columns, that make use of each copy


@kernel
def multiply(
    left: Array,
    rows: Rows,
    steps: Rows,
    right: Array,
    first: Array,
    out: Array,
    starts: Rows,
    start: int,
    stop: int,
) -> None:
    """For the columns j from `start` to `stop`:

        out[starts[i] + j] = first[j] + Σ over k of left[rows[i] + steps[k]] × right[k, j]

    If `first` is empty, the sums are added to what `out` holds.
    """
    for i in range(0, len(rows), ROW_BLOCK):
        some, into = rows[i : i + ROW_BLOCK], starts[i : i + ROW_BLOCK]
        for k in range(0, len(steps), STEP_BLOCK):
            part, factors = steps[k : k + STEP_BLOCK], right[k : k + STEP_BLOCK]
            base, j = first[: 0 if k else len(first)], start
            while j < stop:
                j += multiply_strip(left, some, part, factors, base, out, into, j, stop)


@formula
def _copy_line(source: Array, start: int, count: int, copy: Array, place: int) -> None:
    for j in range(0, count, LANES):
        store(copy, place + j, LANES, load(source, start + j, count - j))


@formula
def _are_neighbours(rows: Rows) -> bool:
    gaps = 0
    for i in range(1, len(rows)):
        gaps += rows[i] != rows[i - 1] + 1
    return gaps == 0


@kernel
def _multiply_copies(
    left: Array,
    rows: Rows,
    steps: Rows,
    right: Array,
    first: Array,
    out: Array,
    starts: Rows,
    start: int,
    stop: int,
    right_copy: Array,
    left_copy: Array,
    copy_rows: Rows,
    copy_steps: Rows,
) -> None:
    """`multiply`, from copies of each block: lines that lie far apart evict one another."""
    for k in range(0, len(steps), STEP_BLOCK):
        part = steps[k : k + STEP_BLOCK]
        for j in range(start, stop, COPIED_COLUMNS):
            base, count = first[j : 0 if k else len(first)], min(COPIED_COLUMNS, stop - j)
            for s in range(len(part)):
                line = (k + s) * right.shape[1]
                _copy_line(right, line + j, count, right_copy, s * COPIED_COLUMNS)
            for i in range(0, len(rows), COPIED_ROWS):
                source, some, at = left, rows[i : i + COPIED_ROWS], part
                if _are_neighbours(some):  # as in a transposed matrix
                    for s in range(len(part)):
                        _copy_line(left, some[0] + part[s], len(some), left_copy, copy_steps[s])
                    source, some, at = left_copy, copy_rows[: len(some)], copy_steps[: len(part)]
                sums, into, c = out[j:], starts[i : i + COPIED_ROWS], 0
                while c < count:
                    c += multiply_strip(source, some, at, right_copy, base, sums, into, c, count)


def multiplying(
    left: tuple[Array, Rows, Rows],
    right: Array,
    first: Array,
    into: tuple[Array, Rows],
    columns: slice = slice(None),
) -> Call:
    """`multiply` for all the rows of `left`, in the way that is quickest for its size."""
    height, width, number = len(left[1]), right.shape[1], right.dtype.type
    start, stop, _ = columns.indices(width)
    if max(right.size, height * width) < LEAST_COPIED or min(height, width) < LEAST_SHARING:
        return multiply.bind(*left, right, first, *into, start, stop)
    of_right, of_left = (aligned((STEP_BLOCK, n), number) for n in (COPIED_COLUMNS, COPIED_ROWS))
    copy = as_flat(of_left), np.arange(COPIED_ROWS, dtype=np.int64), row_starts(of_left)
    return _multiply_copies.bind(*left, right, first, *into, start, stop, of_right, *copy)


@kernel
def transpose(matrix: Array, out: Array) -> None:
    for row in range(0, len(matrix), LANES):
        for column in range(0, len(out), LANES):
            transpose_tile(matrix, row, column, out)


@kernel
def add_rows(matrix: Array, total: Array) -> None:
    """`total` becomes the sum of the rows."""
    width = len(total)
    for j in range(0, width, LANES):
        sums = load(total, 0, 0)
        for start in range(j, matrix.size, width):
            sums = sums + load(matrix, start, width - j)
        store(total, j, width - j, sums)


def row_starts(matrix: Array) -> Rows:
    return np.arange(0, matrix.size, matrix.shape[-1], dtype=np.int64)


def table_product(
    left: Array, rows: Rows, steps: Rows, right: Array, out: Array, plus: Array | None = None
) -> list[Call]:
    """`multiply`, into the whole of `out`. A large one is cut up for several cores."""
    width, every = right.shape[1], slice(None)
    zeros, starts = np.zeros(width, out.dtype), row_starts(out)

    def part(some: slice, deep: slice, columns: slice, into: Array) -> list[Call]:
        first = plus if plus is not None and into is out else zeros
        tables = as_flat(left), rows[some], steps[deep]
        return [multiplying(tables, right[deep], first, (as_flat(into), starts[some]), columns)]

    count = len(rows) * right.size // LEAST_PART
    # A core that takes whole rows of `right` meets the weights that it has itself updated. This
    # cut changes the rounding, so it follows from the shapes alone.
    if len(depths := stretches(len(steps), min(count, len(steps) // (4 * len(rows))))) > 1:
        sums = [out, *(aligned(out.shape, out.dtype.type) for _ in depths[1:])]
        jobs = [part(every, deep, every, into) for deep, into in zip(depths, sums, strict=True)]
        return [*side_by_side(jobs), *add_to(out, sums[1:])]
    count = min(count, team_size())
    if len(rows) >= width:
        return side_by_side([part(some, every, every, out) for some in parts(len(rows), count, 8)])
    return side_by_side([part(every, every, some, out) for some in parts(width, count, 2 * LANES)])


def product(left: Array, right: Array, out: Array, plus: Array | None = None) -> list[Call]:
    """Calls that make out = left · right + plus, where `plus` is one row.

    Each may be any view, such as a `.T` or some columns. `left` is read in place, and the others
    go through a buffer on every run unless they are C-ordered.
    """
    _check(left, right, out, plus)
    number = out.dtype.type
    if not out.flags.c_contiguous:
        buffer = aligned(out.shape, number)
        return [*product(left, right, buffer, plus), _copy(buffer, out)]
    if plus is not None and not plus.flags.c_contiguous:
        buffer = aligned(plus.shape, number)
        return [_copy(plus[None], buffer[None]), *product(left, right, out, buffer)]
    if right.flags.c_contiguous:
        return table_product(*_offset_tables(left), right, out, plus)
    if plus is None and len(left) >= LANES and 2 * (left.size + out.size) < right.size:
        turned = aligned(out.shape[::-1], number)  # left · right = (rightᵀ · leftᵀ)ᵀ copies less
        return [*product(right.T, left.T, turned), _copy(turned.T, out)]
    buffer = aligned(right.shape, number)
    return [_copy(right, buffer), *product(left, buffer, out, plus)]


def _check(left: Array, right: Array, out: Array, plus: Array | None) -> None:
    """Kernels check no bounds, so a mistake here would read or write other memory."""
    inputs = [left, right] if plus is None else [left, right, plus]
    shapes = [array.shape for array in inputs]
    needed = [out.shape[:1] + left.shape[-1:], left.shape[-1:] + out.shape[1:], out.shape[1:]]
    if out.ndim != 2 or left.ndim != 2 or shapes != needed[: len(shapes)] or 0 in sum(shapes, ()):
        raise ValueError(f"A product of the shapes {shapes} cannot have the shape {out.shape}.")
    for array in (*inputs, out):
        if array.dtype != out.dtype or out.dtype.char not in "fd" or not array.flags.aligned:
            raise TypeError("A product takes aligned arrays, all of float32 or all of float64.")
    if not out.flags.writeable or any(np.shares_memory(out, array) for array in inputs):
        raise ValueError("The output of a product must be writeable, and overlap no input.")


def _offset_tables(matrix: Array) -> tuple[Array, Rows, Rows]:
    """Any view as (memory, rows, columns), where matrix[i, j] is memory[rows[i] + columns[j]]."""
    rows, columns = (
        np.arange(count, dtype=np.int64) * (stride // matrix.itemsize)
        for count, stride in zip(matrix.shape, matrix.strides, strict=True)
    )
    lowest = matrix[rows.argmin() :, columns.argmin() :]  # a reversed axis starts at its end
    rows, columns = rows - rows.min(), columns - columns.min()
    return as_strided(lowest, (rows.max() + columns.max() + 1,), (matrix.itemsize,)), rows, columns


@kernel
def _copy_by_tables(
    source: Array, rows: Rows, columns: Rows, out: Array, out_rows: Rows, out_columns: Rows
) -> None:
    for i in range(len(rows)):
        for j in range(len(columns)):
            out[out_rows[i] + out_columns[j]] = source[rows[i] + columns[j]]


def _copy(source: Array, out: Array) -> Call:
    if source.flags.f_contiguous and out.flags.c_contiguous:
        return transpose.bind(source.T, out)
    return _copy_by_tables.bind(*_offset_tables(source), *_offset_tables(out))
