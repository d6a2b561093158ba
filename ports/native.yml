# What a build needs on Windows or macOS itself, beside Visual Studio or Xcode.
name: quire
channels:
  - conda-forge
dependencies:
  - cmake >=3.26
  - ninja
  - cli11
  - fmt
  - gtest
  - libpng
  - libvulkan-headers
  - libvulkan-loader
  - mesa-lavapipe 26.*
  - miniz
  - nlohmann_json
  - spirv-headers
  - taskflow
  - utfcpp
  - vulkan-memory-allocator
  - webgpu-headers
  - wgpu-native 27.*
  - zlib
  - python 3.12.*
  - nanobind
  - numpy
  - pip
  - pytest
  - scikit-build-core
