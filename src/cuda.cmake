if(NOT EMSCRIPTEN)
  target_sources(quire_backend PRIVATE
    backend/cuda/context.cpp backend/cuda/driver.cpp backend/vulkan/cuda_link.cpp)
  target_sources(quire_interop PRIVATE interop/cuda.cpp)
  quire_embed(quire_backend backend/cuda/strided_copy.ptx)
endif()
