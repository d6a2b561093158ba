# What quire needs at run time goes in a folder of its own, so an installation can be moved and
# needs no variable set.

include(CMakePackageConfigHelpers)

set_target_properties(quire PROPERTIES INSTALL_RPATH ${quire_origin}/quire)
install(TARGETS quire EXPORT quire FILE_SET HEADERS)
quire_install_drivers(${quire_private_dir})

if(QUIRE_TOOLS)
  set_target_properties(quire_command PROPERTIES
    INSTALL_RPATH "${quire_origin}/../${CMAKE_INSTALL_LIBDIR};${quire_origin}/../${quire_private_dir}")
  install(TARGETS quire_command)
endif()

if(QUIRE_TOOLS AND QUIRE_BUNDLE_DRIVER)
  # Those that were linked, under their SONAMEs. CMake's own search can take the system's instead.
  set(libraries ${PNG_LIBRARY_RELEASE} ${ZLIB_LIBRARY_RELEASE})
  if(QUIRE_NPZ)
    get_target_property(miniz_library miniz::miniz LOCATION)
    list(APPEND libraries ${miniz_library})
  endif()
  foreach(library IN LISTS libraries)
    file(REAL_PATH ${library} file)
    if(file MATCHES "([^/]+[.]so[.][0-9]+)[.0-9]*$")
      install(FILES ${file} DESTINATION ${quire_private_dir} RENAME ${CMAKE_MATCH_1})
    endif()
  endforeach()
endif()

if(QUIRE_BUNDLE_DRIVER)
  quire_write_driver_manifest(${PROJECT_BINARY_DIR}/install/lavapipe.json ./${quire_lavapipe_file})
  install(FILES ${PROJECT_BINARY_DIR}/install/lavapipe.json DESTINATION ${quire_private_dir}
    COMPONENT cpu_driver)
  # The C and C++ runtimes are the system's, which a GPU's driver must share.
  install(CODE "
    if(POLICY CMP0207)
      cmake_policy(SET CMP0207 NEW)
    endif()
    file(GET_RUNTIME_DEPENDENCIES MODULES ${QUIRE_LAVAPIPE} RESOLVED_DEPENDENCIES_VAR needed
      PRE_EXCLUDE_REGEXES [[^(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+))\\.so]])
    foreach(library IN LISTS needed ITEMS ${QUIRE_LAVAPIPE})
      cmake_path(GET library FILENAME name)
      file(REAL_PATH \${library} file)
      file(INSTALL \${file} RENAME \${name} DESTINATION \${CMAKE_INSTALL_PREFIX}/${quire_private_dir}
        TYPE FILE MESSAGE_NEVER)
    endforeach()" COMPONENT cpu_driver)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/quire)
install(EXPORT quire NAMESPACE quire:: FILE quireConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(quireConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/quireConfigVersion.cmake DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
