// Each frame spawns particles and steers a few. Only those cross to the device.

#include <array>
#include <cinttypes>
#include <cstdio>
#include <random>

#include <quire/quire.hpp>

namespace {

using Vec2 = std::array<float, 2>;

constexpr auto source = R"(
@group(0) @binding(0) var<storage, read> velocity: array<vec2f>;
@group(0) @binding(1) var<storage, read_write> position: array<vec2f>;
@group(0) @binding(2) var<uniform> dt: f32;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x < arrayLength(&position) { position[id.x] += dt * velocity[id.x]; }
}
)";

}  // namespace

int main() {
  const quire::Device gpu({.page_bytes = 1 << 18});
  quire::Mirror<Vec2> velocity = gpu.mirror<Vec2>();      // the host decides these
  const quire::Array<Vec2> position = gpu.array<Vec2>();  // and the device these

  quire::Sequence frame;
  const std::size_t move = frame.add(
      gpu.compile(source),
      {{"velocity", velocity.array()}, {"position", position}, {"dt", quire::uniform(0.0F)}});

  std::mt19937 random(1);
  const auto any_way = [&] {
    return Vec2{static_cast<float>(random() % 9) - 4, static_cast<float>(random() % 9) - 4};
  };
  std::vector<Vec2> expected;
  for (int number = 0; number < 100; ++number) {
    for (int spawned = 0; spawned < 1000; ++spawned) velocity.push_back(any_way());
    for (int steered = 0; steered < 50; ++steered)
      velocity.set(random() % velocity.size(), any_way());
    velocity.flush();
    position.resize(velocity.size());

    const float dt = number % 2 == 0 ? 0.25F : 0.5F;
    frame.set(move, {"dt", quire::uniform(dt)});
    frame.run();

    expected.resize(velocity.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
      for (const std::size_t axis : {0, 1}) expected[i][axis] += dt * velocity.get(i)[axis];
    }
  }
  std::printf("%" PRIu64 " particles in %" PRIu64 " pages, for %" PRIu64 " bytes uploaded\n",
              position.size(), position.page_count(), gpu.stats().bytes_uploaded);
  return position.read() == expected ? 0 : 1;
}
