"""The operations of `simd.py` as Numba intrinsics, whose vector code LLVM fits to the processor.

Each function gets the types of its arguments and returns a signature and a code generator.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numba.extending
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target

from nnsim.jit import LANES

_INDEX, _INT = ir.IntType(64), ir.IntType(32)
_INDICES = ir.VectorType(_INT, LANES)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, number: Any) -> None:
        self.number = number
        super().__init__(f"vector({number})")


def _data_model(manager: Any, lanes: _Vector) -> Any:
    vector = ir.VectorType(manager.lookup(lanes.number).get_value_type(), LANES)
    return numba.extending.models.PrimitiveModel(manager, lanes, vector)


numba.extending.register_model(_Vector)(_data_model)


@cache
def type_of(name: str) -> object:
    operation = numba.extending.intrinsic(globals()[f"_{name}"])
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(operation)


class _Simd:
    """Writes vector instructions for one number type."""

    def __init__(self, context: Any, builder: Any, number: Any, lanes: int = LANES) -> None:
        self.context, self.builder, self.lanes = context, builder, lanes
        self._indices = ir.VectorType(_INT, lanes)
        self.vector = ir.VectorType(context.get_value_type(number), lanes)
        self.zeros = ir.Constant(self.vector, None)
        self._suffix = f"v{lanes}f{number.bitwidth}"

    def array(self, kind: Any, value: Any) -> Any:
        return self.context.make_array(kind)(self.context, self.builder, value)

    def _call(self, name: str, result: Any, *values: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, values)

    def broadcast(self, number: Any) -> Any:
        empty = ir.Constant(ir.VectorType(number.type, self.lanes), None)
        first = self.builder.insert_element(empty, number, _INT(0))
        everywhere = ir.Constant(self._indices, None)
        return self.builder.shuffle_vector(first, empty, everywhere)

    def mask(self, count: Any) -> Any:
        places = ir.Constant(self._indices, list(range(self.lanes)))
        return self.builder.icmp_signed(
            "<", places, self.broadcast(self.builder.trunc(count, _INT))
        )

    def load(self, data: Any, start: Any, mask: Any = None) -> Any:
        at = self.builder.bitcast(self.builder.gep(data, [start]), self.vector.as_pointer())
        if mask is None:
            return self.builder.load(at, align=4)
        name = f"llvm.masked.load.{self._suffix}.p0"
        return self._call(name, self.vector, at, _INT(4), mask, self.zeros)

    def store(self, lanes: Any, data: Any, start: Any, mask: Any = None) -> None:
        at = self.builder.bitcast(self.builder.gep(data, [start]), self.vector.as_pointer())
        if mask is None:
            self.builder.store(lanes, at, align=4)
        else:
            name = f"llvm.masked.store.{self._suffix}.p0"
            self._call(name, ir.VoidType(), lanes, at, _INT(4), mask)

    def add_product(self, total: Any, a: Any, b: Any) -> Any:
        return self._call(f"llvm.fmuladd.{self._suffix}", self.vector, a, b, total)

    def rounded(self, lanes: Any) -> Any:
        return self._call(f"llvm.rint.{self._suffix}", self.vector, lanes)

    def whole_or_masked(self, count: Any, write: Callable[[Any], object]) -> None:
        """Masks are slow on some processors, so whole vectors go without."""
        whole = self.builder.icmp_signed(">=", count, _INDEX(self.lanes))
        with self.builder.if_else(whole, likely=True) as (plain, masked):
            with plain:
                write(None)
            with masked:
                write(self.mask(count))


def _load(typing: Any, array: Any, start: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        code = _Simd(context, builder, array.dtype)
        data, slot = code.array(array, values[0]).data, cgutils.alloca_once(builder, code.vector)
        code.whole_or_masked(
            values[2], lambda mask: builder.store(code.load(data, values[1], mask), slot)
        )
        return builder.load(slot)

    return _Vector(array.dtype)(array, types.int64, types.int64), generate


def _store(typing: Any, array: Any, start: Any, count: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        code = _Simd(context, builder, array.dtype)
        data = code.array(array, values[0]).data
        code.whole_or_masked(values[2], lambda mask: code.store(values[3], data, values[1], mask))

    return types.void(array, types.int64, types.int64, lanes), generate


def _add_scaled(typing: Any, a: Any, b: Any, factor: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        code = _Simd(context, builder, a.number)
        return code.add_product(values[0], values[1], code.broadcast(values[2]))

    return a(a, b, a.number), generate


def _larger(typing: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values), *values)

    return a(a, b), generate


def _where_equal(typing: Any, a: Any, b: Any, chosen: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        equal = builder.fcmp_ordered("==", values[0], values[1])
        return builder.select(equal, values[2], ir.Constant(values[2].type, None))

    return a(a, b, chosen), generate


def _overload(function: Callable[..., Any], write: Callable[[Any, Any, Any], Any]) -> None:
    """Make a function of two numbers work on lanes, or on lanes and a number."""

    def typed(typing: Any, a: Any, b: Any) -> Any:
        lanes = a if isinstance(a, _Vector) else b

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            code = _Simd(context, builder, lanes.number)
            pair = [
                value
                if kind == lanes
                else code.broadcast(context.cast(builder, value, kind, lanes.number))
                for kind, value in zip(signature.args, values, strict=True)
            ]
            return write(builder, *pair)

        return lanes(a, b), generate

    operation = numba.extending.intrinsic(typed)

    def choose(a: Any, b: Any) -> Any:
        if isinstance(a, _Vector) or isinstance(b, _Vector):
            return lambda a, b: operation(a, b)
        return None

    numba.extending.overload(function, strict=False)(choose)


_FUSED = ("contract",)
_overload(operator.add, lambda code, a, b: code.fadd(a, b, flags=_FUSED))
_overload(operator.sub, lambda code, a, b: code.fsub(a, b, flags=_FUSED))
_overload(operator.mul, lambda code, a, b: code.fmul(a, b, flags=_FUSED))
_overload(operator.truediv, lambda code, a, b: code.fdiv(a, b))
# As in Python, a NaN in the first place stays.
_overload(min, lambda code, a, b: code.select(code.fcmp_ordered("<", b, a), b, a))
_overload(max, lambda code, a, b: code.select(code.fcmp_ordered(">", b, a), b, a))


def _reduce(lanes: _Vector, join: Callable[[Any, Any, Any], Any]) -> Any:
    """Joins the two halves of the lanes again and again, until one number is left."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, half = values[0], LANES
        while half := half // 2:
            other = ir.Constant(_INDICES, [i ^ half for i in range(LANES)])
            vector = join(builder, vector, builder.shuffle_vector(vector, vector, other))
        return builder.extract_element(vector, _INT(0))

    return lanes.number(lanes), generate


