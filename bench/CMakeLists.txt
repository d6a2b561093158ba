add_library(quire_raw_wgpu STATIC raw_wgpu.cpp)
target_include_directories(quire_raw_wgpu PUBLIC .)
target_link_libraries(quire_raw_wgpu PUBLIC quire::wgpu)

add_executable(quire_bench arrays.cpp kernels.cpp limits.cpp main.cpp primitives.cpp streams.cpp
  textures.cpp transfers.cpp ../cli/npy.cpp)
target_include_directories(quire_bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(quire_bench PRIVATE quire_internals quire_raw_wgpu)
quire_embed(quire_bench add.wgsl blur.wgsl matmul.wgsl ordinary/gather.wgsl ordinary/stencil_2d.wgsl
  ordinary/stencil_3d.wgsl stencil.wgsl)
