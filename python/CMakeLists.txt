find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind REQUIRED)

# The build tree holds the whole package, so that it can be imported from there.
set(package ${CMAKE_CURRENT_BINARY_DIR}/quire)
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS quire/*.py quire/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  configure_file(${source} ${package}/${name} COPYONLY)
endforeach()

nanobind_add_module(quire_core NB_SUPPRESS_WARNINGS
  arrays.cpp bindings.cpp calls.cpp device.cpp dlpack.cpp jobs.cpp loans.cpp module.cpp parts.cpp
  primitives.cpp reflection.cpp stores.cpp textures.cpp)
target_link_libraries(quire_core PRIVATE quire_convert)
set_target_properties(quire_core PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
nanobind_add_stub(quire_python MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package}
  DEPENDS quire_core)

if(SKBUILD)
  set_target_properties(quire quire_core PROPERTIES INSTALL_RPATH "$ORIGIN")
  install(TARGETS quire_core LIBRARY DESTINATION quire)
  install(TARGETS quire LIBRARY DESTINATION quire NAMELINK_SKIP)
  install(FILES ${package}/_core.pyi DESTINATION quire)
  if(QUIRE_WEBGPU)
    install(FILES ${QUIRE_WGPU_LIBRARY} DESTINATION quire)
  endif()
  quire_install_fmt(quire)
endif()
