"""The vector type, and the pieces of LLVM code that its operations share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import models, register_model

from awkjet._kernels.compiler import warp
from awkjet._kernels.compiler.spans import INT64
from awkjet._kernels.compiler.warp import HELD

Vec: TypeAlias = Any  # a vector, or a scalar that stands for one

INT32 = ir.IntType(32)
DOUBLE = ir.DoubleType()


class VecType(types.Type):
    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(f"Vec[{dtype}]")


@register_model(VecType)
class _VecModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vec: VecType) -> None:
        element = manager.lookup(vec.dtype).get_value_type()
        super().__init__(manager, vec, ir.VectorType(element, HELD))


# For the fields of structs that kernels make. In Python they are only names.
if TYPE_CHECKING:
    FloatVec: TypeAlias = Any
    IntVec: TypeAlias = Any
    MaskVec: TypeAlias = Any
else:
    FloatVec, IntVec, MaskVec = (
        type("Vec", (), {"numba_type": VecType(dtype)})
        for dtype in (types.float64, types.int64, types.boolean)
    )


def element_type(kind: types.Type) -> types.Type:
    kind = kind.dtype if isinstance(kind, VecType) else types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) else kind


def shaped_like(dtype: types.Type, *operands: types.Type) -> types.Type:
    return VecType(dtype) if any(isinstance(x, VecType) for x in operands) else dtype


def common_type(*operands: types.Type) -> types.Type:
    kinds = {element_type(operand) for operand in operands}
    if len(kinds) > 1:
        has_float = any(isinstance(kind, types.Float) for kind in kinds)
        kinds = {types.float64 if has_float else types.int64}
    return shaped_like(kinds.pop(), *operands)


def shuffle(builder: Any, a: Any, b: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(INT32, HELD)(list(lanes)))


def repeat(builder: Any, scalar: Any) -> Any:
    undefined = ir.VectorType(scalar.type, HELD)(ir.Undefined)
    first = builder.insert_element(undefined, scalar, INT32(0))
    return shuffle(builder, first, undefined, [0] * HELD)


def broadcast(context: Any, builder: Any, args: Any, kinds: Any, to: Any) -> list[Any]:
    values = []
    for value, kind in zip(args, kinds, strict=True):
        if isinstance(kind, VecType):
            if kind != to:
                msg = f"{kind} is not converted to {to}: use select or truncate"
                raise TypingError(msg)
            values.append(value)
        else:
            scalar = context.cast(builder, value, kind, element_type(to))
            values.append(
                repeat(builder, scalar) if isinstance(to, VecType) else scalar
            )
    return values


def is_float(value: Any) -> bool:
    return bool(getattr(value.type, "element", value.type) == DOUBLE)


def call_llvm(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, args)


def type_suffix(kind: Any) -> str:
    if isinstance(kind, ir.VectorType):
        return f"v{HELD}{kind.element.intrinsic_name}"
    return str(kind.intrinsic_name)


def call_math(builder: Any, name: str, *args: Any) -> Any:
    return call_llvm(
        builder, f"{name}.{type_suffix(args[0].type)}", args[0].type, *args
    )


def compare(builder: Any, symbol: str, a: Any, b: Any) -> Any:
    if getattr(a.type, "element", a.type) == cgutils.bool_t:
        return builder.icmp_unsigned(symbol, a, b)
    if not is_float(a):
        return builder.icmp_signed(symbol, a, b)
    emit = builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered
    return emit(symbol, a, b)


def choose(builder: Any, condition: Any, a: Any, b: Any) -> Any:
    choice = builder.select(condition, a, b)
    # Otherwise LLVM may turn a scalar select into a branch, which would be mispredicted.
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


def lane_numbers(builder: Any) -> Any:
    if warp.ON_WARPS:
        return warp.held(builder, warp.lane(builder))
    return ir.VectorType(INT64, HELD)(list(range(HELD)))


def instruction(for_floats: str, for_integers: str) -> Callable[..., Any]:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        if a.type.element == cgutils.bool_t:
            msg = "masks have no arithmetic, in which 1 + 1 would be 0: use select"
            raise TypingError(msg)
        return getattr(builder, for_floats if is_float(a) else for_integers)(a, b)

    return emit


def extreme(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: choose(builder, compare(builder, symbol, a, b), a, b)
