# The compilers for macOS and for Linux on Arm, and the emulator.
channels:
  - conda-forge
dependencies:
  - zig 0.15.*
  - gxx_impl_linux-aarch64 14.*
  - sysroot_linux-aarch64 2.28.*
  - qemu-execve-aarch64
