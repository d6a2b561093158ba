#include "npy.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>
#include <utility>

#include <fmt/ranges.h>

#include "support/numbers.hpp"

namespace quire::cli {

namespace {

using namespace std::string_view_literals;

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t most_header_bytes = 1 << 20;
constexpr int most_depth = 64;

/// A Python literal. A tuple, list or dict is its items; a dict's alternate key and value.
struct Literal {
  char kind = 0;  // the opening bracket or quote, or 0 for a bare word or number
  std::string text;
  std::vector<Literal> items;

  [[nodiscard]] bool is_string() const { return kind == '\'' || kind == '"'; }
};

[[noreturn]] void malformed(std::string_view what) {
  fail("its .npy header is malformed: {}", what);
}

class LiteralParser {
 public:
  LiteralParser(std::string_view text, bool latin1) : rest_(text), latin1_(latin1) {}

  Literal parse(int depth = 0) {
    if (depth > most_depth)
      fail("its .npy header is nested deeper than the limit of {}", most_depth);
    Literal literal{peek(), {}, {}};
    if (const std::size_t bracket = "([{"sv.find(literal.kind); bracket != std::string_view::npos) {
      for (take(); peek() != ")]}"[bracket];) {
        literal.items.push_back(parse(depth + 1));
        if (peek() == ',' || peek() == ':') take();
      }
      take();
    } else if (literal.is_string()) {
      take();
      for (char c = take(); c != literal.kind; c = take())
        append(literal.text, c == '\\' ? take() : c);
    } else {
      literal.kind = 0;
      while (std::isalnum(static_cast<unsigned char>(peek())) != 0) literal.text += take();
      if (literal.text.empty()) malformed("it is not a Python literal");
    }
    return literal;
  }

 private:
  char take() {
    if (rest_.empty()) malformed("it ends too early");
    const char c = rest_[0];
    rest_.remove_prefix(1);
    return c;
  }

  char peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \n"), rest_.size()));
    if (rest_.empty()) malformed("it ends too early");
    return rest_[0];
  }

  /// Versions 1 and 2 are Latin-1, and WGSL's names are UTF-8.
  void append(std::string& text, char c) const {
    const auto code = static_cast<unsigned char>(c);
    if (latin1_ && code >= 0x80) text += static_cast<char>(0xc0 | code >> 6);
    text += latin1_ && code >= 0x80 ? static_cast<char>(code & 0xbf) : c;
  }

  std::string_view rest_;
  bool latin1_;
};

/// What follows the digits, such as Python 2's L or a date's unit, does not matter.
u64 number(std::string_view text) {
  u64 value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{})
    malformed("expected a size");
  return value;
}

u64 total_bytes(const std::vector<u64>& shape, u64 bytes) {
  // An empty axis must not hide that the others are too large for strides.
  u64 bound = std::max<u64>(bytes, 1);
  for (const u64 count : shape) {
    bound = saturated_product(bound, std::max<u64>(count, 1));
    if (bound >> 56 != 0)
      fail("its shape ({}) is over the limit of 2^56 bytes", fmt::join(shape, ", "));
    bytes *= count;
  }
  return bytes;
}

std::vector<u64> shape_of(const Literal& tuple) {
  if (tuple.kind != '(' || std::ssize(tuple.items) > most_depth) malformed("expected a shape");
  std::vector<u64> shape;
  shape.reserve(tuple.items.size());
  for (const Literal& item : tuple.items) shape.push_back(number(item.text));
  return shape;
}

char kind_letter(Scalar scalar) { return name_of(scalar)[0]; }

bool is_complex(const Literal& description) {
  return description.is_string() && description.text.size() > 1 && description.text[1] == 'c';
}

/// For a complex number, that of one part.
DType dtype_of(const Literal& description) {
  DType dtype;
  if (description.is_string()) {
    const std::string_view text = description.text;
    if (text.size() >= 2 && text[1] == 'O') {
      fail("it holds pickled Python objects; save an array of numbers instead");
    }
    if (text.size() < 3) malformed("expected a type");
    dtype.big_endian = text[0] == '>';
    dtype.bytes = total_bytes({number(text.substr(2))}, text[1] == 'U' ? 4 : 1);
    if (is_complex(description)) dtype.bytes /= 2;
    const char kind = is_complex(description) ? 'f' : text[1];
    for (auto s = Scalar::boolean; s <= Scalar::f64;
         s = static_cast<Scalar>(static_cast<int>(s) + 1)) {
      if (kind_letter(s) == kind && bytes_of(s) == dtype.bytes) dtype.scalar = s;
    }
    return dtype;
  }
  for (const Literal& field : description.items) {
    if (field.items.size() < 2) malformed("expected a field");
    // A field with a title has the pair (title, name).
    const Literal& name =
        field.items[0].items.empty() ? field.items[0] : field.items[0].items.back();
    DType::Field parsed{name.text, dtype.bytes, {}, dtype_of(field.items[1])};
    if (field.items.size() > 2) parsed.shape = shape_of(field.items[2]);
    if (is_complex(field.items[1])) parsed.shape.push_back(2);
    dtype.bytes = total_bytes({dtype.bytes + total_bytes(parsed.shape, parsed.type.bytes)}, 1);
    if (!parsed.name.empty()) dtype.fields.push_back(std::move(parsed));
  }
  return dtype;
}

