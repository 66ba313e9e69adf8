import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from nnsim.engine.products import product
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
