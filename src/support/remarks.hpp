// What a front end knows of a binding, and its bytes do not tell.
#pragma once

#include <quire/binding.hpp>

#include "support/numbers.hpp"

namespace quire {

struct detail::Remarks {
  /// It was given as uint8 for floats, which are then read from its bytes.
  bool has_bytes_for_floats = false;
  /// The members that it leaves out as padding, such as "Params.pad0".
  std::vector<std::string> left_out{};
  /// A member that it has as a field of another place or type, for records on the device.
  std::string misplaced{};
  /// It is on the device, and holds complex numbers of another scalar than the kernel's.
  bool has_other_floats = false;
  /// The size of a scalar, if it is a device array whose vectors of three lack their padding.
  u32 triple_scalar_bytes = 0;

  bool operator==(const Remarks&) const = default;

  [[nodiscard]] Binding attach_to(Binding binding) const {
    if (*this != Remarks{}) binding.remarks_ = std::make_shared<Remarks>(*this);
    return binding;
  }
};

}  // namespace quire
