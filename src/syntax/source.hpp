#pragma once

#include <string>
#include <string_view>

#include "support/numbers.hpp"

namespace quire::syntax {

/// Far above real use. They bound time, memory and the depth of recursion, here and in naga.
namespace limit {
inline constexpr u64 source_bytes = 4 * mebibyte;
/// Parentheses, calls, template lists and blocks inside each other.
inline constexpr u32 nesting = 100;
/// Operators in a chain, `else if` clauses, and declarations that each use the next.
inline constexpr u32 chain = 512;
/// A name, or a type as it is spelled without aliases.
inline constexpr u64 name_bytes = 1024;
/// Members of a struct, resources, and overrides.
inline constexpr u64 list = 1024;
/// Parameters of a function, and compute entry points.
inline constexpr u64 short_list = 255;
/// Any type. No device binds more.
inline constexpr u64 type_bytes = 2 * gibibyte - 1;
/// Members of a struct and of all the structs in it.
inline constexpr u64 type_parts = 4096;
/// One value, or one variable in the function or private address space.
inline constexpr u64 local_bytes = 64 * kibibyte;
/// An entry point with every call written out: its operations, and its larger variables together.
inline constexpr u64 operations = u64{1} << 22;
inline constexpr u64 invocation_bytes = 512 * kibibyte;
/// Operations that are copied to be rid of pointers.
inline constexpr u64 copied_operations = u64{1} << 19;
}  // namespace limit

/// Byte offsets in the author's source. Generated code has the empty span.
struct Span {
  u32 begin = 0;
  u32 end = 0;

  [[nodiscard]] bool empty() const { return begin == end; }
};

/// A kernel's text, known to be UTF-8, and the diagnostics that point into it.
class Source {
 public:
  Source(std::string_view text, std::string_view file);

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::string_view text(Span span) const {
    return text().substr(span.begin, span.end - span.begin);
  }

  [[nodiscard]] Position position(u32 offset) const;
  /// "file:line:column".
  [[nodiscard]] std::string locate(Span span) const;
  /// The message after its location, then the line with carets under the span.
  [[nodiscard]] Error error(Span span, std::string_view message) const;

  template <class... Args>
  [[noreturn]] void fail(Span span, fmt::format_string<Args...> format, Args&&... arguments) const {
    throw_at(span, format.get(), fmt::make_format_args(arguments...));
  }

 private:
  [[noreturn]] void throw_at(Span span, fmt::string_view format, fmt::format_args arguments) const;

  std::string text_;
  std::string file_;
};

/// The length in bytes of the line break that `text` starts with, or 0.
std::size_t line_break_bytes(std::string_view text);

}  // namespace quire::syntax
