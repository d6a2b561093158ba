# What the command links, for macOS and for Linux on Arm.
channels:
  - conda-forge
dependencies:
  - libpng
  - zlib
