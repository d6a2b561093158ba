# The binaryen that Emscripten's package pins cannot link optimised code, so this one stands apart.
channels:
  - conda-forge
dependencies:
  - binaryen 121.*
