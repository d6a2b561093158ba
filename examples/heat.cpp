// Heat spreads over a torus by ping-pong, and the result is written to heat.png.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>

#include <png.h>
#include <quire/quire.hpp>

namespace {

constexpr std::uint32_t side = 256;

constexpr auto source = R"(
override side: u32;
@group(0) @binding(0) var<storage, read> now: array<f32>;
@group(0) @binding(1) var<storage, read_write> next: array<f32>;

fn at(x: u32, y: u32) -> f32 { return now[y % side * side + x % side]; }

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let x = id.x + side;
  let y = id.y + side;
  next[id.y * side + id.x] = 0.2 * (at(x, y) + at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1));
}
)";

/// Black, through red and yellow, to white.
bool write_picture(const std::vector<float>& heat, const char* file) {
  const float hottest = std::ranges::max(heat);
  std::vector<png_byte> pixels;
  for (const float value : heat) {
    for (const float threshold : {0.0F, 1.0F, 2.0F}) {
      pixels.push_back(
          static_cast<png_byte>(255 * std::clamp(3 * value / hottest - threshold, 0.0F, 1.0F)));
    }
  }
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = image.height = side;
  image.format = PNG_FORMAT_RGB;
  return png_image_write_to_file(&image, file, 0, pixels.data(), 0, nullptr) != 0;
}

}  // namespace

int main() {
  constexpr std::uint32_t sparks = 24;
  std::vector<float> start(std::size_t{side} * side);
  for (std::uint32_t k = 0; k < sparks; ++k)
    start[(k * k * 37 + 11) % side * side + k * 83 % side] = 1;
  std::vector<float> end(start.size());

  const quire::Device gpu;
  gpu.compile(source, {.overrides = {{"side", side}}})
      .run({quire::in(start), quire::out(end)},
           {.over = {side, side}, .passes = 500, .ping_pong = {"now", "next"}});

  const double total = std::reduce(end.begin(), end.end(), 0.0);
  std::printf("%u sparks left a heat of %.4f in all\n", sparks, total);
  const bool spread = std::ranges::max(end) < 0.01;
  return std::abs(total - sparks) < 0.01 && spread && write_picture(end, "heat.png") ? 0 : 1;
}
