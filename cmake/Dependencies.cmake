find_path(QUIRE_UTFCPP_INCLUDE_DIR utf8/core.h PATH_SUFFIXES utf8cpp NO_CMAKE_FIND_ROOT_PATH REQUIRED)

if(EMSCRIPTEN)
  # The host's headers serve, without its library.
  find_path(QUIRE_FMT_INCLUDE_DIR fmt/format.h NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  add_library(fmt::fmt INTERFACE IMPORTED)
  target_include_directories(fmt::fmt INTERFACE ${QUIRE_FMT_INCLUDE_DIR})
  target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY FMT_USE_LOCALE=0)
  return()
endif()

find_package(fmt 10 REQUIRED)
function(quire_install_fmt destination)
  get_target_property(type fmt::fmt TYPE)
  if(type STREQUAL SHARED_LIBRARY)
    install(IMPORTED_RUNTIME_ARTIFACTS fmt::fmt LIBRARY DESTINATION ${destination})
  endif()
endfunction()

find_package(Threads REQUIRED)
find_package(Taskflow REQUIRED)
find_package(SPIRV-Headers REQUIRED)
find_path(QUIRE_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h REQUIRED)
find_path(QUIRE_VMA_INCLUDE_DIR vk_mem_alloc.h PATH_SUFFIXES vma REQUIRED)

# The library looks here, relative to its own file, for what it loads.
set(quire_private_dir ${CMAKE_INSTALL_LIBDIR}/quire)
include(WgpuNative)

# The Vulkan loader is opened by name, so a library that is not yet installed needs the path of one
# that is not the system's.
find_library(QUIRE_VULKAN_LOADER libvulkan.so.1)
if(QUIRE_VULKAN_LOADER)
  cmake_path(GET QUIRE_VULKAN_LOADER PARENT_PATH loader_folder)
  if(NOT loader_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    list(APPEND CMAKE_BUILD_RPATH ${loader_folder})
  endif()
endif()

function(quire_write_driver_manifest file library)
  file(CONFIGURE OUTPUT ${file} CONTENT [[
{"file_format_version": "1.0.1", "ICD": {"api_version": "1.4.0", "library_path": "${library}"}}
]])
endfunction()

# A system's own lavapipe is found without our help.
find_library(QUIRE_LAVAPIPE vulkan_lvp NO_CMAKE_SYSTEM_PATH)
if(QUIRE_LAVAPIPE)
  quire_write_driver_manifest(${PROJECT_BINARY_DIR}/${quire_private_dir}/lavapipe.json ${QUIRE_LAVAPIPE})
endif()
