"""Explicit SIMD: vectors of eight float64, int64 or bool.

LLVM does not vectorise a floating-point arg-min by itself. These are generic LLVM
vectors, which it maps onto whatever the processor has. They take Python's operators, a
scalar operand is broadcast, and the element-wise functions also take scalars alone, so
one formula serves for both. Comparisons with NaN are false, except ``!=``.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from awkjet._kernels.compiler.spans import INT64, address, intrinsic, mark_region

WIDTH = 8

Vec: TypeAlias = Any  # a vector, or a scalar that stands for one

_INT32 = ir.IntType(32)
_DOUBLE = ir.DoubleType()


class VecType(types.Type):
    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(f"Vec[{dtype}]")


@register_model(VecType)
class _VecModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vec: VecType) -> None:
        element = manager.lookup(vec.dtype).get_value_type()
        super().__init__(manager, vec, ir.VectorType(element, WIDTH))


# Broadcasting


def _element(kind: types.Type) -> types.Type:
    kind = kind.dtype if isinstance(kind, VecType) else types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) else kind


def _shaped(dtype: types.Type, *operands: types.Type) -> types.Type:
    return VecType(dtype) if any(isinstance(x, VecType) for x in operands) else dtype


def _common(*operands: types.Type) -> types.Type:
    elements = [_element(operand) for operand in operands]
    return _shaped(
        types.float64 if types.float64 in elements else elements[0], *operands
    )


def _shuffle(builder: Any, a: Any, b: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(_INT32, WIDTH)(list(lanes)))


def _splat(builder: Any, scalar: Any) -> Any:
    undefined = ir.VectorType(scalar.type, WIDTH)(ir.Undefined)
    first = builder.insert_element(undefined, scalar, _INT32(0))
    return _shuffle(builder, first, undefined, [0] * WIDTH)


def _broadcast(context: Any, builder: Any, args: Any, kinds: Any, to: Any) -> list[Any]:
    values = []
    for value, kind in zip(args, kinds, strict=True):
        if isinstance(kind, VecType):
            values.append(value)
        else:
            scalar = context.cast(builder, value, kind, _element(to))
            values.append(
                _splat(builder, scalar) if isinstance(to, VecType) else scalar
            )
    return values


def _is_float(value: Any) -> bool:
    return bool(getattr(value.type, "element", value.type) == _DOUBLE)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, args)


def _suffix(kind: Any) -> str:
    if isinstance(kind, ir.VectorType):
        return f"v{WIDTH}{kind.element.intrinsic_name}"
    return str(kind.intrinsic_name)


def _math(builder: Any, name: str, *args: Any) -> Any:
    return _call(builder, f"{name}.{_suffix(args[0].type)}", args[0].type, *args)


def _compare(builder: Any, symbol: str, a: Any, b: Any) -> Any:
    if not _is_float(a):
        return builder.icmp_signed(symbol, a, b)
    compare = builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered
    return compare(symbol, a, b)


def _choose(builder: Any, condition: Any, a: Any, b: Any) -> Any:
    choice = builder.select(condition, a, b)
    # Otherwise LLVM may turn a scalar select into a branch, which would be mispredicted.
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


# Operators


def _define_operator(
    function: Any, arity: int, emit: Callable[..., Any], *, boolean: bool = False
) -> None:
    @infer_global(function)
    class Template(AbstractTemplate):
        def generic(self, args: Any, _: Any) -> Any:
            if not any(isinstance(arg, VecType) for arg in args):
                return None
            return (VecType(types.boolean) if boolean else _common(*args))(*args)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kinds = signature.args
        return emit(
            builder, *_broadcast(context, builder, args, kinds, _common(*kinds))
        )

    lower_builtin(function, *[VecType] * arity)(lower)
    if arity == 2:
        for scalar in (types.Number, types.Boolean):
            lower_builtin(function, VecType, scalar)(lower)
            lower_builtin(function, scalar, VecType)(lower)


def _instruction(for_floats: str, for_integers: str) -> Callable[..., Any]:
    return lambda builder, a, *rest: getattr(
        builder, for_floats if _is_float(a) else for_integers
    )(a, *rest)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: _compare(builder, symbol, a, b)


for _name, _emit in {
    "add": _instruction("fadd", "add"),
    "sub": _instruction("fsub", "sub"),
    "mul": _instruction("fmul", "mul"),
    "truediv": ir.IRBuilder.fdiv,
    "and": ir.IRBuilder.and_,
    "or": ir.IRBuilder.or_,
    "xor": ir.IRBuilder.xor,
    "lshift": ir.IRBuilder.shl,
    "rshift": ir.IRBuilder.ashr,
}.items():
    _define_operator(getattr(operator, f"__{_name}__"), 2, _emit)
    _define_operator(getattr(operator, f"__i{_name}__"), 2, _emit)
for _name, _symbol in {
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "eq": "==",
    "ne": "!=",
}.items():
    _define_operator(getattr(operator, _name), 2, _comparison(_symbol), boolean=True)
_define_operator(operator.neg, 1, ir.IRBuilder.fneg)
_define_operator(operator.invert, 1, ir.IRBuilder.not_)
_define_operator(abs, 1, lambda builder, a: _math(builder, "fabs", a))


# Element-wise functions


def _elementwise(emit: Callable[..., Any], *kinds: Any, dtype: Any = None) -> Any:
    """The signature and code of a function whose result, if given, is of ``dtype``."""
    common = _common(*kinds)
    result = common if dtype is None else _shaped(dtype, common)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = _broadcast(context, builder, args, kinds, common)
        if dtype is None:
            return emit(builder, *values)
        return emit(builder, *values, context.get_value_type(result))

    return result(*kinds), generate


def _extreme(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: _choose(builder, _compare(builder, symbol, a, b), a, b)


def _library(name: str) -> Callable[..., Any]:
    return lambda builder, *args: _math(builder, name, *args)


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    """The smaller operand; ``b`` if either is NaN."""
    return _elementwise(_extreme("<"), a, b)


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    """The larger operand; ``b`` if either is NaN."""
    return _elementwise(_extreme(">"), a, b)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """``a * b + c``, in one rounding where the processor can."""
    return _elementwise(_library("fmuladd"), a, b, c)


@intrinsic
def sqrt(_: Any, a: Any) -> Any:
    return _elementwise(_library("sqrt"), a)


@intrinsic
def copysign(_: Any, magnitude: Any, sign: Any) -> Any:
    return _elementwise(_library("copysign"), magnitude, sign)


@intrinsic
def is_nan(_: Any, a: Any) -> Any:
    def emit(builder: Any, value: Any, _: Any) -> Any:
        return _compare(builder, "!=", value, value)

    return _elementwise(emit, a, dtype=types.boolean)


@intrinsic
def to_bits(_: Any, a: Any) -> Any:
    """A float's bit pattern, which orders as the float does unless that is negative."""
    return _elementwise(ir.IRBuilder.bitcast, a, dtype=types.int64)


