# Makes each file's text available to a target as quire::embedded::NAME, in "embedded/NAME.hpp".
# WGSL loses the comments and the layout that a browser would have to download.
function(quire_embed target)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file STEM name)
    file(READ ${file} text)
    if(file MATCHES "\\.wgsl$")
      string(REGEX REPLACE "//[^\n]*" "" text "${text}")
      string(REGEX REPLACE "[ \n]+" " " text "${text}")
      string(REGEX REPLACE " ?([{}(),;:]) ?" "\\1" text "${text}")
      # Not after `>`, with which `=` would make one token.
      string(REGEX REPLACE "([^>]) ([=+*%]|[+=!]=) " "\\1\\2" text "${text}")
    endif()
    file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/generated/embedded/${name}.hpp @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace quire::embedded {
inline constexpr std::string_view @name@ = R"quire(@text@)quire";
}
]])
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
endfunction()
