#pragma once

#include <string>
#include <string_view>

#include "ir/limits.hpp"

namespace quire::ir {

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

  /// It is not part of the text.
  [[nodiscard]] bool had_byte_order_mark() const { return had_byte_order_mark_; }

  [[nodiscard]] Position position(u32 offset) const;
  /// "file:line:column".
  [[nodiscard]] std::string locate(Span span) const;
  /// "file:line".
  [[nodiscard]] std::string locate_line(Span span) const;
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
  bool had_byte_order_mark_ = false;
};

/// The length in bytes of the line break that `text` starts with, or 0.
std::size_t line_break_bytes(std::string_view text);

}  // namespace quire::ir
