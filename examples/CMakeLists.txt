find_package(PNG REQUIRED)

# Each checks its own result, so each is a test too.
foreach(name demo first heat particles portable)
  add_executable(quire_example_${name} ${name}.cpp)
  target_link_libraries(quire_example_${name} PRIVATE quire::quire)
  add_test(NAME example_${name} COMMAND quire_example_${name})
endforeach()
target_link_libraries(quire_example_heat PRIVATE PNG::PNG)

# Its device closes on another thread as the process exits, which a validation layer does not survive.
set_tests_properties(example_portable PROPERTIES ENVIRONMENT_MODIFICATION VK_INSTANCE_LAYERS=unset:)
