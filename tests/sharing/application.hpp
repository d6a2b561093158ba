// What the applications on the two APIs have in common. Each is a class `Application`, with a
// device of its own or one that quire has lent, and these calls:
//
//   buffer   makes one with those words, for those uses
//   target   makes a texture, and clears it by drawing
//   wrap     gives either to quire
//   read     copies a page or a texture of words on the queue, and waits
//   write    copies words to a page on the queue, and does not wait
//   copy     the same, from a page
//   draw     draws a point for each index, at the pixel of that number, whose value is the sum of
//            its vertex and its word of the table
//   lose     ends the device
//
// They add no barrier against quire's work, and take no lock.
#pragma once

#include "support.hpp"
#include "support/textures.hpp"

namespace quire::test {

/// Of every target.
inline constexpr u32 width = 64;
inline constexpr u32 height = 2;
inline constexpr u32 pixels = width * height;

enum class Target : std::uint8_t { words, multisampled, depth24 };
/// What the first two are cleared to, and the third.
inline constexpr u32 cleared_word = 7;
inline constexpr float cleared_depth = 0.25;

/// The fewest that quire can run with, or f64 as well.
enum class Features : std::uint8_t { fewest, with_f64 };

}  // namespace quire::test
