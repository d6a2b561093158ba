#include "arguments.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "convert/sizes.hpp"
#include "os/process.hpp"
#include "support/numbers.hpp"
#include "support/textures.hpp"

namespace quire::cli {

namespace {

std::vector<std::string_view> split(std::string_view text) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 0; at <= text.size(); at += parts.back().size() + 1) {
    parts.push_back(text.substr(at, text.find(',', at) - at));
  }
  return parts;
}

template <class T>
std::optional<T> parse(std::string_view text, auto... base) {
  text.remove_prefix(std::min(text.find_first_not_of(" +"), text.size()));
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

/// Apple's `from_chars` takes floats only from macOS 26.
std::optional<double> parse_real(const std::string& text) {
  char* end = nullptr;
  errno = 0;
  const double value = std::strtod(text.c_str(), &end);
  const bool is_lost = errno == ERANGE && (value == 0 || std::isinf(value));
  return end != text.c_str() && *end == 0 && !is_lost ? std::optional(value) : std::nullopt;
}

Number parse_number(std::string_view text, std::string_view name) {
  if (text == "true" || text == "false") return std::int64_t{text == "true" ? 1 : 0};
  if (const auto hex =
          text.starts_with("0x") ? parse<std::uint64_t>(text.substr(2), 16) : std::nullopt)
    return *hex;
  if (const auto whole = parse<std::int64_t>(text)) return *whole;
  if (const auto large = parse<std::uint64_t>(text)) return *large;
  if (const auto real = parse_real(std::string(text))) return *real;
  fail("--set {}: '{}' is not a number", name, text);
}

Grid parse_grid(std::string_view text, std::string_view flag) {
  if (text.empty()) return {};
  const std::vector<std::string_view> parts = split(text);
  if (parts.size() > 3) fail("{} takes one to three sizes, not {}", flag, parts.size());
  std::array<std::uint64_t, 3> size{1, 1, 1};
  std::ranges::transform(parts, size.begin(),
                         [&](std::string_view part) { return parse_count(part, flag); });
  return {size[0], size[1], size[2]};
}

bool are_one_file(const std::string& a, const std::string& b) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  if (fs::equivalent(a, b, unknown)) return true;
  const fs::path whole = fs::weakly_canonical(fs::absolute(a, unknown), unknown);
  return !whole.empty() && whole == fs::weakly_canonical(fs::absolute(b, unknown), unknown);
}

}  // namespace

Assignments assignments(std::string_view flag, const std::vector<std::string>& words) {
  Assignments pairs;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == word.size())
      fail("{} takes NAME=VALUE, not '{}'", flag, word);
    const std::string name = word.substr(0, equals);
    if (std::ranges::any_of(pairs, [&](const auto& pair) { return pair.first == name; }))
      fail("{} names '{}' twice", flag, name);
    pairs.emplace_back(name, word.substr(equals + 1));
  }
  return pairs;
}

std::uint64_t parse_count(std::string_view text, std::string_view what) {
  const std::optional count = parse<std::int64_t>(text);
  if (!count || *count < 0) fail("{}: '{}' is not a whole number from 0 up", what, text);
  return static_cast<std::uint64_t>(*count);
}

std::vector<std::int64_t> parse_size(std::string_view text, std::string_view what) {
  std::vector<std::int64_t> size;
  for (const std::string_view part : split(text))
    size.push_back(static_cast<std::int64_t>(parse_count(part, what)));
  return size;
}

std::vector<std::uint64_t> parse_shape(std::string_view text, std::string_view what) {
  // NumPy 1 reads no more.
  constexpr std::size_t most_axes = 32;
  std::vector<std::uint64_t> shape;
  std::uint64_t count = 1;
  for (const std::string_view part : split(text)) {
    shape.push_back(parse_count(part, what));
    count = saturated_product(count, std::max<std::uint64_t>(shape.back(), 1));
    if (count > UINT32_MAX)
      fail("{}: {} is over WGSL's limit of {} elements", what, text, UINT32_MAX);
  }
  if (shape.size() > most_axes)
    fail("{}: {} axes are over the limit of {}", what, shape.size(), most_axes);
  return shape;
}