@intrinsic
def from_bits(_: Any, a: Any) -> Any:
    return _elementwise(ir.IRBuilder.bitcast, a, dtype=types.float64)


@intrinsic
def truncate(_: Any, a: Any) -> Any:
    """Round towards zero a float that fits in 32 bits; wider is slow without AVX-512."""

    def emit(builder: Any, value: Any, wide: Any) -> Any:
        narrow = ir.VectorType(_INT32, WIDTH) if wide != INT64 else _INT32
        return builder.sext(builder.fptosi(value, narrow), wide)

    return _elementwise(emit, a, dtype=types.int64)


@intrinsic
def select(_: Any, condition: Any, a: Any, b: Any) -> Any:
    """``a if condition else b``, without a branch."""
    result = _shaped(_element(_common(a, b)), condition, a, b)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        choices = _broadcast(context, builder, args[1:], (a, b), result)
        return _choose(builder, args[0], *choices)

    return result(condition, a, b), generate


@intrinsic
def polynomial(_: Any, x: Any, coefficients: Any) -> Any:
    """Sum ``coefficients[k] * x**k`` by Estrin's scheme, which has few serial steps."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        power, terms = args[0], cgutils.unpack_tuple(builder, args[1])
        terms = _broadcast(context, builder, terms, coefficients, x)
        while len(terms) > 1:
            pairs = zip(terms[::2], terms[1::2], strict=False)
            sums = [_math(builder, "fmuladd", high, power, low) for low, high in pairs]
            terms = sums + terms[2 * len(sums) :]
            power = builder.fmul(power, power)
        return terms[0]

    return x(x, coefficients), generate


# Whole vectors


@intrinsic
def splat(_: Any, a: Any) -> Any:
    result = VecType(_element(a))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _broadcast(context, builder, args, (a,), result)[0]

    return result(a), generate


def _lane_numbers() -> Any:
    return ir.VectorType(INT64, WIDTH)(list(range(WIDTH)))


@intrinsic
def count_from(_: Any, first: Any) -> Any:
    """``first, first + 1, ...``"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.add(_splat(builder, args[0]), _lane_numbers())

    return VecType(types.int64)(types.int64), generate


