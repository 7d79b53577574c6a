"""Lets viper source run as plain Python too: under CPython, and on boards without the native emitter.

The compiler knows viper's names by their spelling, so native code never sees these stand-ins. One source is right with
32-bit, 64-bit and unbounded integers because it keeps to three rules: an `int` stays below 2**31; a `uint` is masked
to 32 bits before it is shifted, compared or stored; and a pointer has the item size of the buffer under it.

A call boxes its arguments, which allocates from 2**30 up. So 32-bit values travel in arrays, and buffers as objects.
"""

import gc
import sys
from array import array

TYPE_CHECKING = False
Buffer = bytes
uint = int


def ptr8(buffer: object) -> object:
    return bytes(buffer) if isinstance(buffer, array) else buffer


def _unchanged(value: object) -> object:
    return value


const = ptr16 = ptr32 = _unchanged


class micropython:
    viper = _unchanged


native = sys.implementation.name == "micropython"
"""Whether viper is in use."""

_PACKAGE = __name__[: -len("portable")]


def load(modules: str) -> object:
    """Import these modules of the package in turn, without their decorators if need be, and give the last."""
    global native
    for module in modules.split():
        name = _PACKAGE + module
        if name in sys.modules:
            continue
        # Otherwise what stays is strewn among the compiler's litter, and no large block is left for a job.
        gc.collect()
        try:
            __import__(name)
        except SyntaxError:
            native, namespace = False, {"__name__": name}
            with open(__file__[: __file__.rfind("portable")] + module + ".py") as source:
                exec(source.read().replace("@micropython.", "# "), namespace)
            sys.modules[name] = type(module, (), namespace)
    return sys.modules[name]
