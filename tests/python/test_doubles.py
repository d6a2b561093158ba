"""The functions of f64 that quire links in, against long double. With -s it prints the errors."""

import functools
import os
from fractions import Fraction

import numpy as np
import pytest
import quire

COUNT = int(os.environ.get("QUIRE_RANDOM_DOUBLES", 50_000))
WIDE = np.longdouble
UNARY = ["exp", "exp2", "log", "log2", "sin", "cos", "tan"]
TINY, HUGE = 5e-324, np.finfo(float).max

pytestmark = pytest.mark.skipif(np.finfo(WIDE).nmant < 63, reason="long double is only a double")


@functools.cache
def device():
    gpu = quire.Device()
    if not {"f64", "i64"} <= set(gpu.adapter.features):
        pytest.skip("the device has no f64")
    return gpu


@functools.cache
def kernel_for(expression, element="f64", more=""):
    return device().compile(f"""{more}
@group(0) @binding(0) var<storage> xs: array<{element}>;
@group(0) @binding(1) var<storage> ys: array<{element}>;
@group(0) @binding(2) var<storage, read_write> out: array<{element}>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
  let x = xs[id.x]; let y = ys[id.x];
  out[id.x] = {expression};
}}""")


def evaluate(expression, x, y=None, **options):
    x = np.array(x, float)
    out = np.empty_like(x)
    y = x if y is None else np.array(y, float)
    kernel_for(expression, **options).run({"xs": x, "ys": y, "out": out})
    return out


def check(name, *arguments, ulp=2.0):
    """Zeros, infinities and NaN must be C's."""
    arguments = [np.array(each, float) for each in arguments]
    got = evaluate("pow(x, y)" if name == "pow" else f"{name}(x)", *arguments)
    with np.errstate(all="ignore"):
        exact = getattr(np, "power" if name == "pow" else name)(*map(WIDE, arguments))
        nearest = exact.astype(float)
        unit = np.ldexp(WIDE(1), np.maximum(np.frexp(exact)[1] - 53, -1074))
        errors = np.where(np.isfinite(nearest) & (exact != 0), np.abs(got - exact) / unit, np.inf)
    errors[np.signbit(got) != np.signbit(nearest)] = np.inf
    special = ~np.isfinite(nearest) | (exact == 0)
    errors[special & (got.view("u8") == nearest.view("u8"))] = 0
    errors[np.isnan(got) & np.isnan(nearest)] = 0
    at = np.nan_to_num(errors, nan=np.inf).argmax()
    given = ", ".join(repr(float(each[at])) for each in arguments)
    report = f"{name}({given}) is {float(got[at])!r}, {errors[at]:.3f} ulp from {exact[at]}"
    print(report)
    assert errors[at] <= ulp, report


@pytest.fixture
def random():
    return np.random.default_rng(1)


def any_size(random, least=-1074, most=1023):
    return np.ldexp(random.uniform(1, 2, COUNT), random.integers(least, most + 1, COUNT))


def either_sign(random, x):
    return x * random.choice([-1, 1], x.shape)


def around(x, steps=2):
    x = np.array(x, float)
    return np.concatenate([(x.view("i8") + n).view(float) for n in range(-steps, steps + 1)])


@pytest.mark.parametrize(("name", "doubling"), [("exp", np.log(2)), ("exp2", 1)])
def test_exponentials(name, doubling, random):
    spans = [(-1, 1), (-1080, 1030), (-1076, -1020)]
    spread = [random.uniform(*span, COUNT) * doubling for span in spans]
    seams = around(np.arange(-1080, 1030, 0.5) * doubling)
    check(name, np.concatenate([*spread, seams, either_sign(random, any_size(random))]))


@pytest.mark.parametrize("name", ["log", "log2"])
def test_logarithms(name, random):
    near_one = 1 + either_sign(random, any_size(random, -53, -2))
    seams = around(2 ** np.arange(-1072, 1024, 0.5))
    check(name, np.concatenate([any_size(random), random.uniform(0.25, 4, COUNT), near_one, seams]))


def test_pow(random):
    near_one = 1 + either_sign(random, any_size(random, -52, -2))
    # The logarithm's error is greatest at the root of 2, and counts most in the largest results.
    bases = [any_size(random), random.uniform(0.5, 2, COUNT), random.uniform(1.39, 1.44, COUNT)]
    x = np.concatenate([*bases, near_one])
    check("pow", x, random.uniform(-750, 715, x.size) / np.log(x))
    check("pow", random.uniform(0, 100, COUNT), random.uniform(-10, 10, COUNT))
    check("pow", random.uniform(-9, 9, COUNT), random.integers(-400, 400, COUNT))
    check("pow", *(either_sign(random, any_size(random)) for _ in "xy"))


