# Added to ../environment.yml's tools to build the wasm module.
channels:
  - conda-forge
dependencies:
  - emscripten 4.0.9.*
  - pigz
