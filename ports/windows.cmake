include(${CMAKE_CURRENT_LIST_DIR}/cross.cmake)

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER ${environments}/mingw/bin/x86_64-w64-mingw32-gcc)
set(CMAKE_CXX_COMPILER ${environments}/mingw/bin/x86_64-w64-mingw32-g++)
set(CMAKE_RC_COMPILER ${environments}/mingw/bin/x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
set(CMAKE_FIND_ROOT_PATH ${environments}/windows/Library)
set(CMAKE_SYSTEM_PREFIX_PATH /)

# The module is built for the Python of Windows, which CMake asks through Wine, with the host's nanobind.
set(Python_EXECUTABLE ${environments}/windows/python.exe)
set(Python_INCLUDE_DIR ${environments}/windows/include)
set(Python_LIBRARY ${environments}/windows/libs/python313.lib)
set(Python_SABI_LIBRARY ${environments}/windows/libs/python3.lib)
set(nanobind_DIR ${environments}/native/lib/python3.12/site-packages/nanobind/cmake CACHE PATH "")
set(NB_SUFFIX .pyd)
set(NB_SUFFIX_S .pyd)
