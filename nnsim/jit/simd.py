"""Arithmetic on 16 neighbouring numbers at once, for use inside a `@kernel`.

The compiler vectorises long loops by itself, but not a loop over one pixel's few channels. These
operations say it outright. They run on any processor; `simd_intrinsics.py` generates their code.

    load(array, start, count)            the lanes array[start:start + 16], 0 from `count` on
    store(array, start, count, lanes)    writes the first `count` lanes
    add_scaled(a, b, factor)             a + b × factor
    larger(a, b)                         the larger of each pair
    where_equal(a, b, values)            values where a equals b, and 0 elsewhere
    largest(a), summed(a)                one number from all 16
    filled(a, count, number)             a, with the number in every lane from `count` on
    power_of_two(a)                      2 to the power of whole numbers from -126 to 127
    whole(a)                             each rounded to the nearest whole number
    multiply_strip(...)                  the inner loop of `nnsim.engine.ops.products.multiply`
    transpose_tile(matrix, i, j, out)    writes the 16 × 16 numbers from [i, j] on to out[j, i]

Lanes also take + - * / min and max, with other lanes or with a number, so a `@formula` without
branches works on them as it stands.
"""

from typing import Any

from nnsim.jit import LANES as LANES


class _Intrinsic:
    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *args: Any) -> Any:
        raise TypeError(f"{self._name} works only inside a kernel")

    @property
    def _numba_type_(self) -> object:
        """Numba asks for this when it meets the operation in a kernel."""
        from nnsim.jit import simd_intrinsics

        return simd_intrinsics.type_of(self._name)


load = _Intrinsic("load")
store = _Intrinsic("store")
add_scaled = _Intrinsic("add_scaled")
larger = _Intrinsic("larger")
where_equal = _Intrinsic("where_equal")
multiply_strip = _Intrinsic("multiply_strip")
transpose_tile = _Intrinsic("transpose_tile")
largest = _Intrinsic("largest")
summed = _Intrinsic("summed")
filled = _Intrinsic("filled")
power_of_two = _Intrinsic("power_of_two")
whole = _Intrinsic("whole")
