find_package(CLI11 2.3 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_package(ZLIB 1.2.9 REQUIRED)

add_library(quire_npy OBJECT npy.cpp)
target_include_directories(quire_npy PUBLIC .)
target_link_libraries(quire_npy PUBLIC quire_convert)

add_executable(quire_command arguments.cpp data.cpp files.cpp formats.cpp handles.cpp images.cpp
  inspect.cpp main.cpp npz.cpp png.cpp run.cpp)
set_target_properties(quire_command PROPERTIES OUTPUT_NAME quire)
target_link_libraries(quire_command PRIVATE quire_npy quire_os CLI11::CLI11
  nlohmann_json::nlohmann_json PNG::PNG ZLIB::ZLIB)
target_compile_definitions(quire_command PRIVATE QUIRE_VERSION="${PROJECT_VERSION}")

if(QUIRE_NPZ)
  find_package(miniz 3 REQUIRED GLOBAL)
  target_sources(quire_command PRIVATE zip.cpp)
  target_link_libraries(quire_command PRIVATE miniz::miniz)
else()
  target_sources(quire_command PRIVATE zip_absent.cpp)
endif()

if(MSVC)
  target_sources(quire_command PRIVATE ../src/os/windows/program.manifest)
  # Or its debugging data would have the library's name.
  set_target_properties(quire_command PROPERTIES PDB_NAME quire_command)
elseif(WIN32)
  enable_language(RC)
  target_sources(quire_command PRIVATE ../src/os/windows/program.rc)
endif()
