# What builds the conda packages.
channels:
  - conda-forge
dependencies:
  - rattler-build
