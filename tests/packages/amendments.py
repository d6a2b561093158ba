"""Where the last release's tests ask for more than a program can count on.

Each row is a file of the release, a pattern that it has once, and what takes its place.
"""

# These expect a refusal of what now runs.
LIFTED_LIMITS = [
    # Vulkan needs no binding for a page.
    ("tests/job_test.cpp", r"EXPECT_THAT\(error_of\(\[&\] \{ gather.*?\)\);\n", ""),
    # A reserved word is a warning, unless strict.
    ("tests/job_test.cpp", r'"\\n  let self = 1;",', ""),
    # What cannot stream stays in host memory.
    ("tests/stream_test.cpp", r'EXPECT_REFUSED\(small.*?too early"\);', ""),
    ("tests/stream_test.cpp", "SaysWhyAJobCannot", r"DISABLED_\g<0>"),
    # A binding that is never written is no writer.
    ("tests/jobs.json", r"b\[i\] = c\[i\];", r"\g<0> c[i] = 1;"),
    ("web/test/package.test.js", '"a mirror cannot change until its flush settles"', "undefined"),
    ("web/test/package.test.js", "/limit of 100/", "/nested deeper than the limit/"),
]

# These quote a message, or the shader that `explain` shows.
WORDING = [
    ("tests/job_test.cpp", r'AllOf\(HasSubstr\("quire_held0.*?held1"\)\)', 'HasSubstr("in turn")'),
    ("tests/python/test_command.py", "'<c16'", "complex"),
    ("tests/python/test_command.py", "paged, 4 pages of 256 .*?k.wgsl:5:", "999 elements, paged"),
    ("tests/python/test_command.py", "windowed, 1 of 4 pages", "pages of 1 KiB"),
    ("tests/python/test_package.py", "unknown enable-extension `", "no extension '"),
]
