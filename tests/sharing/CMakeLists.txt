include(Applications)

set(manual ${PROJECT_SOURCE_DIR}/docs/sharing.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} page)

# Each links the shared library, as an application does, and runs the manual's code for its API.
function(quire_sharing_test api)
  set(target quire_sharing_${api})
  add_executable(${target} sharing_test.cpp ${ARGN})
  target_link_libraries(${target} PRIVATE quire::quire fmt::fmt-header-only GTest::gmock_main)
  target_include_directories(${target} PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR}
    $<TARGET_PROPERTY:quire_support,INTERFACE_INCLUDE_DIRECTORIES>)
  string(REGEX MATCH "```c\\+\\+\n([^`]*${api}::adopt[^`]*)```" block "${page}")
  file(CONFIGURE OUTPUT manual/${api}.inc CONTENT "@CMAKE_MATCH_1@" @ONLY)
  add_test(NAME sharing_${api} COMMAND ${target} --gtest_brief=1)
  set_tests_properties(sharing_${api} PROPERTIES LABELS only_${api} TIMEOUT 300)
  quire_offer_cpu_driver(sharing_${api})
endfunction()

quire_sharing_test(vulkan vulkan_test.cpp)
target_compile_definitions(quire_sharing_vulkan PRIVATE QUIRE_ON_VULKAN)
target_include_directories(quire_sharing_vulkan SYSTEM PRIVATE ${QUIRE_VULKAN_INCLUDE_DIR})
target_link_libraries(quire_sharing_vulkan PRIVATE ${CMAKE_DL_LIBS})
quire_embed_glsl(quire_sharing_vulkan point.vert point.frag)
add_test(NAME sharing_as_gpu COMMAND quire_sharing_vulkan --gtest_brief=1 --gtest_filter=Adopted.*:Closing.*)
set_tests_properties(sharing_as_gpu PROPERTIES LABELS only_vulkan TIMEOUT 300 ENVIRONMENT QUIRE_POSE_AS_GPU=1)
quire_offer_cpu_driver(sharing_as_gpu)

if(QUIRE_WEBGPU)
  quire_sharing_test(webgpu wgpu_test.cpp)
  target_link_libraries(quire_sharing_webgpu PRIVATE quire::wgpu)
  target_include_directories(quire_own_wgpu SYSTEM PRIVATE ${QUIRE_WGPU_INCLUDE_DIR})
endif()
