"""A compiler pass that refuses what Numba would accept, but with another meaning."""

from __future__ import annotations

import operator
from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.errors import TypingError
from numba.core.ir_utils import get_definition, guard

from awkjet._kernels.compiler.spans import SpanType
from awkjet._kernels.compiler.structs import StructType


@register_pass(mutates_CFG=False, analysis_only=True)
class CheckRules(AnalysisPass):
    _name = "awkjet_check_rules"

    def __init__(self) -> None:  # abstract in the parent
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for statement in block.body:
                node = (
                    statement.value if isinstance(statement, ir.Assign) else statement
                )
                if fault := _fault(state, node):
                    raise TypingError(fault, loc=statement.loc)
        return False


def _fault(state: Any, node: Any) -> str | None:
    kind = node.op if isinstance(node, ir.Expr) else type(node).__name__.lower()
    match kind:
        case "getitem" | "static_getitem":
            return _index_fault(state, node.value, node)
        case "setitem" | "staticsetitem":
            item = getattr(_type(state, node.target), "item", None)
            loss = _loss(_type(state, node.value), item)
            return loss or _index_fault(state, node.target, node)
        case "setattr" if isinstance(struct := _type(state, node.target), StructType):
            if node.attr not in struct.fields:
                return f"{struct}.{node.attr} is not a field, so cannot be assigned"
            return _loss(_type(state, node.value), struct.fields[node.attr])
        case "call":
            pairs = zip(node.args, state.calltypes[node].args, strict=False)
            losses = (_loss(_type(state, given), wanted) for given, wanted in pairs)
            return next(filter(None, losses), None)
        case "binop" if node.fn in (operator.is_, operator.is_not):
            if all(isinstance(_type(state, v), SpanType) for v in (node.lhs, node.rhs)):
                return "spans have no identity to compare with 'is'"
        case "return" if not state.flags.no_cpython_wrapper:
            if isinstance(state.return_type, SpanType | StructType):
                return "a kernel returns numbers: write into an array from its caller"
    return None


def _type(state: Any, variable: ir.Var) -> types.Type:
    return state.typemap[variable.name]


def _loss(given: types.Type, wanted: types.Type | None) -> str | None:
    if isinstance(given, types.Float) and isinstance(wanted, types.Integer):
        return "a float would lose its fraction here: write int(...)"
    if isinstance(given, types.Number) and isinstance(wanted, types.Boolean):
        return "a number would become a bool here: write a comparison"
    return None


def _index_fault(state: Any, target: ir.Var, node: Any) -> str | None:
    if not isinstance(_type(state, target), SpanType):
        return None
    index = node.index if isinstance(node.index, ir.Var) else node.index_var
    ends = [index]
    if isinstance(_type(state, index), types.SliceType):
        ends = _expression(state, index).get("args", [])
        # Numba would stand the largest integer in for an omitted stop.
        if len(ends) < 2 or _type(state, ends[1]) == types.none:
            return "a slice of a span needs its stop: write a[start : len(a)]"
    if any(_is_negative(state, end) for end in ends):
        return "a span has no negative indices: count from len(...)"
    return None


def _is_negative(state: Any, index: ir.Var) -> bool:
    """Whether it is a negative constant, or written as ``-n``."""
    if _expression(state, index).get("fn") is operator.neg:
        return True
    value = getattr(_type(state, index), "literal_value", None)
    return isinstance(value, int) and value < 0


def _expression(state: Any, variable: ir.Var) -> dict[str, Any]:
    """The operator and operands that a variable was made from, if it has only one source."""
    return getattr(guard(get_definition, state.func_ir, variable), "_kws", {})
