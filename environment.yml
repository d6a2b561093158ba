# Everything that ./dev needs to build, test and lint the native library and the Python package.
channels:
  - conda-forge
dependencies:
  # The oldest supported compiler, so that what it builds links with programs from any newer one.
  - gxx 12.*
  - sysroot_linux-64 2.28.*
  - cmake >=3.25
  - ninja
  - ccache
  - clang-tools 22.*
  - wgpu-native 27.*
  - webgpu-headers
  - libvulkan-loader
  - libvulkan-headers
  - vulkan-memory-allocator
  - vulkan-validation-layers
  - spirv-headers
  - spirv-tools
  - glslang
  - mesa-lavapipe 26.*
  - fmt
  - cli11
  - nlohmann_json
  - taskflow
  - utfcpp
  - libpng
  - zlib
  - gtest
  - python 3.12.*
  - numpy
  - pytest
  - ruff
  - mypy
  - nodejs
  - pip
  - nanobind
  - scikit-build-core
  - dask-core
  - distributed
