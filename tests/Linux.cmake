# The tests that need SPIRV-Tools, the validation layer, Node or more of Linux than a port has.

include(Applications)
find_package(SPIRV-Tools REQUIRED)

quire_test(pure_tests
  bounds_test.cpp choice_test.cpp feature_test.cpp filled_test.cpp golden_test.cpp hazard_test.cpp
  plan_test.cpp range_test.cpp spirv_test.cpp writer_test.cpp)
target_link_libraries(quire_pure_tests PRIVATE nlohmann_json::nlohmann_json SPIRV-Tools)
quire_test(model_tests random_index_test.cpp random_job_test.cpp random_loop_test.cpp)
target_link_libraries(quire_model_tests PRIVATE SPIRV-Tools)
quire_test(validation_tests validation_test.cpp)
target_include_directories(quire_validation_tests SYSTEM PRIVATE ${QUIRE_VULKAN_INCLUDE_DIR})
quire_offer_cpu_driver(validation_tests)

if(QUIRE_WEBGPU)
  quire_test(webgpu_tests webgpu_test.cpp)
  target_link_libraries(quire_webgpu_tests PRIVATE quire_raw_wgpu)
  quire_offer_cpu_driver(webgpu_tests)

  add_executable(quire_own_wgpu own_wgpu_test.cpp)
  target_link_libraries(quire_own_wgpu PRIVATE quire::quire GTest::gtest_main ${CMAKE_DL_LIBS})
  set_target_properties(quire_own_wgpu PROPERTIES ENABLE_EXPORTS ON)
  add_test(NAME own_wgpu COMMAND quire_own_wgpu --gtest_brief=1)
  set_tests_properties(webgpu_tests own_wgpu PROPERTIES LABELS only_webgpu)
endif()

add_subdirectory(sharing)

# The library neither takes nor gives a name of either API, so it cannot clash with a program's.
add_test(NAME symbols COMMAND ${CMAKE_NM} --dynamic --demangle $<TARGET_FILE:quire>)
set_tests_properties(symbols PROPERTIES
  PASS_REGULAR_EXPRESSION quire::adapters FAIL_REGULAR_EXPRESSION " ((wgpu|vk|vma|Vma)[A-Z]|vk::)")

find_package(CLI11 REQUIRED)
add_executable(quire_soak soak/large.cpp soak/main.cpp soak/mixed.cpp)
target_link_libraries(quire_soak PRIVATE quire_internals CLI11::CLI11)
add_test(NAME short_soak COMMAND quire_soak --operations 4000)

# With a target's own include path, a header from the wrong layer must not compile.
function(quire_test_layering target header)
  add_test(NAME layering_${target} COMMAND ${CMAKE_CXX_COMPILER} -E -x c++ /dev/null -include ${header}
    "-I$<JOIN:$<TARGET_PROPERTY:quire_${target},INCLUDE_DIRECTORIES>,;-I>" COMMAND_EXPAND_LISTS)
  set_tests_properties(layering_${target} PROPERTIES
    PASS_REGULAR_EXPRESSION "${header}(: No such file|' file not found)|only the backend" LABELS no_device)
endfunction()
quire_test_layering(ir wgsl/lower.hpp)
quire_test_layering(passes wgsl/lower.hpp)
quire_test_layering(write passes/shape.hpp)
quire_test_layering(compile plan/job.hpp)
quire_test_layering(plan backend/backend.hpp)
quire_test_layering(backend ir/module.hpp)
quire_test_layering(runtime webgpu.h)
quire_test_layering(api vulkan/vulkan.hpp)
quire_test_layering(command api/access.hpp)

# Tint validates the shaders that the golden tests write.
find_program(QUIRE_NODE node)
if(QUIRE_NODE)
  add_test(NAME tint COMMAND ${QUIRE_NODE} ${PROJECT_SOURCE_DIR}/web/test/tint.js ${CMAKE_CURRENT_BINARY_DIR}/shaders)
  set_tests_properties(pure_tests PROPERTIES FIXTURES_SETUP shaders)
  set_tests_properties(tint PROPERTIES FIXTURES_REQUIRED shaders LABELS no_device
    SKIP_REGULAR_EXPRESSION "Cannot find package")
endif()

set_tests_properties(pure_tests symbols PROPERTIES LABELS no_device)
set_tests_properties(validation_tests PROPERTIES LABELS only_vulkan SKIP_REGULAR_EXPRESSION SKIPPED)
