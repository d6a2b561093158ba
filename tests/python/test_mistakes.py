"""Whatever a call is given, it works or raises quire.Error. And objects say what they are."""

import pickle

import numpy as np
import pytest
import quire
from kernels import x_to_z
from quire import dask

pytestmark = pytest.mark.filterwarnings("ignore")
SOURCE = x_to_z(
    "z[i] = p.gain * x[i];", "f32", "u p: P", before="struct P { gain: f32 } override n = 1;"
)
STRANGE = [
    None,
    "a",
    "\ud800",
    b"b",
    -1,
    1.5,
    2**70,
    1j,
    [],
    [None],
    [[1], [2, 3]],
    ("a", 1),
    {1: 2},
    {"\ud800": 2},
    object(),
    str,
    np.ones((2, 2)),
    np.array(None),
    np.array(["a"]),
]


@pytest.fixture(scope="module")
def gpu():
    return quire.Device(memory_limit="16M")


def good_calls(gpu):
    code, a, words = gpu.compile(SOURCE), gpu.array(4), gpu.array(4, np.uint32)
    bindings = {"x": a, "z": a, "p": {"gain": 1}}
    job = {"over": 4, "groups": None, "passes": 1, "ping_pong": None, "checked": False}
    mirror, texture, steps = gpu.mirror(4), gpu.texture(4, "r32float"), quire.Sequence()
    steps.add(code, bindings)
    x = np.ones(4, np.float32)
    chunked = {**bindings, "x": dask.da.from_array(x), "z": dask.da.from_array(x)}
    yield from [
        (gpu.compile, [SOURCE], {"entry": "", "overrides": {"n": 2}, "file": "f", "strict": False}),
        (lambda value: gpu.compile(SOURCE, overrides={"n": value}), [1], {}),
        (gpu.array, [4, np.float32], {}),
        (gpu.upload, [x, None], {}),
        (gpu.mirror, [4, np.float32], {"block_elements": 1}),
        (gpu.texture, [4, "r32float"], {"layers": 1, "levels": 1}),
        (gpu.sampler, [], {"filter": "linear", "address": "repeat", "compare": ""}),
        (quire.reflect, [SOURCE], {"file": "f"}),
        (code.run, [bindings], {**job, "progress": None}),
        (lambda **more: code.run(bindings | more), [], bindings),
        (lambda value: code.run(bindings | {"z": quire.out(value)}), [x], {}),
        (lambda value: code.run(bindings | {"p": {"gain": value}}), [1], {}),
        *(
            (call, [bindings], {})
            for call in (code.run_async, code.prepare, code.explain, code.time)
        ),
        (code.check, [], {"pages": 1}),
        (code.resource, ["x"], {}),
        (quire.Sequence().add, [code, bindings], {}),
        (steps.set, [0, {"x": a}], {}),
        (steps.replace, [0, code, {}], {}),
        (lambda progress: a.numpy_async().result(progress=progress), [None], {}),
        *((call, [0], {}) for call in (a.__getitem__, mirror.__getitem__, a.fill)),
        *(
            (call, [0, 1], {})
            for call in (
                a.__setitem__,
                words.__setitem__,
                mirror.__setitem__,
                texture.level,
                texture.layer,
            )
        ),
        (lambda first: a[first:], [0], {}),
        (a.scatter, [[0], [1]], {}),
        (a.view, [np.int32], {}),
        (a.reshape, [2, 2], {}),
        (a.copy_from, [a], {}),
        *(
            (call, [4], {})
            for call in (gpu.array().resize, gpu.array().reserve, gpu.mirror().resize)
        ),
        *((call, [x], {}) for call in (gpu.array().append, gpu.mirror().append, texture.write)),
        (texture.copy_from, [gpu.texture(4, "r32float")], {}),
        *(
            (call, [a], {})
            for call in (quire.sum, quire.argmin, quire.inclusive_scan, quire.sort, quire.argsort)
        ),
        (quire.max, [a], {"axis": 0}),
        (quire.exclusive_scan, [x], {"device": gpu, "out": x}),
        *((call, [a, words], {}) for call in (quire.compact, quire.sort_by_key)),
        (dask.run_kernel, [code, chunked], {"over": 4, "groups": None}),
        (dask.map_kernel, [code, chunked, "z"], {"depth": 0}),
    ]


def raw_errors(call, arguments, options):
    call(*arguments, **options)
    for value in STRANGE:
        tries = [
            ([*arguments[:i], value, *arguments[i + 1 :]], options) for i in range(len(arguments))
        ]
        for given, named in tries + [(arguments, options | {name: value}) for name in options]:
            try:
                call(*given, **named)
            except quire.Error:
                pass
            except Exception as error:
                yield f"{call.__qualname__} given {value!r}: {error!r:.200}"


def test_no_mistake_comes_out_raw(gpu):
    errors = [error for call in good_calls(gpu) for error in raw_errors(*call)]
    assert not errors, "\n".join(errors)


@pytest.mark.parametrize(
    "option", ["page_bytes", "memory_limit", "max_workgroups", "timeout", "backend"]
)
def test_a_devices_options(option):
    for value in (None, "a", "\ud800", [1]):
        with pytest.raises(quire.Error, match=option):
            quire.Device(**{option: value})


def test_an_unknown_option_is_told_the_right_ones(gpu):
    with pytest.raises(quire.Error, match="no option 'grid', only over, groups"):
        gpu.compile(SOURCE).run({}, grid=3)


def test_every_object_says_what_it_is(gpu):
    code, steps = gpu.compile(SOURCE), quire.Sequence()
    steps.add(code, [gpu.array(1), gpu.array(1), {"gain": 1}])
    for thing, said in [
        (gpu, gpu.adapter.name),
        (gpu.adapter, f"backend='{gpu.adapter.backend}'"),
        (gpu.limits, "memory_limit=16777216"),
        (gpu.stats, "dispatches="),
        (code, "main(x, z, p)"),
        (pickle.loads(pickle.dumps(code)), "not yet compiled"),
        (steps, "[main]"),
        (gpu.array((2, 3)), "float32, shape (2, 3)"),
        (gpu.mirror(5, np.int32), "int32, shape (5,)"),
        (gpu.texture((4, 2), "r32float"), "(4, 2)"),
        (gpu.sampler(filter="linear"), "filter='linear'"),
        (code.prepare_async([gpu.array(1), gpu.array(1), {"gain": 1}]), "Future"),
        (code.reflection, "Override(name='n'"),
        (code.entry_point, "workgroup_size=[64, 1, 1]"),
        (code.resource("p").type.members, "name='gain', offset=0, type=Type(name='f32'"),
    ]:
        assert said in repr(thing)
        assert " at 0x" not in repr(thing)
