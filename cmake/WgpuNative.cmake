# wgpu-native 27, for the webgpu backend: an installed one, or else its makers' release archive.
# Nothing is downloaded unless the backend is asked for, or the platform has no Vulkan.

find_library(QUIRE_WGPU_LIBRARY wgpu_native)
find_path(QUIRE_WGPU_INCLUDE_DIR wgpu.h PATH_SUFFIXES webgpu)

set(wanted OFF)
if((QUIRE_WGPU_LIBRARY AND QUIRE_WGPU_INCLUDE_DIR) OR QUIRE_WGPU_URL OR APPLE)
  set(wanted ON)
endif()
option(QUIRE_WEBGPU "Build the webgpu backend, on wgpu-native" ${wanted})

# The library loads it from its private folder, in the build tree as in an installation.
set(quire_wgpu_file ${CMAKE_SHARED_LIBRARY_PREFIX}wgpu_native${CMAKE_SHARED_LIBRARY_SUFFIX})
set(link ${PROJECT_BINARY_DIR}/${quire_private_dir}/${quire_wgpu_file})
if(NOT QUIRE_WEBGPU)
  file(REMOVE ${link})
  return()
endif()

if(NOT QUIRE_WGPU_LIBRARY OR NOT QUIRE_WGPU_INCLUDE_DIR)
  string(TOLOWER ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} platform)
  string(REPLACE darwin macos platform ${platform})
  string(REPLACE arm64 aarch64 platform ${platform})
  set(QUIRE_WGPU_URL
    https://github.com/gfx-rs/wgpu-native/releases/download/v27.0.4.0/wgpu-${platform}-release.zip
    CACHE STRING "A release archive of wgpu-native 27, for when none is installed")
  include(FetchContent)
  FetchContent_Declare(wgpu_native URL ${QUIRE_WGPU_URL} DOWNLOAD_EXTRACT_TIMESTAMP ON)
  FetchContent_MakeAvailable(wgpu_native)
  set(QUIRE_WGPU_LIBRARY ${wgpu_native_SOURCE_DIR}/lib/${quire_wgpu_file})
  set(QUIRE_WGPU_INCLUDE_DIR ${wgpu_native_SOURCE_DIR}/include/webgpu)
endif()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${quire_private_dir})
file(CREATE_LINK ${QUIRE_WGPU_LIBRARY} ${link} SYMBOLIC)

# For programs that call it themselves. It has no SONAME, so linking it by its path would record that path.
add_library(quire::wgpu SHARED IMPORTED)
set_target_properties(quire::wgpu PROPERTIES
  IMPORTED_LOCATION ${QUIRE_WGPU_LIBRARY}
  IMPORTED_NO_SONAME ON
  INTERFACE_INCLUDE_DIRECTORIES ${QUIRE_WGPU_INCLUDE_DIR})
