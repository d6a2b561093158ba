#include "backend/webgpu_formats.hpp"

namespace quire::backend {

namespace {

using Has = std::function<bool(const char*)>;

bool is_16_bit_norm(const Format& format) {
  return format.is_colour() && (format.has("16unorm") || format.has("16snorm"));
}

/// Null for one that every device has.
const char* feature_for(const Format& format) {
  if (format.is_compressed()) {
    return format.has("bc")     ? "texture-compression-bc"
           : format.has("astc") ? "texture-compression-astc"
                                : "texture-compression-etc2";
  }
  if (format.name == "depth32float-stencil8") return "depth32float-stencil8";
  return is_16_bit_norm(format) ? "texture-formats-tier1" : nullptr;
}

Uses storage_uses(const Format& format, const Has& has) {
  if (!format.is_storage) return 0;
  if (format.has("bgra")) return has("bgra8unorm-storage") ? use::storage : 0;
  const bool is_core = format.has("32") || (format.has("rgba") && !is_16_bit_norm(format));
  if (!is_core && !has("texture-formats-tier1")) return 0;
  const bool is_in_tier2 =
      (format.has("rgba") || !format.has("rg")) && !format.has("snorm") && !is_16_bit_norm(format);
  const bool reads_and_writes = format.has("r32") || (is_in_tier2 && has("texture-formats-tier2"));
  return reads_and_writes ? use::any_storage : use::storage | use::storage_read;
}

Uses uses_of(const Format& format, const Has& has) {
  if (const char* feature = feature_for(format); feature != nullptr && !has(feature)) return 0;
  constexpr Uses sampled = use::sampled | use::cube;
  if (format.name == "depth32float") return sampled | use::copy_from;
  if (format.channel == Channel::depth && format.name != "depth16unorm") return sampled;
  const bool filters = format.channel == Channel::f32 && !is_16_bit_norm(format) &&
                       (!format.has("32float") || has("float32-filterable"));
  return sampled | use::copies | (filters ? use::filtered : 0) | storage_uses(format, has);
}

}  // namespace

std::array<Uses, format_count> webgpu_format_uses(const Has& has) {
  std::array<Uses, format_count> uses{};
  for (const Format& format : formats()) uses.at(index_of(format)) = uses_of(format, has);
  return uses;
}

}  // namespace quire::backend
