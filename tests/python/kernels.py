"""Short ways to write the tests' kernels."""

_SPACES = {"r": "storage, read", "w": "storage, read_write", "u": "uniform"}


def kernel(body, *bindings, size="64", before=""):
    """A binding is such as "w z: array<f32>". The body has `id`, `i` for `id.x`, and `groups`."""
    declarations = "".join(
        f"@group(0) @binding({number}) var<{_SPACES[binding[0]]}> {binding[2:]};\n"
        for number, binding in enumerate(bindings)
    )
    return f"""{before}
{declarations}@compute @workgroup_size({size})
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {{
  let i = id.x; {body}
}}"""


def x_to_z(body, element="f32", *more, **options):
    return kernel(body, f"r x: array<{element}>", f"w z: array<{element}>", *more, **options)


DOUBLE = x_to_z("z[i] = 2 * x[i];")
