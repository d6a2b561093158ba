#include "support/fail.hpp"

#include <array>
#include <bit>

namespace quire {

void throw_error(fmt::string_view format, fmt::format_args arguments) {
  throw Error(fmt::vformat(format, arguments));
}

std::string quoted_list(const std::vector<std::string>& names) {
  std::string list;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i > 0) list += i + 1 == names.size() ? " and " : ", ";
    list += "'" + names[i] + "'";
  }
  return list.empty() ? "none" : list;
}

std::string readable_bytes(std::uint64_t bytes) {
  constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  const auto unit = static_cast<std::size_t>(std::bit_width(bytes | 1) - 1) / 10;
  const double scaled = static_cast<double>(bytes) / static_cast<double>(1ULL << (10 * unit));
  return fmt::format("{:.4g} {}", scaled, units[unit]);
}

}  // namespace quire
