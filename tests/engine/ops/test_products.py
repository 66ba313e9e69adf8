from itertools import product as combinations

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from nnsim.engine.ops.products import product
from nnsim.jit.kernels import Program

sizes = st.integers(1, 70) | st.integers(150, 400)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@given(sizes, sizes, sizes, st.booleans(), st.booleans(), st.booleans())
@example(17, 300, 333, False, True, False)
@example(203, 1301, 701, False, False, True)  # large enough to be copied, with ragged blocks
@example(3001, 170, 601, True, False, False)
def test_a_product_is_numpy_s(dtype, height, depth, width, left_turned, right_turned, plus):
    rng = np.random.default_rng(0)

    def matrix(rows, columns, turned):
        values = rng.normal(size=(rows, columns)).astype(dtype)
        return np.asfortranarray(values) if turned else values

    left, right = matrix(height, depth, left_turned), matrix(depth, width, right_turned)
    bias = matrix(1, width, False)[0] if plus else None
    guarded = np.full((height + 2, width), np.nan, dtype)
    Program(product(left, right, guarded[1:-1], bias))(2)
    np.testing.assert_allclose(guarded[1:-1], left @ right + (bias if plus else 0), atol=2e-4)
    assert np.isnan(guarded[[0, -1]]).all()


# Each gives a view of the shape (r, c) into a larger array.
VIEWS = {
    "whole": lambda a, r, c: a.reshape(-1)[5 : 5 + r * c].reshape(r, c),
    "transposed": lambda a, r, c: a.reshape(-1)[: r * c].reshape(c, r).T,
    "columns": lambda a, r, c: a[1 : r + 1, 3 : c + 3],
    "transposed columns": lambda a, r, c: a[:c, 2 : r + 2].T,
    "strided": lambda a, r, c: a[: 2 * r : 2, 1 : 2 * c + 1 : 2],
    "reversed": lambda a, r, c: a[r:0:-1, c:0:-1],
}


def check_views(shape, kinds, plus):
    (height, depth, width), rng = shape, np.random.default_rng(0)
    memory = np.zeros((4, 2 * max(shape) + 4, 2 * max(shape) + 4), np.float32)
    sizes = (height, depth), (depth, width), (height, width), (1, width)
    left, right, out, bias = (
        VIEWS[kind](own, *size)
        for kind, own, size in zip([*kinds, kinds[0]], memory, sizes, strict=True)
    )
    program = Program(product(left, right, out, bias[0] if plus else None))
    for _ in range(2):  # the numbers change after binding, and between runs
        memory.fill(np.nan)
        for view in (left, right, bias):
            view[...] = rng.normal(size=view.shape)
        program()
        np.testing.assert_allclose(out, left @ right + plus * bias, atol=2e-4)
        assert np.isfinite(memory[2]).sum() == out.size


@pytest.mark.parametrize("shape", [(1, 1, 1), (5, 1, 3), (7, 19, 33), (16, 80, 70)], ids=str)
def test_any_view_is_read_and_written_in_place(shape):
    for *kinds, plus in combinations(VIEWS, VIEWS, VIEWS, [False, True]):
        check_views(shape, kinds, plus)


@pytest.mark.parametrize("shape", [(60, 450, 451), (9, 400, 300)], ids=["copied", "cut by depth"])
@pytest.mark.parametrize("kind", VIEWS)
def test_large_views(shape, kind):
    check_views(shape, [kind] * 3, True)


def test_columns_of_one_array_do_not_overlap():
    array = np.random.default_rng(0).normal(size=(4, 10)).astype(np.float32)
    queries, keys, scores = array[:, :3], array[:, 3:6], array[:, 6:]
    Program(product(queries, keys.T, scores))()
    np.testing.assert_allclose(scores, queries @ keys.T, atol=1e-5)


@pytest.mark.parametrize(
    "shapes",
    [
        [(2, 3), (4, 5), (2, 5)],
        [(2, 3), (3, 5), (5, 2)],
        [(2, 3), (3, 5), (10,)],
        [(3,), (3, 5), (1, 5)],
        [(2, 3), (3, 5, 1), (2, 5, 1)],
        [(2, 0), (0, 5), (2, 5)],
        [(2, 3), (3, 5), (2, 5), (4,)],
        [(2, 3), (3, 5), (2, 5), (2, 5)],
    ],
    ids=str,
)
def test_shapes_must_fit(shapes):
    with pytest.raises(ValueError, match="shapes"):
        product(*map(np.zeros, shapes))


@pytest.mark.parametrize("types", ["fddd", "dfdd", "ddfd", "dddf", "iiii"])
def test_number_types_must_agree(types):
    with pytest.raises(TypeError, match="float32"):
        product(*map(np.zeros, [(2, 2), (2, 2), (2, 2), 2], types))


def test_the_output_is_writeable_and_apart_from_the_inputs():
    a, b, c = np.zeros((3, 4, 4))
    for arrays in (a, b, a), (a, b, b.T), (a, b, c, c[1]), (a, b, np.broadcast_to(c[0], (4, 4))):
        with pytest.raises(ValueError, match="overlap"):
            product(*arrays)
