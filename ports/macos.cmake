include(${CMAKE_CURRENT_LIST_DIR}/cross.cmake)

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(zig ${environments}/ports/bin/zig)
set(CMAKE_CXX_COMPILER ${zig} c++ -target aarch64-macos.13.3)
set(CMAKE_FIND_ROOT_PATH ${environments}/macos)

# Zig has no SDK, and none of Apple's tools. These are only for installing.
set(CMAKE_OSX_SYSROOT "" CACHE PATH "")
set(CMAKE_INSTALL_NAME_TOOL true CACHE FILEPATH "")
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_AR ${zig} CACHE FILEPATH "")
set(CMAKE_CXX_ARCHIVE_CREATE "<CMAKE_AR> ar qcs <TARGET> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_FINISH "")
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
