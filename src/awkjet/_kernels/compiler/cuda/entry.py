"""A kernel as one LLVM function, which suits a GPU and the emulator alike.

Its parameters are `warp.GIVEN`, and then the kernel's arguments, flattened into 64-bit *words*.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from awkjet._kernels.compiler import warp
from awkjet._kernels.compiler.jit import outline
from awkjet._kernels.compiler.scratch import Scratch
from awkjet._kernels.compiler.spans import INT64, SpanType, make_span
from awkjet._kernels.compiler.structs import StructType, layout

_CALL = r"^( *%\S+ = )[^@\n]*call [^@\n]*@warp_{}\(\).*$"


class KernelEntry(NamedTuple):
    code: str  # which defines @entry
    n_words: int

    @property
    def words(self) -> str:
        """As parameters, or as the arguments of a call."""
        return ", ".join(f"i64 %word{k}" for k in range(self.n_words))

    def optimised(self, runtime: str, machine: Any) -> Any:
        """A module for a machine, in which only the runtime's ``@run`` remains."""
        head = f'target triple = "{machine.triple}"\n'
        head += f'target datalayout = "{machine.target_data}"\n'
        module = binding.parse_assembly(head + self.code)
        module.link_in(binding.parse_assembly(head + runtime))
        _inline_into("run", module)
        # Lanes are already a vector, and unrolling would only take registers.
        options = binding.create_pipeline_tuning_options(speed_level=3)
        options.loop_vectorization = options.slp_vectorization = False
        options.loop_unrolling = False
        passes = binding.create_pass_builder(machine, options)
        passes.getModulePassManager().run(module, passes)
        return module


@functools.cache
def entry_of(kernel: Any, signature: tuple[types.Type, ...]) -> KernelEntry:
    helper: Any = outline(kernel.__wrapped__)
    helper.compile(signature)
    compiled = helper.overloads[signature]
    n_words = sum(map(_n_words, signature))
    module = binding.parse_assembly(_untargeted(compiled.library.get_llvm_str()))
    module.link_in(binding.parse_assembly(_untargeted(_caller(compiled, n_words))))
    _inline_into("entry", module)
    code = str(module)
    if "@warp_given_n_warps" not in code:
        msg = f"every warp would do all of {kernel.__name__}: its outer loop must use share"
        raise TypeError(msg)
    return KernelEntry(_without_placeholders(code), n_words)


def _n_words(kind: types.Type) -> int:
    if isinstance(kind, StructType):
        return sum(map(_n_words, kind.fields.values()))
    return 2 if isinstance(kind, SpanType) else 1


def _untargeted(module: Any) -> str:
    return re.sub(r"^target .*$", "", str(module), flags=re.MULTILINE)


def _inline_into(name: str, module: Any) -> None:
    for function in module.functions:
        if not function.is_declaration and function.name != name:
            function.linkage = "internal"
            if not any(b"noinline" in traits for traits in function.attributes):
                function.add_function_attribute("alwaysinline")
    for number, value in enumerate(module.global_variables):
        if not value.is_declaration:  # PTX allows no dots in names
            value.linkage, value.name = "internal", f"constant{number}"
    machine = binding.Target.from_default_triple().create_target_machine()
    options = binding.create_pipeline_tuning_options(speed_level=0)
    passes = binding.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)  # at level 0, it only inlines


def _without_placeholders(code: str) -> str:
    """Give inlined helpers what only the entry has: its parameters and its stack."""
    for name, kind in warp.GIVEN.items():
        kind = "ptr" if kind.is_pointer else kind  # noqa: PLW2901
        same = rf"\1bitcast {kind} %given_{name} to {kind}"
        code = re.sub(_CALL.format(f"given_{name}"), same, code, flags=re.MULTILINE)
    allocas: list[str] = []

    def to_stack(call: re.Match[str]) -> str:
        allocas.append(f"  %private{len(allocas)} = alloca [{call[2]} x i8], align 8\n")
        return f"{call[1]}bitcast ptr %private{len(allocas) - 1} to ptr"

    code = re.sub(_CALL.format(r"private_(\d+)"), to_stack, code, flags=re.MULTILINE)
    return code.replace("\nstart_of_entry:\n", "\nstart_of_entry:\n" + "".join(allocas))


def _caller(compiled: Any, n_words: int) -> Any:
    context, signature = compiled.target_context, compiled.signature
    kind = ir.FunctionType(ir.VoidType(), [*warp.GIVEN.values(), *[INT64] * n_words])
    entry = ir.Function(ir.Module(), kind, "entry")
    for parameter, name in zip(entry.args, warp.GIVEN, strict=False):
        parameter.name = f"given_{name}"
    builder = ir.IRBuilder(entry.append_basic_block("start_of_entry"))
    words = iter(entry.args[len(warp.GIVEN) :])
    args = [_argument(context, builder, kind, words) for kind in signature.args]
    status, result = context.call_conv.call_function(
        builder,
        context.declare_function(entry.module, compiled.fndesc),
        signature.return_type,
        signature.args,
        args,
    )
    is_number = isinstance(signature.return_type, types.Integer)
    code = builder.select(status.is_error, INT64(warp.FAILED), INT64(warp.DONE))
    warp.report(builder, code, result if is_number else INT64(-1))
    builder.ret_void()
    return entry.module


def _argument(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    """Each thread gets its own copy of a struct, and each warp its own block of scratch."""
    if isinstance(kind, SpanType):
        item = context.get_data_type(kind.dtype)
        return make_span(builder, warp.pointer(builder, next(words), item), next(words))
    if not isinstance(kind, StructType):
        convert = builder.trunc if kind == types.boolean else builder.bitcast
        return convert(next(words), context.get_value_type(kind))
    fields = [_argument(context, builder, x, words) for x in kind.fields.values()]
    if kind is Scratch.numba_type:
        data, size = (builder.extract_value(fields[0], k) for k in (0, 1))
        start = builder.mul(warp.given(builder, "warp"), size)
        fields[0] = make_span(builder, builder.gep(data, [start]), size)
    struct = cgutils.alloca_once(builder, layout(context, kind))
    for position, field in enumerate(fields):
        builder.store(field, cgutils.gep_inbounds(builder, struct, 0, position))
    return builder.bitcast(struct, cgutils.voidptr_t)
