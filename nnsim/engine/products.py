"""Matrix products, where nearly all of training's arithmetic is.

One kernel serves dense, convolutional and recurrent layers. It finds its left side through two
tables, so a transposed matrix or a picture's patches need no copy. Unlike BLAS, it adds in the same
order on any number of cores, and shares its threads with the rest of a step.
"""

import numpy as np

from nnsim.examples import Array, Rows
from nnsim.kernels import Call, aligned, kernel, side_by_side
from nnsim.lanes import LANES, load, multiply_strip, store, transpose_tile
from nnsim.threads import parts, team_size

ROW_BLOCK, STEP_BLOCK = 192, 160  # parts of a product that stay in the cache
LEAST_PART = 400_000  # multiply-adds that repay handing them to another core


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
    """`multiply`, into the whole of `out`. A large one is cut along its longer side."""
    width = right.shape[1]
    first, starts = np.zeros(width, out.dtype) if plus is None else plus, row_starts(out)

    def part(some: slice, columns: slice) -> list[Call]:
        result = out.ravel(), starts[some], columns.start, columns.stop
        return [multiply.bind(left.ravel(), rows[some], steps, right, first, *result)]

    count = min(team_size(), len(rows) * right.size // LEAST_PART)
    if len(rows) >= width:
        return side_by_side([part(some, slice(0, width)) for some in parts(len(rows), count, 8)])
    return side_by_side([part(slice(None), some) for some in parts(width, count, 2 * LANES)])


def product(left: Array, right: Array, out: Array, plus: Array | None = None) -> list[Call]:
    """Calls that make out = left · right + plus. Either side may be a matrix's `.T`."""
    number = out.dtype.type
    if right.flags.c_contiguous:
        rows, steps = (
            np.arange(count, dtype=np.int64) * (stride // left.itemsize)
            for count, stride in zip(left.shape, left.strides, strict=True)
        )
        return table_product(left.ravel("K"), rows, steps, right, out, plus)
    if plus is None and len(left) >= LANES and 2 * (left.size + out.size) < right.size:
        turned = aligned(out.shape[::-1], number)  # left · right = (rightᵀ · leftᵀ)ᵀ copies less
        return [*product(right.T, left.T, turned), transpose.bind(turned, out)]
    turned = aligned(right.shape, number)
    return [transpose.bind(right.T, turned), *product(left, turned, out, plus)]
