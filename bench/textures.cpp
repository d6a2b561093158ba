// A picture's blur, from one texture on the device to another.

#include "bench.hpp"
#include "embedded/blur.hpp"
#include "raw_wgpu.hpp"

namespace quire::bench {

namespace {

using Texels = std::vector<std::uint8_t>;

/// A device may round a mean to either side.
void check_blur(std::string_view who, const Texels& picture, const Texels& blurred, i64 side) {
  const auto near = [&](i64 at) { return std::clamp<i64>(at, 0, side - 1); };
  const u64 wrong = total_of(picture.size(), [&](u64 i) {
    const auto texel = static_cast<i64>(i / 4);
    int sum = 0;
    for (i64 y = texel / side - 2; y <= texel / side + 2; ++y) {
      for (i64 x = texel % side - 2; x <= texel % side + 2; ++x)
        sum += picture[static_cast<u64>(near(y) * side + near(x)) * 4 + i % 4];
    }
    return std::abs(25 * blurred[i] - sum) < 25 ? 0U : 1U;
  });
  if (wrong > 0) fail("blur by {}: {} results are wrong", who, wrong);
}

}  // namespace

void textures() {
  constexpr std::string_view work = "blur 4096^2";
  const u32 side = std::max(4096U >> (shrink / 2), 64U);
  Texels picture(u64{side} * side * 4);
  in_parallel(picture.size(), [&](u64 i) { picture[i] = narrow<std::uint8_t>(hash(i, 1) >> 24); });

  const Device gpu;
  const Kernel blur = gpu.compile(embedded::blur);
  const Texture source = gpu.texture({side, side}, "rgba8unorm");
  const Texture result = gpu.texture({side, side}, "rgba8unorm");
  source.write(picture);
  report(work, "quire", queued_seconds(gpu, [&] { blur.run({source, result}); }));
  check_blur("quire", picture, result.read<std::uint8_t>(), side);

  raw::Gpu plain(gpu.adapter().name);
  WGPUTexture from =
      plain.texture(side, side, WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst);
  WGPUTexture to =
      plain.texture(side, side, WGPUTextureUsage_StorageBinding | WGPUTextureUsage_CopySrc);
  plain.write(from, std::as_bytes(std::span(picture)));
  const raw::Job job = plain.job(embedded::blur, "main", {}, {from, to});
  const std::array<u32, 3> groups{side / 16, side / 16, 1};
  report(work, "wgpu", queued_seconds(plain, [&] { plain.dispatch(job, groups); }));
  Texels blurred(picture.size());
  plain.read(to, std::as_writable_bytes(std::span(blurred)));
  check_blur("raw wgpu-native", picture, blurred, side);
}

}  // namespace quire::bench
