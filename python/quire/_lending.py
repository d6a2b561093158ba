"""Gives a job arrays in place of the tensors on a GPU that are bound to it.

Tensors that share memory get arrays that do, so that the job's own rule for aliases holds for them.
Where that cannot be, and one of them is written, they are refused.
"""

from collections.abc import Callable, Mapping
from itertools import combinations
from typing import Any, NamedTuple

from . import _core, _dlpack
from ._array import Array
from ._checks import label
from ._dlpack import Taken
from ._future import Error


class Use(NamedTuple):
    """Of a tensor or an `Array`."""

    value: Any
    is_written: bool
    is_zeroed: bool = False


class _Group(NamedTuple):
    """Tensors that get parts of one array."""

    names: list[str]
    first: int
    end: int


def _check_writable(what: str, tensor: Taken) -> None:
    if tensor.is_read_only:
        raise Error(
            f"{what} is read-only, but the kernel writes it; "
            "bind a quire array, and take that with from_dlpack"
        )
    if tensor.bytes and tensor.place.overlaps_itself():
        raise Error(f"{what} has items that share memory, so it cannot be written; bind a copy")


def _grouped(tensors: Mapping[str, Taken], uses: Mapping[str, Use]) -> list[_Group]:
    """Contiguous ones that overlap go together, and so do views that are the same."""
    runs: list[_Group] = []
    others: dict[object, _Group] = {}
    for name, tensor in sorted(tensors.items(), key=lambda item: item[1].place.address):
        place = tensor.place
        first, end = place.address, place.address + tensor.bytes
        if uses[name].is_zeroed or not tensor.bytes:
            others[name] = _Group([name], first, end)
        elif not place.is_contiguous():
            view = first, tensor.dtype, *place.shape, *place.strides
            others.setdefault(view, _Group([], first, end)).names.append(name)
        elif runs and first < runs[-1].end:
            runs[-1] = _Group([*runs[-1].names, name], runs[-1].first, max(end, runs[-1].end))
        else:
            runs.append(_Group([name], first, end))
    return [*runs, *others.values()]


def _refuse_overlaps(
    uses: Mapping[str, Use], places: Mapping[str, list[_core.Strided]], groups: list[_Group]
) -> None:
    """Between bindings whose arrays will be apart. Those in no group are quire's own."""
    numbers = {name: number for number, group in enumerate(groups) for name in group.names}
    for a, b in combinations(places, 2):
        if (
            numbers.get(a) != numbers.get(b)
            and (uses[a].is_written or uses[b].is_written)
            and any(one.overlaps(other) for one in places[a] for other in places[b])
        ):
            raise Error(
                f"'{a}' and '{b}' share memory that is written, so they must be contiguous or the "
                "same view, and neither can be `out`; bind a copy of one"
            )


def _copies_for(
    device: _core.Device, group: _Group, tensors: Mapping[str, Taken], is_zeroed: bool
) -> dict[str, Array]:
    one = tensors[group.names[0]]
    if is_zeroed:
        array = _dlpack.empty_like(device, one.dtype, one.shape)
        array.resize(one.shape[0])
        return {group.names[0]: array}
    if len(group.names) == 1 or not one.place.is_contiguous():
        return dict.fromkeys(group.names, _dlpack.copied_in(device, one))
    whole = _core.Array(device, _core.Element(1, _core.Scalar.none))
    _core.copy_from_cuda(whole, _core.Strided(group.first, group.end - group.first), one.stream)
    arrays = {}
    for name in group.names:
        tensor = tensors[name]
        part = whole.slice(tensor.place.address - group.first, tensor.bytes)
        arrays[name] = Array._of(part, tensor.dtype, tensor.shape)
    return arrays


def lend(
    device: _core.Device, uses: Mapping[str, Use]
) -> tuple[dict[str, Array], Callable[[], None]]:
    """Gives an array for each, and a function to call once the job has been accepted."""
    arrays: dict[str, Array] = {}
    places: dict[str, list[_core.Strided]] = {}
    to_copy: dict[str, Taken] = {}
    for name, use in uses.items():
        if isinstance(use.value, Array):
            arrays[name], places[name] = use.value, _core.shared_parts(use.value._core)
            continue
        what = label(name, use.value)
        try:
            tensor = _dlpack.take_from_gpu(device, use.value, what)
        except _dlpack.OutOfReach as reason:
            if use.is_written:
                raise Error(f"{what} cannot be written ({reason}); upload it first") from None
            arrays[name] = _dlpack.by_way_of_host(device, use.value, what, reason)
            continue
        if use.is_written:
            _check_writable(what, tensor)
        places[name] = [tensor.place] if tensor.bytes else []
        # To zero one where it is would change it even if the job were refused.
        may_stay = tensor.bytes and tensor.place.is_contiguous() and not use.is_zeroed
        if may_stay and (own := _core.shared_at(device, tensor.place.address, tensor.bytes)):
            arrays[name] = Array._of(own, tensor.dtype, tensor.shape)
        else:
            to_copy[name] = tensor

    groups = _grouped(to_copy, uses)
    _refuse_overlaps(uses, places, groups)
    for group in groups:
        arrays |= _copies_for(device, group, to_copy, uses[group.names[0]].is_zeroed)

    def bring_back() -> None:
        for name, tensor in to_copy.items():
            if uses[name].is_written:
                _core.copy_to_cuda(arrays[name]._core, tensor.place, tensor.stream)

    return arrays, bring_back