def _largest(typing: Any, a: Any) -> Any:
    return _reduce(a, lambda code, x, y: code.select(code.fcmp_ordered(">", x, y), x, y))


def _summed(typing: Any, a: Any) -> Any:
    return _reduce(a, lambda code, x, y: code.fadd(x, y))


def _filled(typing: Any, a: Any, count: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        code = _Simd(context, builder, a.number)
        return builder.select(code.mask(values[1]), values[0], code.broadcast(values[2]))

    return a(a, types.int64, a.number), generate


def _whole(typing: Any, a: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _Simd(context, builder, a.number).rounded(values[0])

    return a(a), generate


def _power_of_two(typing: Any, a: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        code, integer = _Simd(context, builder, a.number), ir.IntType(a.number.bitwidth)
        bias, shift = (127, 23) if a.number.bitwidth == 32 else (1023, 52)
        # The power is written straight into the exponent's bits.
        power = builder.fptosi(values[0], ir.VectorType(integer, LANES))
        power = builder.add(power, code.broadcast(integer(bias)))
        return builder.bitcast(builder.shl(power, code.broadcast(integer(shift))), code.vector)

    return a(a), generate


def _transpose_tile(typing: Any, matrix: Any, top: Any, left: Any, out: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        b, code, (_, top, left, _) = builder, _Simd(context, builder, matrix.dtype), values
        source, into = code.array(matrix, values[0]), code.array(out, values[3])
        height, width = cgutils.unpack_tuple(b, source.shape)
        rows = [b.add(top, _INDEX(i)) for i in range(LANES)]
        rows = [b.select(b.icmp_signed("<", row, height), row, top) for row in rows]
        slots = [cgutils.alloca_once(b, code.vector) for _ in rows]

        def read(mask: Any) -> None:
            for row, slot in zip(rows, slots, strict=True):
                b.store(code.load(source.data, b.add(b.mul(row, width), left), mask), slot)

        def write(mask: Any) -> None:
            for j, line in enumerate(lines):
                column = b.add(left, _INDEX(j))
                with b.if_then(b.icmp_signed("<", column, width), likely=True):
                    code.store(line, into.data, b.add(b.mul(column, height), top), mask)

        code.whole_or_masked(b.sub(width, left), read)
        lines = [b.load(slot) for slot in slots]
        # Four perfect shuffles, each of the upper lines with the lower, make a transposition.
        half = LANES // 2
        low = [i // 2 + i % 2 * LANES for i in range(LANES)]
        orders = [ir.Constant(_INDICES, [i + shift for i in low]) for shift in (0, half)]
        for _ in range(4):
            pairs = zip(lines[:half], lines[half:], strict=True)
            lines = [b.shuffle_vector(*pair, order) for pair in pairs for order in orders]
        code.whole_or_masked(b.sub(height, top), write)

    return types.void(matrix, types.int64, types.int64, out), generate


def _multiply_strip(
    typing: Any,
    left: Any,
    rows: Any,
    steps: Any,
    right: Any,
    first: Any,
    out: Any,
    starts: Any,
    column: Any,
    stop: Any,
) -> Any:
    """Does as many columns from `column` on as the registers hold, and returns their number."""
    kinds = left, rows, steps, right, first, out, starts

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        b, code, (*given, column, stop) = builder, _Simd(context, builder, left.dtype), values
        arrays = [code.array(*pair) for pair in zip(kinds, given, strict=True)]
        remaining, end = b.sub(stop, column), arrays[1].nitems
        # A tile's sums must stay in registers: 32 of 16 numbers with AVX-512, else far fewer.
        if "+avx512f" not in context.codegen().magic_tuple()[2]:
            _narrow_strip(
                code, _Simd(context, b, left.dtype, LANES // 2), arrays, column, remaining
            )
            return _INDEX(LANES)
        vectors = b.udiv(b.add(remaining, _INDEX(LANES - 1)), _INDEX(LANES))
        width = b.select(b.icmp_signed("==", vectors, _INDEX(4)), _INDEX(2), _INDEX(3))  # not 3 + 1
        width = b.select(b.icmp_signed("<", vectors, width), vectors, width)
        for count in (1, 2, 3):
            with b.if_then(b.icmp_signed("==", width, _INDEX(count))):
                last = code.mask(b.sub(remaining, _INDEX((count - 1) * LANES)))
                _tiles(code, arrays, column, (_INDEX(0), end, 8), [None] * (count - 1) + [last])
        return b.mul(width, _INDEX(LANES))

    return types.int64(*kinds, types.int64, types.int64), generate


def _narrow_strip(code: _Simd, half: _Simd, arrays: list[Any], column: Any, remaining: Any) -> None:
    """With 16 registers of 8 numbers. Leftover rows and columns get smaller tiles."""
    b, start, end = code.builder, _INDEX(0), arrays[1].nitems

    def whole(mask: Any) -> None:
        # Up to 4 rows are left over.
        sixes = end if mask else b.mul(b.udiv(b.add(end, _INDEX(1)), _INDEX(6)), _INDEX(6))
        _tiles(code, arrays, column, (start, sixes, 6), [mask])
        if not mask:
            _tiles(code, arrays, column, (sixes, end, 4), [mask])

    with b.if_else(b.icmp_signed(">", remaining, _INDEX(half.lanes))) as (wide, narrow):
        with wide:
            code.whole_or_masked(remaining, whole)
        with narrow:
            _tiles(half, arrays, column, (start, end, 8), [half.mask(remaining)])


def _disable_unrolling(body: Any) -> None:
    """Unrolled, the loop would load two steps at once, and push the sums out of the registers."""
    module = body.module
    hint = module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.disable")])
    loop = module.add_metadata([ir.MetaDataString(module, module.get_unique_name("loop"))])
    loop.operands = loop, hint  # LLVM wants a loop's hints to begin with themselves
    body.terminator.set_metadata("llvm.loop", loop)


def _tiles(code: _Simd, arrays: list[Any], column: Any, span: Any, masks: list[Any]) -> None:
    """One strip of the product, with a vector for each mask. `span` is a range of tiles' rows."""
    start, stop, height = span
    b, (left, rows, steps, right, first, out, starts) = code.builder, arrays
    columns = [(b.add(column, _INDEX(j * LANES)), mask) for j, mask in enumerate(masks)]
    sums = [[cgutils.alloca_once(b, code.vector) for _ in columns] for _ in range(height)]
    fresh, last = b.icmp_signed(">", first.nitems, _INDEX(0)), b.sub(rows.nitems, _INDEX(1))

    def offset(data: Any, table: Any, index: Any) -> Any:
        return b.gep(data, [b.load(b.gep(table.data, [index]))])

    with cgutils.for_range_slice(b, start, stop, _INDEX(height)) as (top, _):
        numbers = [b.add(top, _INDEX(i)) for i in range(height)]
        real = [b.icmp_signed("<=", number, last) for number in numbers]
        # Rows past the end repeat the last one, and are not stored.
        sources = [
            offset(left.data, rows, b.select(is_real, number, last))
            for is_real, number in zip(real, numbers, strict=True)
        ]
        for slot in (slot for row in sums for slot in row):
            b.store(code.zeros, slot)
        with cgutils.for_range(b, steps.nitems) as loop:
            line = b.gep(right.data, [b.mul(loop.index, b.extract_value(right.shape, 1))])
            factors = [code.load(line, j, mask) for j, mask in columns]
            for source, row in zip(sources, sums, strict=True):
                number = code.broadcast(b.load(offset(source, steps, loop.index)))
                for slot, factor in zip(row, factors, strict=True):
                    b.store(code.add_product(b.load(slot), number, factor), slot)
            body = b.block
        _disable_unrolling(body)
        for is_real, number, row in zip(real, numbers, sums, strict=True):
            with b.if_then(is_real, likely=True):
                into = offset(out.data, starts, number)
                for slot, (j, mask) in zip(row, columns, strict=True):
                    before = code.load(b.select(fresh, first.data, into), j, mask)
                    code.store(b.fadd(before, b.load(slot)), into, j, mask)
