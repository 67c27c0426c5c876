"""Python's operators on vectors."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from awkjet._kernels.compiler.simd.vectors import (
    VecType,
    broadcast,
    call_math,
    common_type,
    compare,
    instruction,
)


def _define_operator(
    function: Any, arity: int, emit: Callable[..., Any], *, boolean: bool = False
) -> None:
    @infer_global(function)
    class Template(AbstractTemplate):
        def generic(self, args: Any, _: Any) -> Any:
            if not any(isinstance(arg, VecType) for arg in args):
                return None
            return (VecType(types.boolean) if boolean else common_type(*args))(*args)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kinds = signature.args
        return emit(
            builder, *broadcast(context, builder, args, kinds, common_type(*kinds))
        )

    lower_builtin(function, *[VecType] * arity)(lower)
    if arity == 2:
        for scalar in (types.Number, types.Boolean):
            lower_builtin(function, VecType, scalar)(lower)
            lower_builtin(function, scalar, VecType)(lower)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: compare(builder, symbol, a, b)


for _name, _emit in {
    "add": instruction("fadd", "add"),
    "sub": instruction("fsub", "sub"),
    "mul": instruction("fmul", "mul"),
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
_define_operator(abs, 1, lambda builder, a: call_math(builder, "fabs", a))
