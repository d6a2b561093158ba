#include "convert/sizes.hpp"

#include <cctype>
#include <charconv>

namespace quire {

u64 parse_amount(std::string_view text, std::string_view what) {
  u64 count = 0;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  const std::string_view unit = text.substr(static_cast<std::size_t>(end - text.data()));
  const std::size_t power =
      unit.empty() ? 0 : std::string_view("BKMGT").find(static_cast<char>(std::toupper(unit[0])));
  const std::string_view rest = unit.substr(unit.empty() ? 0 : 1);
  if (power == std::string_view::npos || (!rest.empty() && rest != "B" && rest != "iB") ||
      count == 0 || count >> (62 - 10 * power) != 0) {
    fail("{}: '{}' is not a size such as 4096, 64K or 1GiB", what, text);
  }
  return count << (10 * power);
}

}  // namespace quire
