# Clang, for libFuzzer and the sanitizers, with the C++ library that the main environment has.
channels:
  - conda-forge
dependencies:
  - clangxx 22.*
  - compiler-rt 22.*
  - llvm-tools 22.*
  - gxx_impl_linux-64 12.*
  - sysroot_linux-64 2.28.*
