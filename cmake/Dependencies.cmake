find_path(QUIRE_UTFCPP_INCLUDE_DIR utf8/core.h PATH_SUFFIXES utf8cpp NO_CMAKE_FIND_ROOT_PATH REQUIRED)

if(EMSCRIPTEN)
  # The host's headers serve, though its package is for wider pointers.
  find_path(QUIRE_FMT_INCLUDE_DIR fmt/format.h NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  add_library(fmt::fmt-header-only INTERFACE IMPORTED)
  target_include_directories(fmt::fmt-header-only INTERFACE ${QUIRE_FMT_INCLUDE_DIR})
  target_compile_definitions(fmt::fmt-header-only INTERFACE FMT_HEADER_ONLY FMT_USE_LOCALE=0)
  return()
endif()

# For headers that come without a version that CMake can read: stops unless FILE matches PATTERN.
function(quire_require_in file pattern wanted)
  file(STRINGS ${file} found REGEX ${pattern} LIMIT_COUNT 1)
  if(NOT found)
    message(FATAL_ERROR "quire needs ${wanted}, which ${file} is not part of")
  endif()
endfunction()

# The library links nothing but the system's own: all of these are headers.
find_package(fmt 10 REQUIRED)
find_package(Threads REQUIRED)
find_package(Taskflow REQUIRED)
if(Taskflow_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "quire needs Taskflow 3.4 or later, not ${Taskflow_VERSION}")
endif()
find_package(SPIRV-Headers REQUIRED)
find_path(QUIRE_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h REQUIRED)
quire_require_in(${QUIRE_VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h
  VK_KHR_shader_float_controls2 "Vulkan's headers 1.3.276")
find_path(QUIRE_VMA_INCLUDE_DIR vk_mem_alloc.h PATH_SUFFIXES vma REQUIRED)
quire_require_in(${QUIRE_VMA_INCLUDE_DIR}/vk_mem_alloc.h vmaGetAllocationInfo2 "VulkanMemoryAllocator 3.1")

# The library looks here, relative to its own file, for what it loads.
set(quire_private_dir ${CMAKE_INSTALL_LIBDIR}/quire)
if(APPLE)
  set(quire_origin @loader_path)
else()
  set(quire_origin $ORIGIN)
endif()

# Puts a library in the build tree's private folder.
function(quire_offer_library file name)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${quire_private_dir})
  file(CREATE_LINK ${file} ${PROJECT_BINARY_DIR}/${quire_private_dir}/${name} SYMBOLIC COPY_ON_ERROR)
endfunction()

include(WgpuNative)

# The Vulkan loader is opened by name, so a library that is not yet installed needs the path of one
# that is not the system's.
find_library(QUIRE_VULKAN_LOADER NAMES libvulkan.so.1 libvulkan.1.dylib)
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
set(quire_lavapipe_file ${CMAKE_SHARED_LIBRARY_PREFIX}vulkan_lvp${CMAKE_SHARED_LIBRARY_SUFFIX})
find_file(QUIRE_LAVAPIPE ${quire_lavapipe_file} PATH_SUFFIXES lib bin NO_CMAKE_SYSTEM_PATH)
if(QUIRE_LAVAPIPE)
  quire_offer_library(${QUIRE_LAVAPIPE} ${quire_lavapipe_file})
  quire_write_driver_manifest(${PROJECT_BINARY_DIR}/${quire_private_dir}/lavapipe.json ${QUIRE_LAVAPIPE})
endif()

# What stands between the library and a GPU's driver.
function(quire_install_drivers destination)
  if(QUIRE_WEBGPU)
    install(FILES ${QUIRE_WGPU_LIBRARY} DESTINATION ${destination})
  endif()
  if(QUIRE_BUNDLE_DRIVER)
    find_library(QUIRE_VULKAN_LOADER libvulkan.so.1 REQUIRED)
    file(REAL_PATH ${QUIRE_VULKAN_LOADER} loader)
    install(FILES ${loader} DESTINATION ${destination} RENAME libvulkan.so.1)
  endif()
endfunction()
