find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)

# The tests' own code takes longer to optimise than to run, and no fuzzer follows it.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Og> $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=fuzzer-no-link>)

# One ctest entry for each program: opening a device for every case would take most of the time.
function(quire_test name)
  add_executable(quire_${name} ${ARGN})
  target_link_libraries(quire_${name} PRIVATE quire_internals GTest::gmock_main)
  target_compile_definitions(quire_${name} PRIVATE
    QUIRE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}" QUIRE_SHADERS_DIR="${CMAKE_CURRENT_BINARY_DIR}/shaders")
  add_test(NAME ${name} COMMAND quire_${name} --gtest_brief=1)
endfunction()

quire_test(language_tests
  checker_test.cpp constant_test.cpp ir_test.cpp overload_test.cpp uniformity_test.cpp)
quire_test(kernel_tests
  answer_test.cpp job_test.cpp limit_test.cpp random_kernel_test.cpp stream_test.cpp
  tailoring_test.cpp tuning_test.cpp)
quire_test(job_table_tests job_table_test.cpp)
target_link_libraries(quire_job_table_tests PRIVATE nlohmann_json::nlohmann_json)
quire_test(races sanitizer_test.cpp)
quire_test(array_tests
  address_test.cpp array_test.cpp fault_test.cpp host_primitives_test.cpp primitives_test.cpp
  stopping_test.cpp thread_test.cpp)
# That case moves 16 GiB, and asks nothing more of a backend than its neighbours, so it runs once.
set(longest HostPrimitives.ReduceMoreElementsThanAnArrayHolds)
add_test(NAME longest_sum COMMAND quire_array_tests --gtest_brief=1 --gtest_filter=${longest})
set_tests_properties(longest_sum PROPERTIES LABELS only_vulkan)
set_tests_properties(array_tests PROPERTIES ENVIRONMENT GTEST_FILTER=-${longest})
quire_test(texture_tests texture_builtin_test.cpp texture_job_test.cpp texture_test.cpp)
quire_test(frame_tests frame_test.cpp record_test.cpp)

# lavapipe's subgroups then have 4 lanes, or 16.
foreach(bits 128 512)
  add_test(NAME subgroups_of_${bits}_bits
    COMMAND quire_job_table_tests --gtest_brief=1 --gtest_filter=Subgroups.*)
  set_tests_properties(subgroups_of_${bits}_bits PROPERTIES
    ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=${bits} LABELS only_vulkan)
endforeach()

if(quire_is_home)
  include(${CMAKE_CURRENT_SOURCE_DIR}/Linux.cmake)
endif()

# ./dev runs the tests that have no label once on each backend.
set_tests_properties(language_tests PROPERTIES LABELS no_device)

get_directory_property(all_tests TESTS)
set_tests_properties(${all_tests} PROPERTIES TIMEOUT 900)
# The longest starts first, so that it does not end alone.
set_tests_properties(array_tests PROPERTIES COST 1000)
