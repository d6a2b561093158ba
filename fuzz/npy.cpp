// Reads a .npy file, and converts it for resources of each kind, as the command does.

#include "npy.hpp"

#include "target.hpp"

namespace quire::fuzz {

namespace {

constexpr std::string_view kernel = R"(
  enable f16;
  struct Inner { n: atomic<u32>, m: mat2x3f }
  struct Record { x: f32, v: vec3i, inner: array<Inner, 2>, pad: u32 }
  struct Listed { count: u32, items: array<vec2h> }
  @group(0) @binding(0) var<storage> floats: array<f32>;
  @group(0) @binding(1) var<storage> vectors: array<vec3u>;
  @group(0) @binding(2) var<storage> wide: array<array<i64, 2>>;
  @group(0) @binding(3) var<storage, read_write> records: array<Record>;
  @group(0) @binding(4) var<storage> listed: Listed;
  @group(0) @binding(5) var<uniform> matrix: mat2x3f;
  @group(0) @binding(6) var<storage> pairs: array<vec2f>;)";

void convert(const Resource& resource, const NdLayout& layout, const std::byte* items) {
  const Converter converter(resource, layout);
  std::vector<std::byte> wgsl(converter.bytes());
  converter.to_wgsl(items, wgsl);
  if (converter.identical() && !std::equal(wgsl.begin(), wgsl.end(), items)) {
    found("a layout is called identical, and is not", resource.name);
  }
}

}  // namespace

void try_input(std::string_view input) {
  static const Reflection reflection = reflect(kernel);
  const std::span file = std::as_bytes(std::span(input));
  const cli::Npy npy = cli::read_npy(file);
  for (const Resource& resource : reflection.resources) {
    try {
      convert(resource, npy.layout, file.data() + npy.data_offset);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): most files fit few of the resources
    }
  }
}

}  // namespace quire::fuzz
