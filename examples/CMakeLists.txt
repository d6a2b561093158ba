find_package(PNG REQUIRED)

# Each checks its own result, so each is a test too.
function(quire_example name)
  add_executable(quire_example_${name} ${name}.cpp)
  target_link_libraries(quire_example_${name} PRIVATE quire::quire ${ARGN})
  add_test(NAME example_${name} COMMAND quire_example_${name})
  add_test(NAME sanitized_${name} COMMAND quire_example_${name})
  set_tests_properties(example_${name} sanitized_${name} PROPERTIES TIMEOUT 300)
  set_tests_properties(sanitized_${name} PROPERTIES ENVIRONMENT QUIRE_SANITIZE=1 LABELS only_vulkan)
endfunction()

quire_example(demo)
quire_example(first)
quire_example(heat PNG::PNG)
quire_example(particles)
quire_example(portable)

# Its device closes on another thread as the process exits, which a validation layer does not survive.
set_tests_properties(example_portable sanitized_portable PROPERTIES
  ENVIRONMENT_MODIFICATION VK_INSTANCE_LAYERS=unset:)

if(quire_is_home)
  include(Applications)
  quire_example(render PNG::PNG ${CMAKE_DL_LIBS})
  target_include_directories(quire_example_render SYSTEM PRIVATE ${QUIRE_VULKAN_INCLUDE_DIR})
  quire_embed_glsl(quire_example_render render.vert render.frag)
  quire_offer_cpu_driver(example_render sanitized_render)
  set_tests_properties(example_render PROPERTIES LABELS only_vulkan)
  # Its status also says that nothing was downloaded, as the sanitizer's report is.
  set_tests_properties(sanitized_render PROPERTIES PASS_REGULAR_EXPRESSION "with 0 pixels wrong")
endif()