std::string tuple(const std::vector<u64>& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string description_of(const DType& dtype) {
  if (dtype.fields.empty()) return fmt::format("'<{}{}'", kind_letter(dtype.scalar), dtype.bytes);
  std::string text = "[";
  for (const DType::Field& field : dtype.fields) {
    text +=
        fmt::format("('{}', {}, {}), ", field.name, description_of(field.type), tuple(field.shape));
  }
  return text + "]";
}

std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

bool has_npy_magic(std::span<const std::byte> file) { return text_of(file).starts_with(magic); }

Npy read_npy(std::span<const std::byte> file) {
  if (!has_npy_magic(file)) fail("it does not start as a .npy file does");
  const std::string_view text = text_of(file);
  if (text.size() < 12) fail("it is cut off in its header");
  const int version = static_cast<unsigned char>(text[magic.size()]);
  if (version < 1 || version > 3) fail("it is .npy version {}, and only 1 to 3 are known", version);
  const std::size_t start = version == 1 ? 10 : 12;
  std::uint32_t header_bytes = 0;
  std::memcpy(&header_bytes, &text[8], start - 8);
  if (header_bytes > most_header_bytes) {
    fail("its header of {} bytes is over the limit of {}", header_bytes, most_header_bytes);
  }
  if (text.size() - start < header_bytes) fail("it is cut off in its header");

  const Literal header = LiteralParser(text.substr(start, header_bytes), version < 3).parse();
  const auto entry = [&](std::string_view key) -> const Literal& {
    for (std::size_t i = 0; i + 1 < header.items.size(); i += 2) {
      if (header.items[i].text == key) return header.items[i + 1];
    }
    malformed(fmt::format("it has no '{}'", key));
  };
  Npy npy{{dtype_of(entry("descr")), shape_of(entry("shape"))},
          start + header_bytes,
          is_complex(entry("descr"))};
  NdLayout& layout = npy.layout;
  if (layout.item.scalar == Scalar::none && layout.item.fields.empty()) {
    fail("its type '{}' is not one of numbers that a kernel can have, or records of them",
         entry("descr").text);
  }
  const u64 item_bytes = layout.item.bytes * (npy.is_complex ? 2 : 1);
  const u64 needed = total_bytes(layout.shape, item_bytes);
  if (text.size() - npy.data_offset < needed) {
    fail("it is cut off: the shape {} needs {} bytes of data, and it has {}", tuple(layout.shape),
         needed, text.size() - npy.data_offset);
  }
  if (entry("fortran_order").text == "True") {
    u64 stride = item_bytes;
    for (const u64 count : layout.shape)
      layout.strides.push_back(static_cast<std::int64_t>(std::exchange(stride, stride * count)));
    if (npy.is_complex) layout.strides.push_back(static_cast<std::int64_t>(layout.item.bytes));
  }
  if (npy.is_complex) layout.shape.push_back(2);
  return npy;
}

std::string npy_header(const NdLayout& layout, bool as_complex) {
  const std::string description =
      as_complex ? fmt::format("'<c{}'", 2 * layout.item.bytes) : description_of(layout.item);
  const std::vector shape(layout.shape.begin(), layout.shape.end() - (as_complex ? 1 : 0));
  std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}",
                                 description, tuple(shape));
  const bool plain =
      text.size() < 60'000 && std::ranges::none_of(text, [](unsigned char c) { return c >= 0x80; });
  std::string start = std::string(magic) + (plain ? '\1' : '\3') + '\0';
  const std::size_t length_bytes = plain ? 2 : 4;
  text.append(63 - (start.size() + length_bytes + text.size()) % 64, ' ').push_back('\n');
  for (std::size_t i = 0; i < length_bytes; ++i) start += static_cast<char>(text.size() >> (8 * i));
  return start + text;
}

}  // namespace quire::cli
