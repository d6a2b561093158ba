# The compiler for Windows. It uses the Universal CRT, as MSVC and Python do.
channels:
  - conda-forge
dependencies:
  - gxx_impl_win-64 13.*
