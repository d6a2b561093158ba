// What a reduction or a scan combines, as WGSL for tiles.wgsl.
#pragma once

#include "primitives/kernels.hpp"

namespace quire::primitives {

struct Operator {
  /// Declares Item, Total and Answer, and `lift`, `combine`, `merge`, `lower` and `neutral`.
  std::string text;
  /// A vector is several items, each in a line of its own.
  Element item;
  u32 total_bytes;
  Element answer;
  /// Whether an answer can stand for a total, so that one kernel serves every level.
  bool is_closed;
  bool commutes = true;
  /// Whether the grouping of operands shows in a result.
  bool rounds = false;
  /// Whether it is a sum of u32, which look_back.wgsl can do.
  bool adds_words = false;
};

/// What the element is made of. Throws unless that is a type of number that the device has.
Scalar number_in(const Device& device, Element element, std::string_view primitive);

Operator built_in(Reduction reduction, Scalar scalar);
/// The sum of u32, each counted as 1 unless it is 0.
Operator count_of_flags();

/// Throws unless the source is right, and its Element is `element`.
Operator operator_of_user(const Device& device, std::string_view source, Element element,
                          bool needs_identity);

}  // namespace quire::primitives
