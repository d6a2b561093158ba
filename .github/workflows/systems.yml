# Builds and tests on the three real systems. docs/platforms.md says what has been run so far.
name: systems
on: [push, pull_request]

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git curl bzip2 ca-certificates
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory '*' && .ci/run

  others:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - uses: actions/checkout@v4
      - uses: ilammy/msvc-dev-cmd@v1
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-file: ports/native.yml
      - name: Build
        env:
          CXX: ${{ runner.os == 'Windows' && 'cl' || 'clang++' }}
        run: |
          cmake --preset release -DQUIRE_TESTS=ON -DCMAKE_PREFIX_PATH="$CONDA_PREFIX;$CONDA_PREFIX/Library"
          cmake --build --preset release
      - name: Test the library and the examples
        run: ctest --test-dir build/release --output-on-failure --parallel 2
      - name: Test the Python package
        run: |
          pip install --no-deps --no-build-isolation .
          pytest tests/python/test_{primitives,shapes,textures}.py