SamplerOptions parse_sampler(std::string_view text, std::string_view what) {
  std::vector<std::string> known;
  const auto words_among = [&](const auto& names, std::size_t most) {
    known.insert(known.end(), names.begin(), names.end());
    std::vector<std::string> words;
    for (const std::string_view word : split(text)) {
      if (std::ranges::count(names, word) > 0) words.emplace_back(word);
    }
    if (words.size() > most) fail("{}: it cannot be {} at once", what, quoted_list(words));
    return words;
  };
  const std::vector filters = words_among(Sampling::filters, 1);
  const std::vector addresses = words_among(Sampling::addresses, 3);
  const std::vector comparisons = words_among(std::span(Sampling::comparisons).subspan(1), 1);
  for (const std::string_view word : split(text)) {
    if (std::ranges::count(known, word) == 0)
      fail("{}: there is no '{}', only {}", what, word, quoted_list(known));
  }
  SamplerOptions options;
  if (!filters.empty()) options.filter = filters[0];
  if (!comparisons.empty()) options.compare = comparisons[0];
  const std::array axes{&options.address, &options.address_v, &options.address_w};
  for (std::size_t axis = 0; axis < addresses.size(); ++axis) *axes[axis] = addresses[axis];
  return options;
}

void fail_for_second_source(const std::string& name) {
  fail("'{}' is given by more than one of --in, --set, --len and --alias", name);
}

void fail_for_alias(const std::string& name, const std::string& other) {
  fail("--alias {0}={1}: give '{1}' with --in or --len", name, other);
}

void ask_for_trace(const Arguments& arguments) {
  if (arguments.trace.empty()) return;
  if (arguments.trace == "-") fail("--trace takes a file, and cannot print");
  // It is emptied before any of these is read.
  std::vector<std::string> others{arguments.kernel};
  for (const auto& [name, file] : assignments("--in", arguments.in))
    others.insert(others.end(), {file, file.substr(0, file.rfind(':'))});
  for (const auto& [name, file] : assignments("--out", arguments.out)) others.push_back(file);
  for (const std::string& other : others) {
    if (are_one_file(arguments.trace, other))
      fail("--trace {}: the job already uses that file", arguments.trace);
  }
  os::set_variable("QUIRE_TRACE", arguments.trace);
}

DeviceOptions device_options(const Arguments& arguments) {
  DeviceOptions options{.adapter = arguments.device,
                        .timeout = Seconds(arguments.timeout),
                        .backend = arguments.backend};
  const Assignments outputs = assignments("--out", arguments.out);
  if (std::ranges::count(outputs, "-", &Assignment::second) > 0)
    options.on_print = [](const std::string& line) { fmt::print(stderr, "{}\n", line); };
  if (!arguments.page_size.empty())
    options.page_bytes = parse_amount(arguments.page_size, "--page-size");
  for (const auto& [name, value] : assignments("--limit", arguments.limit)) {
    const std::string what = "--limit " + name;
    if (name == "memory") {
      options.memory_limit = parse_amount(value, what);
    } else if (name == "workgroups" || name == "storage-buffers") {
      const std::uint64_t count = parse_count(value, what);
      if (count == 0) fail("{} must be at least 1", what);
      (name == "workgroups" ? options.max_workgroups : options.max_storage_buffers) =
          static_cast<std::uint32_t>(std::min<std::uint64_t>(count, UINT32_MAX));
    } else {
      fail("there is no limit '{}'; there is 'workgroups', 'storage-buffers' and 'memory'", name);
    }
  }
  return options;
}

RunOptions run_options(const Arguments& arguments) {
  RunOptions options{.over = parse_grid(arguments.over, "--over"),
                     .groups = parse_grid(arguments.groups, "--groups"),
                     .passes = arguments.passes,
                     .checked = arguments.checked,
                     .sanitize = arguments.sanitize};
  if (!arguments.ping_pong.empty()) {
    const std::vector<std::string_view> names = split(arguments.ping_pong);
    if (names.size() != 2 || names[0].empty())
      fail("--ping-pong takes IN,OUT, not '{}'", arguments.ping_pong);
    options.ping_pong = {std::string(names[0]), std::string(names[1])};
  }
  return options;
}

Settings::Settings(const Arguments& arguments, const Reflection& reflection) {
  for (const auto& [name, text] : assignments("--set", arguments.set)) {
    const std::string root = name.substr(0, name.find('.'));
    const auto resource = std::ranges::find(reflection.resources, root, &Resource::name);
    if (resource != reflection.resources.end() && resource->handle) {
      fail("--set {}: it is {}, which is given by {}", name, resource->type->name,
           resource->handle->is_texture() ? "--in or --len" : "--sampler");
    }
    std::vector<Number> numbers;
    for (const std::string_view part : split(text)) numbers.push_back(parse_number(part, name));
    if (root != name || numbers.size() > 1 || resource != reflection.resources.end()) {
      by_resource[root][name] = std::move(numbers);
    } else {
      overrides[name] =
          std::visit([](auto number) { return static_cast<double>(number); }, numbers[0]);
    }
  }
}

}  // namespace quire::cli
