# What the command links on Windows, and a Python for the package.
channels:
  - conda-forge
dependencies:
  - libpng
  - zlib
  - libwinpthread
  - python 3.13.*
  - numpy
