#include "ir/source.hpp"

#include <algorithm>

#include <utf8/core.h>

namespace quire::ir {

namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; }

struct Line {
  u32 number = 1;
  std::size_t begin = 0;
  std::size_t end = 0;
};

Line line_at(std::string_view text, std::size_t offset) {
  Line line;
  while (line.end < text.size()) {
    const std::size_t break_bytes = line_break_bytes(text.substr(line.end));
    if (break_bytes == 0) {
      ++line.end;
    } else if (line.end + break_bytes > offset) {
      break;
    } else {
      line = {line.number + 1, line.end + break_bytes, line.end + break_bytes};
    }
  }
  return line;
}

}  // namespace

std::size_t line_break_bytes(std::string_view text) {
  if (text.empty()) return 0;
  if (text[0] >= '\n' && text[0] <= '\r') return text.starts_with("\r\n") ? 2 : 1;
  if (text.starts_with("\u0085")) return 2;
  return text.starts_with("\u2028") || text.starts_with("\u2029") ? 3 : 0;
}

Source::Source(std::string_view text, std::string_view file) : file_(file) {
  if (text.size() > limit::source_bytes) {
    quire::fail("{}: the source has {} bytes, over the limit of {}", file, text.size(),
                limit::source_bytes);
  }
  had_byte_order_mark_ = utf8::starts_with_bom(text.begin(), text.end());
  if (had_byte_order_mark_) text.remove_prefix(3);
  const auto valid = std::min(utf8::find_invalid(text.begin(), text.end()) - text.begin(),
                              std::ranges::find(text, '\0') - text.begin());
  text_ = text.substr(0, static_cast<std::size_t>(valid));
  if (text_.size() < text.size()) {
    const auto at = static_cast<u32>(text_.size());
    fail({at, at + 1}, "the source is not UTF-8 text (byte 0x{:02x}); save it as UTF-8",
         static_cast<unsigned char>(text[at]));
  }
}

Position Source::position(u32 offset) const {
  const Line line = line_at(text_, offset);
  const std::string_view before = text().substr(line.begin, offset - line.begin);
  return {line.number, static_cast<u32>(std::ranges::count_if(before, starts_character)) + 1};
}

std::string Source::locate(Span span) const {
  if (span.empty()) return file_;
  const Position at = position(span.begin);
  return fmt::format("{}:{}:{}", file_, at.line, at.column);
}

std::string Source::locate_line(Span span) const {
  return fmt::format("{}:{}", file_, position(span.begin).line);
}

Error Source::error(Span span, std::string_view message) const {
  if (span.empty()) return {Error::Kind::source, fmt::format("{}: {}", file_, message)};

  // Generated and minified sources have very long lines, of which the part near the span will do.
  constexpr std::size_t context_bytes = 100;
  const Line line = line_at(text_, span.begin);
  std::size_t from = span.begin - std::min<std::size_t>(span.begin - line.begin, context_bytes);
  std::size_t to = std::min(line.end, span.begin + context_bytes);
  while (!starts_character(text_[from])) --from;
  while (!starts_character(text_[to])) --to;

  std::string shown = text_.substr(from, to - from);
  std::ranges::replace_if(shown, [](unsigned char c) { return c != '\t' && c < ' '; }, ' ');
  std::string carets;
  for (std::size_t at = from; at < std::min<std::size_t>(to, span.begin); ++at) {
    if (starts_character(text_[at])) carets += text_[at] == '\t' ? '\t' : ' ';
  }
  carets += '^';
  for (std::size_t at = span.begin + 1; at < std::min<std::size_t>(to, span.end); ++at) {
    if (starts_character(text_[at])) carets += '^';
  }
  return {Error::Kind::source,
          fmt::format("{}: {}\n  {}\n  {}", locate(span), message, shown, carets),
          position(span.begin)};
}

void Source::throw_at(Span span, fmt::string_view format, fmt::format_args arguments) const {
  throw error(span, fmt::vformat(format, arguments));
}

}  // namespace quire::ir
