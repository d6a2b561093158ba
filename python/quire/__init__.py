"""Runs ordinary WGSL compute kernels over arrays of any size."""

from ._array import Array, Mirror
from ._bindings import out
from ._core import Adapter, EntryPoint, Limits, Override, Stats, Type, adapters
from ._device import Device
from ._future import Error, Future
from ._kernel import Kernel, Sequence
from ._layout import Reflection, Resource, reflect
from ._primitives import (
    argmax,
    argmin,
    argsort,
    compact,
    exclusive_scan,
    inclusive_scan,
    max,
    min,
    reduce,
    scan,
    sort,
    sort_by_key,
    sum,
)
from ._texture import Sampler, Texture

__all__ = [
    "Adapter",
    "Array",
    "Device",
    "EntryPoint",
    "Error",
    "Future",
    "Kernel",
    "Limits",
    "Mirror",
    "Override",
    "Reflection",
    "Resource",
    "Sampler",
    "Sequence",
    "Stats",
    "Texture",
    "Type",
    "adapters",
    "argmax",
    "argmin",
    "argsort",
    "compact",
    "exclusive_scan",
    "inclusive_scan",
    "max",
    "min",
    "out",
    "reduce",
    "reflect",
    "scan",
    "sort",
    "sort_by_key",
    "sum",
]
