# What the toolchains share. ./dev makes their environments under .env/.

cmake_path(SET environments NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../.env)

# Dependencies that are only headers are the host's. They come last, so as to hide none of the target's.
string(APPEND CMAKE_CXX_FLAGS_INIT " -idirafter ${environments}/native/include")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(QUIRE_LAVAPIPE "" CACHE FILEPATH "The host's is of no use")
