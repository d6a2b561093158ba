#include "support/formats.hpp"

#include <algorithm>
#include <vector>

namespace quire {

namespace {

using Formats = std::vector<Format>;

Channel channel_of(std::string_view name) {
  return name.ends_with("uint")   ? Channel::u32
         : name.ends_with("sint") ? Channel::i32
                                  : Channel::f32;
}

void add_plain(Formats& all, const std::string& name, Scalar scalar, u32 count, bool is_storage) {
  all.push_back({.name = name,
                 .channel = channel_of(name),
                 .block = {count * bytes_of(scalar), scalar},
                 .is_storage = is_storage});
}

void add_colours(Formats& all) {
  using enum Scalar;
  constexpr std::array<std::pair<const char*, Scalar>, 12> numbers{{{"8unorm", u8},
                                                                    {"8snorm", i8},
                                                                    {"8uint", u8},
                                                                    {"8sint", i8},
                                                                    {"16unorm", u16},
                                                                    {"16snorm", i16},
                                                                    {"16uint", u16},
                                                                    {"16sint", i16},
                                                                    {"16float", f16},
                                                                    {"32uint", u32},
                                                                    {"32sint", i32},
                                                                    {"32float", f32}}};
  for (const std::string channels : {"r", "rg", "rgba"}) {
    for (const auto& [number, scalar] : numbers)
      add_plain(all, channels + number, scalar, narrow<quire::u32>(channels.size()), true);
  }
  add_plain(all, "bgra8unorm", u8, 4, true);
  for (const char* name : {"rgba8unorm-srgb", "bgra8unorm-srgb"})
    add_plain(all, name, u8, 4, false);
  for (const char* name : {"rgb10a2unorm", "rgb10a2uint", "rg11b10ufloat"})
    add_plain(all, name, u32, 1, true);
  add_plain(all, "rgb9e5ufloat", u32, 1, false);
}

void add_depths(Formats& all) {
  all.push_back({"depth16unorm", Channel::depth, {2, Scalar::u16}});
  for (const char* name :
       {"depth32float", "depth24plus", "depth24plus-stencil8", "depth32float-stencil8"}) {
    all.push_back({name, Channel::depth, {4, Scalar::f32}});
    all.back().has_stencil = all.back().has("stencil");
  }
  all.push_back(
      {.name = "stencil8", .channel = Channel::u32, .block = {1, Scalar::u8}, .has_stencil = true});
}

/// Each comes in two forms.
void add_compressed(Formats& all) {
  const auto add = [&](std::string stem, const char* first, const char* second, u32 bytes,
                       u32 width = 4, u32 height = 4) {
    for (const char* ending : {first, second})
      all.push_back({stem + ending, Channel::f32, {bytes}, width, height});
  };
  add("bc1-rgba-unorm", "", "-srgb", 8);
  add("bc2-rgba-unorm", "", "-srgb", 16);
  add("bc3-rgba-unorm", "", "-srgb", 16);
  add("bc4-r-", "unorm", "snorm", 8);
  add("bc5-rg-", "unorm", "snorm", 16);
  add("bc6h-rgb-", "ufloat", "float", 16);
  add("bc7-rgba-unorm", "", "-srgb", 16);
  add("etc2-rgb8unorm", "", "-srgb", 8);
  add("etc2-rgb8a1unorm", "", "-srgb", 8);
  add("etc2-rgba8unorm", "", "-srgb", 16);
  add("eac-r11", "unorm", "snorm", 8);
  add("eac-rg11", "unorm", "snorm", 16);
  constexpr std::array<u32, 14> widths{4, 5, 5, 6, 6, 8, 8, 8, 10, 10, 10, 10, 12, 12};
  constexpr std::array<u32, 14> heights{4, 4, 5, 5, 6, 5, 6, 8, 5, 6, 8, 10, 10, 12};
  for (std::size_t i = 0; i < widths.size(); ++i) {
    add(fmt::format("astc-{}x{}-unorm", widths[i], heights[i]), "", "-srgb", 16, widths[i],
        heights[i]);
  }
}

}  // namespace

std::span<const Format> formats() {
  // Never destroyed, since a device may be closed during `exit`.
  static const Formats& all = *[] {
    auto* const made = new Formats;
    add_colours(*made);
    add_depths(*made);
    add_compressed(*made);
    return made;
  }();
  return all;
}

const Format* find_format(std::string_view name) {
  const std::span all = formats();
  const auto found = std::ranges::find(all, name, &Format::name);
  return found == all.end() ? nullptr : &*found;
}

const Format& format_named(std::string_view name) {
  const Format* const format = find_format(name);
  if (format == nullptr) {
    fail("there is no texture format '{:.60}'; the names are WebGPU's, such as 'rgba8unorm'", name);
  }
  return *format;
}

}  // namespace quire
