#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#ifndef QUIRE_API
#ifdef _WIN32
#define QUIRE_API __declspec(dllimport)
#else
#define QUIRE_API __attribute__((visibility("default")))
#endif
#endif

namespace quire {

/// A place in a kernel's source. Both count from 1, and the column counts characters.
struct Position {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

/// A bad kernel, binding or argument, or a device that is full or lost.
class QUIRE_API Error : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    /// The kernel's text, or its entry point or overrides.
    source,
    /// A call's bindings or arguments, or an access that a checked job caught.
    job,
    /// There is not enough of it. The device can still be used.
    memory,
    /// The device is gone, or could not be opened.
    lost,
    /// A fault in quire itself.
    internal,
  };

  explicit Error(const std::string& message, Position position = {})
      : Error(Kind::job, message, position) {}
  Error(Kind kind, const std::string& message, Position position = {})
      : std::runtime_error(message), kind_(kind), position_(position) {}

  [[nodiscard]] Kind kind() const { return kind_; }
  /// Where the kernel is at fault; zeros for an error that has no place in the source.
  [[nodiscard]] Position position() const { return position_; }

 private:
  Kind kind_;
  Position position_;
};

/// As the enumerator is spelled.
QUIRE_API std::string_view name_of(Error::Kind kind);

}  // namespace quire
