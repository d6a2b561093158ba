# wgpu-native 27, for the webgpu backend: an installed one, or else its makers' release archive.
# Nothing is downloaded unless the backend is asked for, or the platform has no Vulkan.

# MSVC's name for it, which MinGW's build has too.
if(WIN32)
  set(quire_wgpu_file wgpu_native.dll)
  find_file(QUIRE_WGPU_LIBRARY ${quire_wgpu_file} PATH_SUFFIXES bin lib)
else()
  set(quire_wgpu_file ${CMAKE_SHARED_LIBRARY_PREFIX}wgpu_native${CMAKE_SHARED_LIBRARY_SUFFIX})
  find_library(QUIRE_WGPU_LIBRARY wgpu_native)
endif()
find_path(QUIRE_WGPU_INCLUDE_DIR wgpu.h PATH_SUFFIXES webgpu)

set(wanted OFF)
if((QUIRE_WGPU_LIBRARY AND QUIRE_WGPU_INCLUDE_DIR) OR QUIRE_WGPU_URL OR APPLE)
  set(wanted ON)
endif()
option(QUIRE_WEBGPU "Build the webgpu backend, on wgpu-native" ${wanted})
set(QUIRE_WGPU_URL "" CACHE STRING "Your own release archive of wgpu-native 27, for when none is installed")
set(QUIRE_WGPU_SHA256 "" CACHE STRING "The checksum of that archive")

file(REMOVE ${PROJECT_BINARY_DIR}/${quire_private_dir}/${quire_wgpu_file})
if(NOT QUIRE_WEBGPU)
  return()
endif()

# Sets url and sha256.
function(quire_wgpu_release)
  set(linux-x86_64 271481ef76fbf3ea09631a6079e9493636ecf813cd9c92306c44a1a452991ba1)
  set(linux-aarch64 a2f22248200997b69373273b10d50a58164f6ed840877289f3e46bff317b134e)
  set(macos-x86_64 660fe9be59b555ec1d7c839e5cf8b6c71762938af61ab444a7a58dd87970dba2)
  set(macos-aarch64 15367c26fdbe6892db35007d39f3883593384e777360b70e6bd704cb5dedde53)
  set(windows-x86_64-msvc f14ca334b4d253881bde2605bd147f332178d705f56fbd74f81458797c77fce1)
  string(TOLOWER ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} platform)
  string(REPLACE darwin macos platform ${platform})
  string(REPLACE arm64 aarch64 platform ${platform})
  string(REGEX REPLACE "windows-(amd64|x86_64)" windows-x86_64-msvc platform ${platform})
  if(NOT DEFINED ${platform})
    message(FATAL_ERROR "For ${platform}, install wgpu-native 27, or set QUIRE_WGPU_URL or QUIRE_WEBGPU=OFF")
  endif()
  set(url https://github.com/gfx-rs/wgpu-native/releases/download/v27.0.4.0/wgpu-${platform}-release.zip)
  set(sha256 ${${platform}})
  return(PROPAGATE url sha256)
endfunction()

if(NOT QUIRE_WGPU_LIBRARY OR NOT QUIRE_WGPU_INCLUDE_DIR)
  set(url ${QUIRE_WGPU_URL})
  set(sha256 ${QUIRE_WGPU_SHA256})
  if(NOT url)
    quire_wgpu_release()
  endif()
  set(check "")
  if(sha256)
    set(check URL_HASH SHA256=${sha256})
  else()
    message(WARNING "${url} is not checked; set QUIRE_WGPU_SHA256")
  endif()
  include(FetchContent)
  FetchContent_Declare(wgpu_native URL ${url} ${check} DOWNLOAD_EXTRACT_TIMESTAMP ON)
  FetchContent_MakeAvailable(wgpu_native)
  set(QUIRE_WGPU_LIBRARY ${wgpu_native_SOURCE_DIR}/lib/${quire_wgpu_file})
  set(QUIRE_WGPU_INCLUDE_DIR ${wgpu_native_SOURCE_DIR}/include/webgpu)
endif()

# Its headers have no version. This came with 27, and the library says its own when it is loaded.
quire_require_in(${QUIRE_WGPU_INCLUDE_DIR}/wgpu.h budgetForDeviceCreation "wgpu-native 27")
quire_offer_library(${QUIRE_WGPU_LIBRARY} ${quire_wgpu_file})

# For programs that call it themselves. It has no SONAME, so linking it by its path would record that path.
add_library(quire::wgpu SHARED IMPORTED)
set_target_properties(quire::wgpu PROPERTIES
  IMPORTED_LOCATION ${QUIRE_WGPU_LIBRARY}
  IMPORTED_IMPLIB ${QUIRE_WGPU_LIBRARY}.lib
  IMPORTED_NO_SONAME ON
  INTERFACE_INCLUDE_DIRECTORIES ${QUIRE_WGPU_INCLUDE_DIR})