def nearest_to_right_angles():
    """For each exponent, the doubles that a continued fraction finds closest to one."""

    def arctangent(n):
        return sum((-1) ** i * (2**1300 // (n ** (2 * i + 1) * (2 * i + 1))) for i in range(700))

    right_angle = 2 * (arctangent(2) + arctangent(3))
    for exponent in range(-52, 971):
        above, below = 2 ** (1300 + exponent) % right_angle, right_angle
        before, digits = 0, 1
        while above and (after := below // above * digits + before) < 2**53:
            above, below, before, digits = below % above, above, digits, after
        yield from (np.ldexp(float(each), exponent) for each in (before, digits))


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_circular_functions(name, random):
    eighths = np.concatenate([np.arange(1, 999), random.integers(1, 2**21, COUNT // 5)])
    seams = around([*(eighths * np.arctan(WIDE(1))), 2.0**20, 2.0**-27])
    spread = [random.uniform(0, 7, COUNT), any_size(random, -30, 22), any_size(random)]
    check(name, either_sign(random, np.concatenate([*spread, seams, [*nearest_to_right_angles()]])))


SPECIAL = [0, TINY, 2e-308, 0.5, 1 - 2**-53, 1, 1 + 2**-52, 2, 2.5, 3, 710, 746, 1075, 2**52 + 1]
SPECIAL += [2**53 - 1, 2**53, 2**62, 2**64, 1e300, HUGE, np.inf, np.nan]
SPECIAL = np.concatenate([np.array(SPECIAL, float), -np.array(SPECIAL, float)])


@pytest.mark.parametrize("name", UNARY)
def test_special_values(name):
    check(name, SPECIAL)


def test_special_values_of_pow():
    check("pow", *(axis.ravel() for axis in np.meshgrid(SPECIAL, SPECIAL)))


def test_a_result_that_a_double_can_hold_is_exact():
    powers = np.arange(-1074, 1024)
    np.testing.assert_array_equal(evaluate("exp2(x)", powers), np.ldexp(1.0, powers))
    np.testing.assert_array_equal(evaluate("log2(x)", np.ldexp(1.0, powers)), powers)
    pairs = [(x, y) for x in range(-999, 1000) for y in range(1, 34) if abs(x**y) < 2**53]
    pairs += [(Fraction(x, 8), y) for x, y in pairs]
    x, y = np.array(pairs, float).T
    np.testing.assert_array_equal(evaluate("pow(x, y)", x, y), [float(x**y) for x, y in pairs])
    np.testing.assert_array_equal(evaluate("pow(x, y)", x * x, 0 * y + 0.5), abs(x))


@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_vector_is_its_components(count, random):
    x, y = random.uniform(0.1, 9, (2, 100, count))
    got = evaluate("pow(x, y)", x, y, element=f"vec{count}<f64>")
    np.testing.assert_allclose(got, x**y, rtol=5e-16)


def test_constants_beside_values_and_names_that_the_author_has_too(random):
    more = """struct f64_Wide { a: f64 } fn f64_exp(a: f64) -> f64 { return f64_Wide(a).a; }
              fn floor(a: f64) -> f64 { return a; } fn head(a: f64) -> f64 { return exp(a); }"""
    x = random.uniform(0.1, 9, 100)
    got = evaluate("pow(2, x) + pow(vec2(x), vec2(2.5)).y + head(floor(f64_exp(x)))", x, more=more)
    np.testing.assert_allclose(got, 2**x + x**2.5 + np.exp(x), rtol=1e-15)


def test_in_a_loop_that_loads_however_the_job_is_cut(random):
    source = """
@group(0) @binding(0) var<storage> xs: array<f64>;
@group(0) @binding(1) var<storage, read_write> out: array<f64>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&out) { return; }
  var sum = log(f64(arrayLength(&xs)));
  for (var i = 0u; i < id.x % 20; i++) { sum += exp(cos(xs[id.x + i])); }
  out[id.x] = sum;
}"""
    x, whole, cut = any_size(random, 0, 40)[:2020], np.empty(2000), np.empty(2000)
    device().compile(source).run({"xs": x, "out": whole})
    quire.Device(page_bytes=4096).compile(source).run({"xs": x, "out": cut}, checked=True)
    wanted = [np.log(2020) + np.exp(np.cos(x[i : i + i % 20])).sum() for i in range(2000)]
    np.testing.assert_allclose([whole, cut], [wanted, wanted], rtol=2e-15)
    if device().adapter.backend == "vulkan":
        np.testing.assert_array_equal(whole, cut)


def test_only_what_is_called_is_linked():
    x = np.ones(9)
    text = kernel_for("log(x)").explain({"xs": x, "ys": x, "out": np.empty(9)})
    assert "fn f64_log(" in text
    assert "f64_exp" not in text


def test_what_is_missing_is_refused_where_it_is_called():
    with pytest.raises(quire.Error, match=r":7:15: 'atan' has no 64-bit form"):
        kernel_for("atan(x)")
