#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#define QUIRE_API __attribute__((visibility("default")))

namespace quire {

/// A place in a kernel's source. Both count from 1, and the column counts characters.
struct Position {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

/// A bad kernel, binding or argument, or a device that is full or lost.
class QUIRE_API Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, Position position = {})
      : std::runtime_error(message), position_(position) {}

  /// Where the kernel is at fault; zeros for an error that has no place in the source.
  [[nodiscard]] Position position() const { return position_; }

 private:
  Position position_;
};

}  // namespace quire
