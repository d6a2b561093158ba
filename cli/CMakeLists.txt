find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(miniz REQUIRED GLOBAL)

add_library(quire_npy OBJECT npy.cpp)
target_include_directories(quire_npy PUBLIC .)
target_link_libraries(quire_npy PUBLIC quire_convert)

add_executable(quire_command arguments.cpp data.cpp files.cpp formats.cpp handles.cpp images.cpp
  inspect.cpp main.cpp npz.cpp png.cpp run.cpp)
set_target_properties(quire_command PROPERTIES OUTPUT_NAME quire)
target_link_libraries(quire_command PRIVATE quire_npy CLI11::CLI11 nlohmann_json::nlohmann_json
  PNG::PNG ZLIB::ZLIB miniz::miniz)
target_compile_definitions(quire_command PRIVATE QUIRE_VERSION="${PROJECT_VERSION}")
