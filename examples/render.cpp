// A Vulkan program draws the points that quire moves, straight from quire's memory, and writes
// their trails to render.png. Its own Vulkan is in renderer.hpp.

#include <array>
#include <cmath>
#include <cstdio>
#include <vector>

#include <png.h>
#include <quire/vulkan.hpp>

#include "renderer.hpp"

namespace {

constexpr std::uint32_t side = 512;
constexpr int frames = 24;
constexpr float step = 0.003F;

struct Planet {
  std::array<float, 2> at;
  std::array<float, 2> velocity;
};

constexpr auto source = R"(
struct Planet { at: vec2f, velocity: vec2f }
override step: f32;
@group(0) @binding(0) var<storage, read_write> planets: array<Planet>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&planets) { return; }
  var planet = planets[id.x];
  let r = length(planet.at);
  planet.velocity -= step * planet.at / (r * r * r);
  planet.at += step * planet.velocity;
  planets[id.x] = planet;
}
)";

/// On a sunflower's spiral, each at the speed of a circular orbit.
std::vector<Planet> first_planets(int count) {
  std::vector<Planet> planets;
  for (int i = 0; i < count; ++i) {
    const float r = 0.15F + 0.8F * std::sqrt(static_cast<float>(i) / static_cast<float>(count));
    const float x = std::cos(2.4F * static_cast<float>(i));
    const float y = std::sin(2.4F * static_cast<float>(i));
    planets.push_back({{r * x, r * y}, {-y / std::sqrt(r), x / std::sqrt(r)}});
  }
  return planets;
}

void move_on_host(Planet& planet) {
  const float r = std::hypot(planet.at[0], planet.at[1]);
  for (const int axis : {0, 1}) {
    planet.velocity[axis] -= step * planet.at[axis] / (r * r * r);
    planet.at[axis] += step * planet.velocity[axis];
  }
}

/// Counts the places of the host's own planets that are dark, and the lit pixels that are no such
/// place.
int count_faults(std::vector<Planet> planets, const std::vector<Pixel>& picture) {
  const auto is_lit = [&](std::size_t i) { return picture[i] != Pixel{0, 0, 0, 255}; };
  const auto pixel_of = [](float x) { return static_cast<std::size_t>((x + 1) / 2 * side); };
  // A device may round a point to a sixteenth of a pixel.
  constexpr std::array slack{-0.25F / side, 0.25F / side};
  std::vector<bool> is_expected(picture.size());
  int faults = 0;
  for (int frame = 0; frame < frames; ++frame) {
    for (Planet& planet : planets) {
      move_on_host(planet);
      bool is_drawn = false;
      for (const float dx : slack) {
        for (const float dy : slack) {
          const std::size_t i = pixel_of(planet.at[1] + dy) * side + pixel_of(planet.at[0] + dx);
          is_expected[i] = true;
          is_drawn |= is_lit(i);
        }
      }
      faults += is_drawn ? 0 : 1;
    }
  }
  for (std::size_t i = 0; i < picture.size(); ++i) faults += is_lit(i) && !is_expected[i] ? 1 : 0;
  return faults;
}

bool write_png(const std::vector<Pixel>& picture, const char* file) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = image.height = side;
  image.format = PNG_FORMAT_RGBA;
  return png_image_write_to_file(&image, file, 0, picture.data(), 0, nullptr) != 0;
}

}  // namespace

int main() {
  // It comes first, so that its device outlives all of quire's handles.
  Renderer renderer(side, sizeof(Planet));

  const quire::Device gpu = quire::vulkan::adopt(renderer.handles(), renderer.made_with());
  const quire::Kernel move = gpu.compile(source, {.overrides = {{"step", step}}});
  const std::vector<Planet> start = first_planets(600);
  const quire::Array<Planet> planets = gpu.upload(start);
  // These stay the same for as long as `planets.generation()` does.
  const std::vector pages = quire::vulkan::pages(planets, "planets");

  for (int frame = 1; frame <= frames; ++frame) {
    move.run({planets});
    // The kernel is now ahead of the draw on the queue, which is all the ordering that it takes.
    gpu.submit();
    const auto turn = quire::vulkan::lock(gpu);
    renderer.draw(pages, static_cast<float>(frame) / frames);
  }

  const auto turn = quire::vulkan::lock(gpu);
  const std::vector<Pixel> picture = renderer.picture();
  const int faults = count_faults(start, picture);
  std::printf("%d frames of %zu planets on %s, with %d pixels wrong\n", frames, start.size(),
              gpu.adapter().name.c_str(), faults);
  const bool stayed_on_device = gpu.stats().bytes_downloaded == 0;
  return write_png(picture, "render.png") && faults == 0 && stayed_on_device ? 0 : 1;
}
