find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
  OPTIONAL_COMPONENTS Development.SABIModule)
if(NOT nanobind_DIR)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(nanobind 2.4 REQUIRED)

# The build tree holds the whole package, so that it can be imported from there.
set(package ${CMAKE_CURRENT_BINARY_DIR}/quire)
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS quire/*.py quire/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  configure_file(${source} ${package}/${name} COPYONLY)
endforeach()

# One module serves every Python from 3.12. For 3.11, nanobind makes an ordinary one.
nanobind_add_module(quire_core STABLE_ABI NB_SUPPRESS_WARNINGS
  arrays.cpp bindings.cpp calls.cpp device.cpp dlpack.cpp jobs.cpp loans.cpp module.cpp parts.cpp
  primitives.cpp reflection.cpp stores.cpp textures.cpp)
target_link_libraries(quire_core PRIVATE quire_convert)
# With an expression, Visual Studio adds no folder for the configuration.
set_target_properties(quire_core PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY $<1:${package}>)
if(WIN32 AND NOT SKBUILD)
  # Python looks for what a module needs beside it, and not on the path.
  add_custom_command(TARGET quire_core POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:quire> ${package})
endif()
nanobind_add_stub(quire_python MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package}
  DEPENDS quire_core)

if(SKBUILD)
  set_target_properties(quire_core PROPERTIES INSTALL_RPATH ${quire_origin})
  if(LINUX)
    target_link_options(quire_core PRIVATE -Wl,--exclude-libs,ALL)
  endif()
  install(TARGETS quire_core LIBRARY DESTINATION quire)
  install(FILES ${package}/_core.pyi DESTINATION quire)
  quire_install_drivers(quire)
endif()