@intrinsic
def element(_: Any, vec: VecType, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(*args)

    return vec.dtype(vec, types.int64), generate


@intrinsic
def deinterleave(_: Any, low: VecType, high: VecType) -> Any:
    """The even and the odd elements of two consecutive vectors."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        halves = [
            _shuffle(builder, args[0], args[1], range(odd, 2 * WIDTH, 2))
            for odd in (0, 1)
        ]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(low, 2)(low, high), generate


def _reduction(combine: Callable[..., Any], vec: VecType) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, stride = args[0], WIDTH // 2
        while stride:
            swapped = _shuffle(
                builder, value, value, (k ^ stride for k in range(WIDTH))
            )
            value, stride = combine(builder, value, swapped), stride // 2
        return builder.extract_element(value, _INT32(0))

    return vec.dtype(vec), generate


@intrinsic
def smallest(_: Any, vec: VecType) -> Any:
    return _reduction(_extreme("<"), vec)


@intrinsic
def largest(_: Any, vec: VecType) -> Any:
    return _reduction(_extreme(">"), vec)


@intrinsic
def total(_: Any, vec: VecType) -> Any:
    return _reduction(_instruction("fadd", "add"), vec)


@intrinsic
def bitmask(_: Any, mask: VecType) -> Any:
    """An integer whose bit ``k`` is element ``k``."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(WIDTH)), INT64)

    return types.int64(mask), generate


@intrinsic
def any_of(_: Any, mask: Any) -> Any:
    """Whether a condition holds in any element. An ``if`` on this stays a true branch."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(
            args[0], ir.IntType(WIDTH if isinstance(mask, VecType) else 1)
        )
        found = cgutils.is_not_null(builder, bits)
        return _call(builder, "expect.i1", found.type, found, cgutils.false_bit)

    return types.boolean(mask), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit, or 64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic
def highest_bit(_: Any, bits: Any) -> Any:
    """The position of the highest set bit, or -1."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(INT64(63), builder.ctlz(args[0], cgutils.false_bit))

    return types.int64(types.int64), generate


@intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    return _elementwise(_library("ctpop"), bits)


# Memory


def _vector_address(context: Any, builder: Any, args: Any, count: Any = WIDTH) -> Any:
    pointer = address(context, builder, args[0], args[1], count)
    vector = ir.VectorType(args[0].type.elements[0].pointee, WIDTH)
    return builder.bitcast(pointer, vector.as_pointer()), vector


def _resize(builder: Any, value: Any, to: Any) -> Any:
    if value.type == to:
        return value
    if _is_float(value):
        return builder.fptrunc(value, to)
    if to.element == _DOUBLE:
        return builder.fpext(value, to)
    grows = to.element.width > value.type.element.width
    return builder.sext(value, to) if grows else builder.trunc(value, to)


def _loaded(span: Any) -> VecType:
    return VecType(
        types.float64 if isinstance(span.dtype, types.Float) else types.int64
    )


@intrinsic
def load(_: Any, span: Any, start: Any) -> Any:
    """``span[start : start + WIDTH]``, widened to 64 bits."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, vector = _vector_address(context, builder, args)
        value = builder.load(pointer, align=1, typ=vector)
        mark_region(builder, value, span.name)
        return _resize(builder, value, context.get_value_type(_loaded(span)))

    return _loaded(span)(span, types.int64), generate


@intrinsic
def store(_: Any, span: Any, start: Any, vec: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, vector = _vector_address(context, builder, args)
        (value,) = _broadcast(context, builder, args[2:], (vec,), _loaded(span))
        access = builder.store(_resize(builder, value, vector), pointer, align=1)
        mark_region(builder, access, span.name)

    return types.none(span, types.int64, vec), generate


def _before_end(builder: Any, span: Any, start: Any) -> Any:
    left = builder.sub(builder.extract_value(span, 1), start)
    return builder.icmp_signed("<", _lane_numbers(), _splat(builder, left))


@intrinsic
def load_up_to_end(_: Any, span: Any, start: Any) -> Any:
    """As `load`, with zeros for elements past the end of the span."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, vector = _vector_address(context, builder, args, 0)
        name, mask = f"masked.load.{_suffix(vector)}.p0", _before_end(builder, *args)
        value = _call(builder, name, vector, pointer, _INT32(1), mask, vector(None))
        return _resize(builder, value, context.get_value_type(_loaded(span)))

    return _loaded(span)(span, types.int64), generate


@intrinsic
def store_up_to_end(_: Any, span: Any, start: Any, vec: VecType) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, vector = _vector_address(context, builder, args, 0)
        name, mask = (
            f"masked.store.{_suffix(vector)}.p0",
            _before_end(builder, *args[:2]),
        )
        value = _resize(builder, args[2], vector)
        _call(builder, name, ir.VoidType(), value, pointer, _INT32(1), mask)

    return types.none(span, types.int64, vec), generate
