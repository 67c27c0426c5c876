"""A mock of CuPy that refuses what CuPy does: above all, to mix its arrays with NumPy's.

It has only functions that CuPy has too, and counts the bytes that are copied each way.
"""

import collections
import contextlib
import functools
import sys
import types

import numpy as np

__version__ = "14.2.0"
copied = collections.Counter()
room = [1 << 30]  # the most bytes in one array

FUNCTIONS = """
    all any arange argsort ascontiguousarray concatenate cumsum diff flatnonzero full ones
    repeat require reshape searchsorted where zeros
""".split()  # noqa: SIM905
METHODS = "all any argmin astype copy fill max min ravel reshape view".split()  # noqa: SIM905


class OutOfMemoryError(MemoryError):
    pass


class CUDARuntimeError(RuntimeError):
    pass


class CUDADriverError(RuntimeError):
    pass


class ndarray(np.lib.mixins.NDArrayOperatorsMixin):
    __module__ = "cupy"  # by which Awkward knows it
    __array_priority__ = 100
    __hash__ = None

    def __init__(self, values):
        self.values = np.asarray(values)
        if self.values.nbytes > room[0]:
            raise OutOfMemoryError

    def __getattr__(self, name):
        if name in ("dtype", "flags", "nbytes", "ndim", "shape", "size", "strides"):
            return getattr(self.values, name)
        if name in METHODS:
            return _strict(getattr(self.values, name))
        raise AttributeError(name)

    @property
    def data(self):
        return types.SimpleNamespace(ptr=self.values.ctypes.data)

    @property
    def device(self):
        return Device()

    def get(self):
        copied["to host"] += self.nbytes
        return self.values.copy()

    def item(self):
        return self.get().item()

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed")

    def __array_ufunc__(self, ufunc, method, *args, **kwargs):
        if method != "__call__":
            return NotImplemented
        return _strict(ufunc)(*args, **kwargs)

    def __array_function__(self, function, _, args, kwargs):
        return __getattr__(function.__name__)(*args, **kwargs)

    def __dlpack_device__(self):
        return 2, 0

    def __getitem__(self, where):
        return ndarray(self.values[_unwrapped(where)])

    def __setitem__(self, where, value):
        self.values[_unwrapped(where)] = _unwrapped(value)

    def __iter__(self):
        return (self[k] for k in range(len(self)))

    def __len__(self):
        return len(self.values)

    def __bool__(self):
        return bool(self.get())

    def __int__(self):
        return int(self.get())

    def __float__(self):
        return float(self.get())


def _unwrapped(value):
    if isinstance(value, np.ndarray):
        raise TypeError("Unsupported type <class 'numpy.ndarray'>")
    if isinstance(value, list | tuple):
        return type(value)(map(_unwrapped, value))
    return value.values if isinstance(value, ndarray) else value


def _strict(function):
    def call(*args, **kwargs):
        with np.errstate(all="ignore"):
            named = {name: _unwrapped(value) for name, value in kwargs.items()}
            result = function(*_unwrapped(args), **named)
        return None if result is None else ndarray(result)

    return call


def __getattr__(name):
    if name not in FUNCTIONS:
        raise AttributeError(name)
    function = _strict(getattr(np, name))

    def call(first, *args, **kwargs):
        is_size = name in ("arange", "full", "ones", "zeros")
        if is_size and isinstance(first, ndarray):
            raise TypeError("a size must be on the host")
        return function(first, *args, **kwargs)

    return call


def empty(shape, dtype=float):
    """Memory from CuPy's pool holds whatever it held before."""
    result = __getattr__("zeros")(shape, dtype)
    result.values.reshape(-1).view(np.uint8)[:] = 0xA5
    return result


def array(given, dtype=None, copy=True):
    if isinstance(given, ndarray):
        return ndarray(np.array(given.values, dtype, copy=copy))
    result = ndarray(np.array(given, dtype))
    copied["to device"] += result.nbytes
    return result


asarray = functools.partial(array, copy=None)
asnumpy = ndarray.get


def from_dlpack(tensor):
    if getattr(tensor, "requires_grad", False):
        raise BufferError("Can't export tensors that require gradient")
    return getattr(tensor, "storage", tensor)


class Device(contextlib.nullcontext):
    def __init__(self, number=0):
        super().__init__(self)
        self.id = number


module = sys.modules[__name__]
cuda = types.SimpleNamespace(
    Device=Device, driver=module, memory=module, runtime=module
)
