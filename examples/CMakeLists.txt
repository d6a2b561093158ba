include(Applications)
find_package(PNG REQUIRED)

# Each checks its own result, so each is a test too.
foreach(name demo first heat particles portable render)
  add_executable(quire_example_${name} ${name}.cpp)
  target_link_libraries(quire_example_${name} PRIVATE quire::quire)
  add_test(NAME example_${name} COMMAND quire_example_${name})
  set_tests_properties(example_${name} PROPERTIES TIMEOUT 300)
endforeach()
target_link_libraries(quire_example_heat PRIVATE PNG::PNG)

target_link_libraries(quire_example_render PRIVATE PNG::PNG ${CMAKE_DL_LIBS})
target_include_directories(quire_example_render SYSTEM PRIVATE ${QUIRE_VULKAN_INCLUDE_DIR})
quire_embed_glsl(quire_example_render render.vert render.frag)
quire_offer_cpu_driver(example_render)
set_tests_properties(example_render PROPERTIES LABELS only_vulkan)

# Its device closes on another thread as the process exits, which a validation layer does not survive.
set_tests_properties(example_portable PROPERTIES ENVIRONMENT_MODIFICATION VK_INSTANCE_LAYERS=unset:)
