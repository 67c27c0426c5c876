"""Structs: named, mutable state that kernels share by reference.

A subclass of `Struct` declares its fields as annotations. Kernels read and assign them,
read class constants, and call methods marked ``inline`` or ``outline``. The class is the
type, so a method call is resolved at compile time and the result can be cached on disk.

Python builds a struct as it would a dataclass, and a kernel then gets a copy that shares
the arrays. Kernels build their own with `awkjet._kernels.compiler.scratch.new`.
"""

from __future__ import annotations

import functools
import typing
from typing import Any, ClassVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.dispatcher import Dispatcher
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    NativeValue,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

from awkjet._kernels.compiler.jit import SCALAR_TYPES, check_span, span_of
from awkjet._kernels.compiler.spans import SpanType, mark_region


class StructType(types.Type):
    def __init__(self, cls: type[Struct]) -> None:
        self.cls = cls
        super().__init__(f"{cls.__module__.rpartition('.')[2]}.{cls.__name__}")

    @property
    def key(self) -> type[Struct]:
        return self.cls


class StructClass(types.Dummy):
    """The type of a struct's class, where a kernel names it."""

    def __init__(self, instance_type: StructType) -> None:
        self.instance_type = instance_type
        super().__init__(f"type[{instance_type}]")


register_model(StructType)(models.OpaqueModel)
register_model(StructClass)(models.OpaqueModel)


@typing.dataclass_transform(kw_only_default=True)
class _Meta(type):
    """Lets Numba tell struct classes from other classes."""


class Struct(metaclass=_Meta):
    numba_type: ClassVar[StructType]

    def __init_subclass__(cls) -> None:
        cls.numba_type = StructType(cls)

    def __init__(self, **values: Any) -> None:
        for name, value in values.items():
            field = _fields(type(self))[name]
            if isinstance(field, SpanType):
                check_span(value, _dtype_of(field))
            setattr(self, name, value)


@typeof_impl.register(_Meta)
def _typeof_class(cls: type[Struct], _: Any) -> StructClass:
    return StructClass(cls.numba_type)


@functools.cache
def _fields(cls: type[Struct]) -> dict[str, types.Type]:
    return {
        name: _field_type(hint)
        for name, hint in typing.get_type_hints(cls).items()
        if typing.get_origin(hint) is not ClassVar
    }


@functools.cache
def _dtype_of(span: SpanType) -> np.dtype[Any]:
    return np.dtype(str(span.dtype))


def _field_type(hint: Any) -> types.Type:
    if hint in SCALAR_TYPES:
        return SCALAR_TYPES[hint]
    if isinstance(hint, _Meta):
        return typing.cast("type[Struct]", hint).numba_type
    # NDArray[scalar], which NumPy may have expanded to ndarray[shape, dtype[scalar]].
    item = typing.get_args(hint)[-1]
    return span_of(np.dtype((typing.get_args(item) or (item,))[0]))


def layout(context: Any, struct: StructType) -> ir.LiteralStructType:
    members = _fields(struct.cls).values()
    return ir.LiteralStructType([context.get_value_type(member) for member in members])


def _field_address(context: Any, builder: Any, struct: Any, at: Any, name: str) -> Any:
    pointer = builder.bitcast(at, layout(context, struct).as_pointer())
    position = list(_fields(struct.cls)).index(name)
    return cgutils.gep_inbounds(builder, pointer, 0, position)


class _Method(types.BoundFunction):
    """A compiled function bound to a struct."""

    def __init__(self, this: StructType, name: str) -> None:
        self.this = this
        self.function = types.Dispatcher(getattr(this.cls, name))
        types.Type.__init__(self, f"{this}.{name}")

    @property
    def key(self) -> Any:
        return self.this, self.function

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        return self.function.get_call_type(context, (self.this, *args), kws).as_method()

    def get_impl_key(self, signature: Any) -> Any:
        return self.function.get_impl_key(signature)


register_model(_Method)(models.OpaqueModel)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        if name in _fields(struct.cls):
            return _fields(struct.cls)[name]
        member = getattr(struct.cls, name, None)
        if isinstance(member, Dispatcher):
            return _Method(struct, name)
        return SCALAR_TYPES.get(type(member))


@lower_getattr_generic(StructType)
def _get(context: Any, builder: Any, struct: StructType, at: Any, name: str) -> Any:
    if name not in _fields(struct.cls):
        constant = getattr(struct.cls, name)
        return context.get_constant(SCALAR_TYPES[type(constant)], constant)
    value = builder.load(_field_address(context, builder, struct, at, name))
    return mark_region(builder, value, name)


@lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    struct, given = signature.args
    value = context.cast(builder, args[1], given, _fields(struct.cls)[name])
    pointer = _field_address(context, builder, struct, args[0], name)
    mark_region(builder, builder.store(value, pointer), name)


@unbox(StructType)
def _unbox_struct(struct: StructType, obj: Any, c: Any) -> NativeValue:
    pointer = cgutils.alloca_once(c.builder, layout(c.context, struct))
    for position, (name, field) in enumerate(_fields(struct.cls).items()):
        member = c.pyapi.object_getattr_string(obj, name)
        with c.builder.if_then(cgutils.is_not_null(c.builder, member)):
            slot = cgutils.gep_inbounds(c.builder, pointer, 0, position)
            c.builder.store(c.unbox(field, member).value, slot)
            c.pyapi.decref(member)
    at = c.builder.bitcast(pointer, cgutils.voidptr_t)
    return NativeValue(at, is_error=c.pyapi.c_api_error())
