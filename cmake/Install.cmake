# What quire needs at run time goes in a folder of its own, so an installation can be moved and
# needs no variable set.

include(CMakePackageConfigHelpers)

set_target_properties(quire PROPERTIES INSTALL_RPATH "$ORIGIN/quire")
install(TARGETS quire EXPORT quire FILE_SET HEADERS)
if(QUIRE_WEBGPU)
  install(FILES ${QUIRE_WGPU_LIBRARY} DESTINATION ${quire_private_dir})
endif()
quire_install_fmt(${quire_private_dir})

if(QUIRE_TOOLS)
  set_target_properties(quire_command PROPERTIES
    INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR};$ORIGIN/../${quire_private_dir}")
  install(TARGETS quire_command)
  # Those that were linked, under their SONAMEs. CMake's own search can take the system's instead.
  get_target_property(miniz_library miniz::miniz LOCATION)
  foreach(library ${PNG_LIBRARY_RELEASE} ${ZLIB_LIBRARY_RELEASE} ${miniz_library})
    file(REAL_PATH ${library} file)
    if(file MATCHES "([^/]+[.]so[.][0-9]+)[.0-9]*$")
      install(FILES ${file} DESTINATION ${quire_private_dir} RENAME ${CMAKE_MATCH_1})
    endif()
  endforeach()
endif()

if(QUIRE_BUNDLE_DRIVER)
  find_library(QUIRE_VULKAN_LOADER libvulkan.so.1 REQUIRED)
  quire_write_driver_manifest(${PROJECT_BINARY_DIR}/install/lavapipe.json ./libvulkan_lvp.so)
  install(FILES ${PROJECT_BINARY_DIR}/install/lavapipe.json DESTINATION ${quire_private_dir})
  # The C and C++ runtimes are the system's, which a GPU's driver must share.
  install(CODE "
    if(POLICY CMP0207)
      cmake_policy(SET CMP0207 NEW)
    endif()
    file(GET_RUNTIME_DEPENDENCIES MODULES ${QUIRE_LAVAPIPE} RESOLVED_DEPENDENCIES_VAR needed
      PRE_EXCLUDE_REGEXES [[^(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+))\\.so]])
    file(INSTALL \${needed} ${QUIRE_LAVAPIPE} ${QUIRE_VULKAN_LOADER} FOLLOW_SYMLINK_CHAIN
      DESTINATION \${CMAKE_INSTALL_PREFIX}/${quire_private_dir} MESSAGE_NEVER)")
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/quire)
install(EXPORT quire NAMESPACE quire:: FILE quireConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(quireConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/quireConfigVersion.cmake DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME quire-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
include(CPack)
