"""Structs: named, mutable state that kernels share by reference.

A subclass of `Struct` declares its fields as annotations. Kernels read and assign them,
read class constants, and call methods marked ``inline`` or ``outline``. The class is the
type, so a method call is resolved at compile time and the result can be cached on disk.

Python builds a struct as it would a dataclass, and a kernel then gets a copy that shares
the arrays. Kernels build their own with `awkjet._kernels.compiler.scratch.new`.
"""

from __future__ import annotations

import functools
import operator
import typing
from typing import Any, ClassVar, Self

import numpy as np
import numpy.typing as npt
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
)
from numba.extending import (
    NativeValue,
    is_jitted,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

from awkjet._kernels.compiler.placement import is_on_device
from awkjet._kernels.compiler.spans import mark_region, span_of

_SCALARS = {
    **dict.fromkeys([bool, np.bool_], types.boolean),
    **{np.dtype(code).type: types.int64 for code in np.typecodes["AllInteger"]},
    int: types.int64,
    **dict.fromkeys([float, np.float32, np.float64], types.float64),
}
_KINDS = dict(_SCALARS)  # and each struct's class


def type_of(value: Any) -> types.Type:
    """How a kernel sees a value from Python. Much quicker than `numba.typeof`."""
    if kind := _KINDS.get(type(value)):
        return kind
    is_array = isinstance(value, np.ndarray) or is_on_device(value)
    if is_array and value.ndim == 1 and value.flags.c_contiguous:
        return span_of(value.dtype)
    msg = f"a kernel takes flat, contiguous arrays, structs and numbers, not {value!r}"
    raise TypeError(msg)


class StructType(types.Type):
    def __init__(self, cls: type[Struct]) -> None:
        self.cls = cls
        super().__init__(f"{cls.__module__.rpartition('.')[2]}.{cls.__name__}")

    @property
    def key(self) -> type[Struct]:
        return self.cls

    @property
    def fields(self) -> dict[str, types.Type]:
        return _fields(self.cls)


class StructClass(types.Dummy):
    """The type of a struct's class, where a kernel names it."""

    def __init__(self, instance_type: StructType) -> None:
        self.instance_type = instance_type
        super().__init__(f"type[{instance_type}]")

    @property
    def key(self) -> StructType:
        return self.instance_type  # by name, a class defined again would be the old one


register_model(StructType)(models.OpaqueModel)
register_model(StructClass)(models.OpaqueModel)


@typing.dataclass_transform(kw_only_default=True)
class _Meta(type):
    """Lets Numba tell struct classes from other classes."""


class Struct(metaclass=_Meta):
    numba_type: ClassVar[StructType]

    def __init_subclass__(cls) -> None:
        cls.numba_type = _KINDS[cls] = StructType(cls)

    def __init__(self, **values: Any) -> None:
        fields, required = _fields(type(self)), _required(type(self))
        for name, value in values.items():
            if type_of(value) is not fields.get(name):  # spares most values a call
                _check_field(type(self), name, fields.get(name), value)
        self.__dict__.update(values)
        if not values.keys() >= required:
            msg = f"{type(self).__name__} needs a value for {min(required - values.keys())!r}"
            raise TypeError(msg)

    @classmethod
    def unchecked(cls, **values: Any) -> Self:
        """Quicker, for a caller that has just made the arrays with the right types."""
        struct = object.__new__(cls)
        struct.__dict__.update(values)
        return struct

    def __setattr__(self, name: str, value: Any) -> None:
        _check_field(type(self), name, _fields(type(self)).get(name), value)
        self.__dict__[name] = value


def _check_field(cls: type, name: str, field: types.Type | None, value: Any) -> None:
    """A subclass is refused too, since kernels would call the declared class's methods."""
    given = type_of(value)
    if given is not field and (given, field) != (types.int64, types.float64):
        wanted = f"must be {field}, not {given}" if field else "is not a field"
        msg = f"{cls.__name__}.{name} {wanted}"
        raise TypeError(msg)


@typeof_impl.register(_Meta)
def _typeof_class(cls: type[Struct], _: Any) -> StructClass:
    return StructClass(cls.numba_type)


@functools.cache
def _fields(cls: type[Struct]) -> dict[str, types.Type]:
    """Read on first use, when the annotations' names are all defined."""
    fields = {
        name: _field_type(hint)
        for name, hint in typing.get_type_hints(cls).items()
        if ClassVar not in (hint, typing.get_origin(hint))
    }
    for name, field in fields.items():
        if hasattr(cls, name):
            _check_field(cls, name, field, getattr(cls, name))
    return fields


@functools.cache
def _required(cls: type[Struct]) -> frozenset[str]:
    return frozenset(name for name in _fields(cls) if not hasattr(cls, name))


def _field_type(hint: Any) -> types.Type:
    if hint in (bool, int, float):
        return _SCALARS[hint]
    if hasattr(hint, "numba_type"):  # a struct, or a SIMD vector
        return hint.numba_type
    if typing.get_origin(hint) not in (np.ndarray, npt.NDArray):
        msg = f"a field is a bool, an int, a float, an NDArray or a struct, not {hint}"
        raise TypeError(msg)
    # NDArray[scalar], which NumPy may have expanded to ndarray[shape, dtype[scalar]].
    item = typing.get_args(hint)[-1]
    return span_of(np.dtype((typing.get_args(item) or (item,))[0]))


def layout(context: Any, struct: StructType) -> ir.LiteralStructType:
    members = struct.fields.values()
    return ir.LiteralStructType([context.get_value_type(member) for member in members])


def _field_address(context: Any, builder: Any, struct: Any, at: Any, name: str) -> Any:
    pointer = builder.bitcast(at, layout(context, struct).as_pointer())
    position = list(struct.fields).index(name)
    return cgutils.gep_inbounds(builder, pointer, 0, position)


def set_defaults(context: Any, builder: Any, struct: StructType, at: Any) -> None:
    """Complete a struct whose bytes are all zero."""
    for name, field in struct.fields.items():
        default = getattr(struct.cls, name, None)
        if type(default) in _SCALARS:
            pointer = _field_address(context, builder, struct, at, name)
            store = builder.store(context.get_constant(field, default), pointer)
            mark_region(builder, store, name)
        elif isinstance(default, Struct) or (default is not None and len(default)):
            msg = f"new cannot give {struct}.{name} its default, which lives in Python"
            raise TypingError(msg)


class _Method(types.BoundFunction):
    """A helper bound to a struct.

    Numba's `overload_method` would wrap each in a further function, which doubles the
    time to compile.
    """

    def __init__(self, function: types.Dispatcher, this: StructType) -> None:
        class Call(AbstractTemplate):
            key = function

            def generic(self, args: Any, kws: Any) -> Any:
                found = function.get_call_type(self.context, (this, *args), kws)
                return found.as_method()

        super().__init__(Call, this)

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        # The parent's would try a faulty method twice, and repeat its error at each depth.
        return self.template(context).generic(args, kws)

    def get_impl_key(self, signature: Any) -> Any:
        return self.typing_key.get_impl_key(signature)


register_model(_Method)(models.OpaqueModel)
_method = functools.cache(_Method)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        if name in struct.fields:
            return struct.fields[name]
        member = getattr(struct.cls, name, None)
        if is_jitted(member):
            return _method(types.Dispatcher(member), struct)
        return _SCALARS.get(type(member))


@lower_builtin(operator.is_, StructType, StructType)
def _is(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.icmp_unsigned("==", *args)


@lower_getattr_generic(StructType)
def _get(context: Any, builder: Any, struct: StructType, at: Any, name: str) -> Any:
    if name not in struct.fields:
        constant = getattr(struct.cls, name)
        return context.get_constant(_SCALARS[type(constant)], constant)
    value = builder.load(_field_address(context, builder, struct, at, name))
    return mark_region(builder, value, name)


@lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    struct, given = signature.args
    value = context.cast(builder, args[1], given, struct.fields[name])
    pointer = _field_address(context, builder, struct, args[0], name)
    mark_region(builder, builder.store(value, pointer), name)


@unbox(StructType)
def _unbox_struct(struct: StructType, obj: Any, c: Any) -> NativeValue:
    pointer = cgutils.alloca_once(c.builder, layout(c.context, struct))
    for position, (name, field) in enumerate(struct.fields.items()):
        member = c.pyapi.object_getattr_string(obj, name)
        with c.builder.if_then(cgutils.is_not_null(c.builder, member)):
            slot = cgutils.gep_inbounds(c.builder, pointer, 0, position)
            c.builder.store(c.unbox(field, member).value, slot)
            c.pyapi.decref(member)
    at = c.builder.bitcast(pointer, cgutils.voidptr_t)
    return NativeValue(at, is_error=c.pyapi.c_api_error())
