# Defines quire::wgpu from an installed wgpu-native 27, or else from its makers' release archive.

find_library(QUIRE_WGPU_LIBRARY wgpu_native)
find_path(QUIRE_WGPU_INCLUDE_DIR wgpu.h PATH_SUFFIXES webgpu)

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
  set(QUIRE_WGPU_LIBRARY ${wgpu_native_SOURCE_DIR}/lib/libwgpu_native${CMAKE_SHARED_LIBRARY_SUFFIX})
  set(QUIRE_WGPU_INCLUDE_DIR ${wgpu_native_SOURCE_DIR}/include/webgpu)
endif()

# It has no SONAME, so linking it by its path would record that path.
add_library(quire::wgpu SHARED IMPORTED)
set_target_properties(quire::wgpu PROPERTIES
  IMPORTED_LOCATION ${QUIRE_WGPU_LIBRARY}
  IMPORTED_NO_SONAME ON
  INTERFACE_INCLUDE_DIRECTORIES ${QUIRE_WGPU_INCLUDE_DIR})
