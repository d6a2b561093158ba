# For the examples and tests that make a device of their own, and draw with it.

include_guard(GLOBAL)

find_program(QUIRE_GLSLANG glslang REQUIRED)

# Gives a target the SPIR-V of each NAME.STAGE as the array NAME_STAGE, in "spirv/NAME_STAGE.h". It
# is made while configuring, which an edit repeats, so that the linter finds it before any build.
function(quire_embed_glsl target)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated}/spirv)
  foreach(file IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER ${file} name)
    execute_process(COMMAND ${QUIRE_GLSLANG} --quiet -V --vn ${name} -o ${generated}/${name} ${file}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
    file(COPY_FILE ${generated}/${name} ${generated}/spirv/${name}.h ONLY_IF_DIFFERENT)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${generated})
endfunction()

# A program that makes its own device looks for drivers before quire can offer the one it carries.
function(quire_offer_cpu_driver)
  if(QUIRE_LAVAPIPE)
    set_property(TEST ${ARGN} APPEND PROPERTY ENVIRONMENT_MODIFICATION
      VK_ADD_DRIVER_FILES=path_list_append:${PROJECT_BINARY_DIR}/${quire_private_dir}/lavapipe.json)
  endif()
endfunction()
