include(${CMAKE_CURRENT_LIST_DIR}/cross.cmake)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER ${environments}/ports/bin/aarch64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${environments}/ports/bin/aarch64-conda-linux-gnu-g++)
set(CMAKE_FIND_ROOT_PATH ${environments}/arm)

# The programs run on Debian's libraries, whose C++ runtime is older than this compiler.
set(CMAKE_EXE_LINKER_FLAGS_INIT -static-libstdc++)
set(CMAKE_CROSSCOMPILING_EMULATOR ${environments}/ports/bin/qemu-execve-aarch64 -L ${environments}/arm-system/root)
