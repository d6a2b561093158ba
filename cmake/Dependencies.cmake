find_package(fmt 10 REQUIRED)
find_path(QUIRE_UTFCPP_INCLUDE_DIR utf8/core.h PATH_SUFFIXES utf8cpp REQUIRED)

find_package(Threads REQUIRED)
find_package(Taskflow REQUIRED)
include(WgpuNative)

# The library looks for this manifest, relative to its own file, where there is no GPU.
set(quire_private_dir ${CMAKE_INSTALL_LIBDIR}/quire)
set(quire_driver_manifest ${quire_private_dir}/lavapipe.json)
function(quire_write_driver_manifest file library)
  file(CONFIGURE OUTPUT ${file} CONTENT [[
{"file_format_version": "1.0.1", "ICD": {"api_version": "1.4.0", "library_path": "${library}"}}
]])
endfunction()

# A system's own lavapipe is found without our help.
find_library(QUIRE_LAVAPIPE vulkan_lvp NO_CMAKE_SYSTEM_PATH)
if(QUIRE_LAVAPIPE)
  quire_write_driver_manifest(${PROJECT_BINARY_DIR}/${quire_driver_manifest} ${QUIRE_LAVAPIPE})
endif()
