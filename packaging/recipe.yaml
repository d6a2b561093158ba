# For rattler-build: the library with the command, and the Python package. `./dev test conda` builds both.
context:
  version: 0.2.0

recipe:
  name: quire
  version: ${{ version }}

source:
  path: ..

outputs:
  - package:
      name: libquire
    build:
      script:
        - cmake --preset release $CMAKE_ARGS --install-prefix $PREFIX
        - cmake --build build/release --target install
    requirements:
      build:
        - ${{ compiler("cxx") }}
        - ${{ stdlib("c") }}
        - cmake >=3.25
        - ninja
      host:
        - cli11
        - fmt
        - libpng
        - libvulkan-headers
        - miniz
        - nlohmann_json
        - spirv-headers
        - taskflow
        - utfcpp
        - vulkan-memory-allocator
        - webgpu-headers
        - wgpu-native 27.*
        - zlib
      run:
        - libvulkan-loader
        - miniz
      ignore_run_exports:
        by_name: [fmt]
      run_exports:
        - ${{ pin_subpackage("libquire", upper_bound="x.x") }}
    tests:
      - requirements:
          run: [mesa-lavapipe 26.*]
        files:
          source: [examples/edges.wgsl]
        script:
          - test -f $PREFIX/lib/cmake/quire/quireConfig.cmake
          - quire run examples/edges.wgsl --len src=4,4 --len dst=4,4 --out dst=edges.png
          - quire check examples/edges.wgsl --backend webgpu

  - package:
      name: quire
    build:
      script:
        - $PYTHON -m pip install --no-deps --no-build-isolation .
    requirements:
      build:
        - ${{ compiler("cxx") }}
        - ${{ stdlib("c") }}
        - cmake >=3.26
        - ninja
      host:
        - fmt
        - libvulkan-headers
        - nanobind >=2.4
        - pip
        - python
        - scikit-build-core >=0.10
        - spirv-headers
        - taskflow
        - utfcpp
        - vulkan-memory-allocator
        - webgpu-headers
        - wgpu-native 27.*
      run:
        - libvulkan-loader
        - numpy >=1.26
        - python
      ignore_run_exports:
        by_name: [fmt]
    tests:
      - requirements:
          run: [mesa-lavapipe 26.*]
        script:
          - python -c "import numpy, quire; assert quire.sum(numpy.ones(9999, 'u4'), device=quire.Device()) == 9999"

about:
  summary: Runs ordinary WGSL compute kernels over arrays of any size
  license: MIT
  license_file: LICENSE
