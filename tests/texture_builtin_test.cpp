// Each builtin on each type of texture, against a model of it on the host.

#include <cmath>

#include "textures.hpp"

namespace quire::test {
namespace {

using Points = std::vector<Vec4>;

/// Each texel is one more than its (x, y, slice, level), so a result tells where it came from.
Texture labelled(const Extent& size, TextureOptions options = {}) {
  const Texture texture = shared_device().texture(size, "rgba16float", options);
  for (u32 level = 0; level < options.levels; ++level) {
    Words lengths = texture.level(level).size();
    lengths.resize(2, 1);
    std::vector<std::array<Half, 4>> texels(texture.level(level).bytes() / 8);
    for (u32 i = 0; i < texels.size(); ++i) {
      const u32 row = i / lengths[0];
      const u32 slice = row / lengths[1];
      texels[i] = {Half(i % lengths[0] + 1), Half(row % lengths[1] + 1), Half(slice + 1),
                   Half(level + 1)};
    }
    texture.level(level).write(texels);
  }
  return texture;
}

/// In 65535ths. No two are within 16 of each other.
float depth_at(u32 x, u32 y, u32 layer, u32 level = 0) {
  return static_cast<float>(16 * (1 + x + 4 * y + 16 * layer + 256 * level));
}

/// 4 x 4, in two levels.
Texture depths(u32 layers) {
  const Texture texture = shared_device().texture({4, 4}, "depth16unorm", {layers, 2});
  for (const u32 level : {0U, 1U}) {
    const u32 side = 4 >> level;
    std::vector<std::uint16_t> texels(texture.level(level).bytes() / 2);
    for (u32 i = 0; i < texels.size(); ++i)
      texels[i] =
          static_cast<std::uint16_t>(depth_at(i % side, i / side % side, i / side / side, level));
    texture.level(level).write(texels);
  }
  return texture;
}

/// An expression of the texture `t`, the sampler `s` and a point `p`, which is `n` as integers.
struct Call {
  std::string expression;
  std::function<Vec4(Vec4)> expected;
};

class Probe {
 public:
  Probe(const std::string& type, std::vector<Call> calls, const std::string& sampler = "sampler")
      : calls_(std::move(calls)), kernel_(shared_device().compile(source(type, sampler))) {}

  void check(const Texture& texture, const Points& points,
             const SamplerOptions& sampler = {}) const {
    Points got(points.size() * calls_.size());
    kernel_.run(
        {{"t", texture}, {"s", Sampler(sampler)}, {"points", in(points)}, {"got", out(got)}},
        {.over = points.size()});
    for (std::size_t i = 0; i < got.size(); ++i) {
      const Call& call = calls_[i % calls_.size()];
      const Vec4& point = points[i / calls_.size()];
      EXPECT_THAT(got[i], testing::Pointwise(testing::FloatNear(0.03F), call.expected(point)))
          << call.expression << " at " << testing::PrintToString(point) << " with "
          << sampler.filter << ", " << sampler.address << ", " << sampler.compare;
    }
  }

 private:
  [[nodiscard]] std::string source(const std::string& type, const std::string& sampler) const {
    std::string body = "let p = points[id.x]; let n = vec4i(p);\n";
    for (std::size_t i = 0; i < calls_.size(); ++i)
      body +=
          fmt::format("got[{} * id.x + {}] = vec4f({});\n", calls_.size(), i, calls_[i].expression);
    return kernel_with({"t: " + type, "s: " + sampler, "<storage> points: array<vec4f>",
                        "<storage, read_write> got: array<vec4f>"},
                       body, "8");
  }

  std::vector<Call> calls_;
  Kernel kernel_;
};

auto always(Vec4 value) {
  return [value](Vec4) { return value; };
}

Vec4 four(float value) { return {value, value, value, value}; }

/// The label of the texel that an index stands for, on an axis of that length.
float addressed(float index, float length, const std::string& address = "clamp-to-edge") {
  if (address == "clamp-to-edge") return 1 + std::clamp(index, 0.F, length - 1);
  const float period = address == "repeat" ? length : 2 * length;
  const float within = index - period * std::floor(index / period);
  return 1 + (within < length ? within : period - 1 - within);
}

float sampled(float at, float length, const std::string& filter, const std::string& address,
              float offset = 0) {
  const float texel = at * length + offset;
  if (filter == "nearest") return addressed(std::floor(texel), length, address);
  const float left = std::floor(texel - 0.5F);
  return std::lerp(addressed(left, length, address), addressed(left + 1, length, address),
                   texel - 0.5F - left);
}

/// Inside and outside of a texture of up to 8 a side, never on the edge of a texel.
Points scattered_points() {
  Points points;
  for (int i = 0; i < 40; ++i) {
    const auto coordinate = [&](int step) {
      return static_cast<float>(2 * (i * step % 64) - 47) / 32;
    };
    points.push_back(
        {coordinate(5), coordinate(11), coordinate(23), static_cast<float>(i % 5 - 1)});
  }
  return points;
}

TEST(TextureBuiltins, LoadGivesTheTexelOrZeros) {
  Points points;
  for (const float x : {-1.F, 0.F, 2.F, 4.F, 5.F, 1e9F, -2e9F}) {
    for (const float other : {-1.F, 0.F, 1.F, 2.F, 3.F}) {
      points.insert(points.end(), {{x, other, 0, 0},
                                   {other, x, 1, 0},
                                   {0, 0, x, other},
                                   {other, 0, 0, x},
                                   {x, 0, other, 1}});
    }
  }
  // Of a texture of 5 x 3. Layers do not halve.
  const auto within = [](Vec4 p, float slices, float levels, bool halves = false) {
    const auto length = [&](float first) {
      return std::max(std::floor(first / std::exp2(p[3])), 1.F);
    };
    const bool is_inside = std::ranges::min(p) >= 0 && p[3] < levels && p[0] < length(5) &&
                           p[1] < length(3) && p[2] < (halves ? length(slices) : slices);
    return is_inside ? Vec4{p[0] + 1, p[1] + 1, p[2] + 1, p[3] + 1} : Vec4{};
  };
  const auto check = [&](const std::string& type, const Texture& texture, const char* arguments,
                         const std::function<Vec4(Vec4)>& expected) {
    SCOPED_TRACE(type);
    const auto call = [&](const char* from) {
      return fmt::format("textureLoad(t, {})", fmt::format(fmt::runtime(arguments), from));
    };
    Probe(type, {{call("n"), expected}, {call("vec4u(n)"), expected}}).check(texture, points);
  };
  const Texture flat = labelled({5, 3}, {.levels = 3});
  const Texture layers = labelled({5, 3}, {.layers = 3, .levels = 2});
  const Texture volume = labelled({5, 3, 4}, {.levels = 3});
  const auto first_level = [&](Vec4 p) { return within({p[0], p[1], 0, 0}, 1, 1); };
  check("texture_1d<f32>", labelled({5}), "{0}.x, {0}.w",
        [&](Vec4 p) { return within({p[0], 0, 0, p[3]}, 1, 1); });
  check("texture_2d<f32>", flat, "{0}.xy, {0}.w",
        [&](Vec4 p) { return within({p[0], p[1], 0, p[3]}, 1, 3); });
  check("texture_2d_array<f32>", layers, "{0}.xy, {0}.z, n.w",
        [&](Vec4 p) { return within(p, 3, 2); });
  check("texture_3d<f32>", volume, "{0}.xyz, {0}.w", [&](Vec4 p) { return within(p, 4, 3, true); });
  check("texture_external", flat, "{0}.xy", first_level);
  check("texture_storage_1d<rgba16float, read>", labelled({5}), "{0}.x",
        [&](Vec4 p) { return within({p[0]}, 1, 1); });
  check("texture_storage_2d<rgba16float, read>", flat, "{0}.xy", first_level);
  check("texture_storage_2d_array<rgba16float, read>", layers, "{0}.xy, n.z",
        [&](Vec4 p) { return within({p[0], p[1], p[2]}, 3, 1); });
  check("texture_storage_3d<rgba16float, read>", volume, "{0}.xyz",
        [&](Vec4 p) { return within({p[0], p[1], p[2]}, 4, 1); });
}

TEST(TextureBuiltins, ConstantIndicesMayBeOutOfRangeToo) {
  Probe("texture_2d_array<f32>", {{"textureLoad(t, vec2(1, 0), 2, 1)", always({2, 1, 3, 2})},
                                  {"textureLoad(t, vec2(-1, 0), 0, 0)", always({})},
                                  {"textureLoad(t, vec2(0u), -1, 0)", always({})},
                                  {"textureLoad(t, vec2(0), 0, 99u)", always({})}})
      .check(labelled({5, 3}, {.layers = 3, .levels = 2}), {{}});
  Probe("texture_1d<f32>",
        {{"textureLoad(t, 4, 0)", always({5, 1, 1, 1})}, {"textureLoad(t, -4, 0)", always({})}})
      .check(labelled({5}), {{}});
}

TEST(TextureBuiltins, StoresOutOfRangeAreDropped) {
  const auto check = [](const char* type, const Texture& texture, const char* place) {
    // Everything from -2 to 5 on each axis that it has.
    shared_device()
        .compile(kernel_with(
            {fmt::format("t: texture_storage_{}<r32uint, write>", type)},
            fmt::format("let n = vec3i(id) - 2; let unused = vec3i({});\n"
                        "textureStore(t, {}, vec4(u32(dot(n * unused, vec3(1, 3, 6)) + 1)));",
                        texture.bytes() == 12   ? "1, 0, 0"
                        : texture.bytes() == 24 ? "1, 1, 0"
                                                : "1",
                        place)))
        .run({texture}, {.over = {8, 8, 8}});
    EXPECT_EQ(texture.read<u32>(), counting(texture.bytes() / 4, 1U)) << type;
  };
  const Device& device = shared_device();
  check("1d", device.texture({3}, "r32uint"), "n.x");
  check("3d", device.texture({3, 2, 4}, "r32uint"), "n");
  const Texture all = device.texture({6, 4}, "r32uint", {.layers = 5, .levels = 3});
  check("2d", all.level(1).layer(0), "vec2u(n.xy)");
  check("2d_array", all.level(1, 2).layer(2, 2), "n.xy, n.z");
  EXPECT_EQ(all.read<u32>(), Words(120));
  EXPECT_EQ(all.level(1).layer(1).read<u32>(), Words(6));
  EXPECT_EQ(all.level(1).layer(4).read<u32>(), Words(6));
  EXPECT_EQ(all.level(2).read<u32>(), Words(5));
}

TEST(TextureBuiltins, QueriesSeeThePartThatIsBound) {
  const auto check = [](const std::string& type, const Texture& texture, const char* expression,
                        Vec4 expected) {
    SCOPED_TRACE(type);
    Probe(type, {{fmt::format("vec4u({})", expression), always(expected)}})
        .check(texture, {{1, 99, -1}});
  };
  const Texture square =
      shared_device().texture({20, 20}, "rgba8unorm", {.layers = 19, .levels = 4});
  const Texture wide = shared_device().texture({21, 6}, "rgba8unorm", {.layers = 3, .levels = 4});
  const Texture volume = shared_device().texture({9, 5, 3}, "rgba8unorm", {.levels = 3});
  const Texture line = shared_device().texture({9}, "rgba8unorm");
  const char* const of_array =
      "textureDimensions(t, n.x), textureNumLayers(t), textureNumLevels(t)";
  const char* const of_one =
      "textureDimensions(t), textureDimensions(t, 1u).x, textureNumLevels(t)";
  check("texture_1d<f32>", line,
        "textureDimensions(t), textureDimensions(t, 0), textureNumLevels(t), 0", {9, 9, 1});
  check("texture_2d<f32>", wide.layer(2).level(1, 2), of_one, {10, 3, 5, 2});
  check("texture_2d<f32>", wide.layer(0), "textureDimensions(t, n.y), textureDimensions(t, n.z)",
        {2, 1, 2, 1});
  check("texture_2d_array<f32>", wide, of_array, {10, 3, 3, 4});
  check("texture_2d_array<f32>", wide.layer(1).level(1, 3), of_array, {5, 1, 1, 3});
  check("texture_3d<f32>", volume, "textureDimensions(t, n.x), textureNumLevels(t)", {4, 2, 1, 3});
  check("texture_cube<f32>", square.layer(5, 6), of_one, {20, 20, 10, 4});
  check("texture_cube_array<f32>", square.layer(1, 18), of_array, {10, 10, 3, 4});
  check("texture_depth_2d", depths(1), of_one, {4, 4, 2, 2});
  check("texture_depth_2d_array", depths(3), of_array, {2, 2, 3, 2});
  check("texture_depth_cube", depths(6), of_one, {4, 4, 2, 2});
  check("texture_depth_cube_array", depths(12), of_array, {2, 2, 2, 2});
  check("texture_external", wide.layer(1), "textureDimensions(t), 0, 0", {21, 6});
  check("texture_storage_1d<rgba8unorm, write>", line, "textureDimensions(t)", four(9));
  check("texture_storage_2d_array<rgba8unorm, write>", wide.level(2, 2),
        "textureDimensions(t), textureNumLayers(t), 0", {5, 1, 3});
  check("texture_storage_3d<rgba8unorm, read>", volume.level(1), "textureDimensions(t), 0",
        {4, 2, 1});
}

TEST(TextureBuiltins, SamplersFilterAndAddressEachAxis) {
  SamplerOptions with;
  const auto at = [&](Vec4 p, Vec4 offset, u32 axes) {
    Vec4 texel{sampled(p[0], 8, with.filter, with.address, offset[0]), 1, 1, 1};
    if (axes > 1) texel[1] = sampled(p[1], 4, with.filter, with.address_v, offset[1]);
    if (axes > 2) texel[2] = sampled(p[2], 2, with.filter, with.address_w, offset[2]);
    return texel;
  };
  const auto plain = [&](u32 axes, Vec4 offset = {}) {
    return [=](Vec4 p) { return at(p, offset, axes); };
  };
  const auto layered = [&](Vec4 offset = {}) {
    return [=](Vec4 p) {
      Vec4 texel = at(p, offset, 2);
      texel[2] = addressed(p[3], 3);
      return texel;
    };
  };
  const auto within_edges = [&](Vec4 p) {
    return Vec4{sampled(p[0], 8, with.filter, "clamp-to-edge"),
                sampled(p[1], 4, with.filter, "clamp-to-edge"), 1, 1};
  };
  const std::vector<std::pair<Probe, Texture>> probes{
      {{"texture_1d<f32>", {{"textureSampleLevel(t, s, p.x, 0)", plain(1)}}}, labelled({8})},
      {{"texture_2d<f32>",
        {{"textureSampleLevel(t, s, p.xy, 0)", plain(2)},
         {"textureSampleLevel(t, s, p.xy, 0, vec2(-8, 7))", plain(2, {-8, 7})},
         {"textureSampleGrad(t, s, p.xy, vec2(0), vec2(0), vec2(1, 2) - 3)", plain(2, {-2, -1})},
         {"textureSampleBaseClampToEdge(t, s, p.xy)", within_edges}}},
       labelled({8, 4}, {.levels = 2})},
      {{"texture_external", {{"textureSampleBaseClampToEdge(t, s, p.xy)", within_edges}}},
       labelled({8, 4})},
      {{"texture_2d_array<f32>",
        {{"textureSampleLevel(t, s, p.xy, n.w, 0)", layered()},
         {"textureSampleLevel(t, s, p.xy, u32(max(n.w, 0)), 0, vec2(1))", layered({1, 1})},
         {"textureSampleGrad(t, s, p.xy, n.w, vec2(0), vec2(0), vec2(0, 3))", layered({0, 3})}}},
       labelled({8, 4}, {.layers = 3})},
      {{"texture_3d<f32>",
        {{"textureSampleLevel(t, s, p.xyz, 0)", plain(3)},
         {"textureSampleGrad(t, s, p.xyz, vec3(0), vec3(0), vec3(3, -2, 1))",
          plain(3, {3, -2, 1})}}},
       labelled({8, 4, 2})}};
  const auto& modes = Sampling::addresses;
  for (const char* filter : Sampling::filters) {
    for (std::size_t i = 0; i < 3; ++i) {
      with = {.filter = filter,
              .address = modes[i],
              .address_v = modes[(i + 1) % 3],
              .address_w = modes[(i + 2) % 3]};
      for (const auto& [probe, texture] : probes) probe.check(texture, scattered_points(), with);
    }
  }
  with = {.address = "repeat", .address_v = "repeat", .address_w = "repeat"};
  probes.back().first.check(probes.back().second, scattered_points(), {.address = "repeat"});
}

TEST(TextureBuiltins, AnyLayerIsClampedForSampling) {
  Probe("texture_2d_array<f32>",
        {{"textureSampleLevel(t, s, p.xy, ~u32(n.x), 0).z", always(four(3))},
         {"textureSampleLevel(t, s, p.xy, 0x7fffffff, 0).z", always(four(3))},
         {"textureSampleLevel(t, s, p.xy, n.x - 0x7fffffff, 0).z", always(four(1))},
         {"textureGather(2, t, s, p.xy, 0xffffffffu)", always(four(3))}})
      .check(labelled({2, 2}, {.layers = 5}).layer(0, 3), {{}});
  Probe("texture_cube_array<f32>", {{"textureSampleLevel(t, s, p.xyz, n.w, 0).z",
                                     [](Vec4 p) { return four(p[3] < 0 ? 2 : 8); }}})
      .check(labelled({2, 2}, {.layers = 12}),
             {{-1, 0, 0, -2e9F}, {-1, 0, 0, -1}, {-1, 0, 0, 2}, {-1, 0, 0, 2e9F}});
}

// Only an application can make such a texture.
TEST(TextureBuiltins, ThoseForMultisampledTexturesAreBuilt) {
  const Kernel kernel = shared_device().compile(kernel_with(
      {"a: texture_multisampled_2d<i32>", "d: texture_depth_multisampled_2d",
       "b: texture_storage_2d<r32float, write>"},
      "let last = textureNumSamples(a) - textureDimensions(d).x;\n"
      "textureStore(b, id.xy, vec4f(textureLoad(a, id.xy, last)) + textureLoad(d, id.xy, 1));"));
  EXPECT_NO_THROW(kernel.check());
}

TEST(TextureBuiltins, LevelsAreChosenAndBlended) {
  bool blends = false;
  float first = 1;
  const auto level = [&](float wanted) {
    return four(std::min(first + std::max(blends ? wanted : std::round(wanted), 0.F), 4.F));
  };
  const Probe probe("texture_2d<f32>", {{"textureSampleLevel(t, s, vec2(0.3), p.x).w",
                                         [&](Vec4 p) { return level(p[0]); }},
                                        {"textureSampleGrad(t, s, vec2(0.3), vec2(exp2(p.y), 0) / "
                                         "vec2f(textureDimensions(t)), vec2(0)).w",
                                         [&](Vec4 p) { return level(p[1]); }}});
  const Texture texture = labelled({8, 8}, {.levels = 4});
  const Points points{{-1, -1}, {0.25, 0}, {0.75, 1}, {1, 2}, {2.25, 3}, {9, 5}};
  probe.check(texture, points);
  probe.check(texture, points, {.filter = "linear", .mip_filter = "nearest"});
  blends = true;
  probe.check(texture, points, {.filter = "linear"});
  first = 2;
  probe.check(texture.level(1, 3), points, {.mip_filter = "linear"});
}

/// Of a texture of 4 x 4: what `value` gives for the four texels around a point, in WGSL's order.
Vec4 gathered(Vec4 p, Vec4 offset, const std::function<float(u32, u32)>& value) {
  const auto index = [&](std::size_t axis, float step) {
    return static_cast<u32>(addressed(std::floor(4 * p[axis] - 0.5F) + offset[axis] + step, 4)) - 1;
  };
  return {value(index(0, 0), index(1, 1)), value(index(0, 1), index(1, 1)),
          value(index(0, 1), index(1, 0)), value(index(0, 0), index(1, 0))};
}

u32 layer_of(Vec4 p, float layers) { return static_cast<u32>(addressed(p[3], layers)) - 1; }

TEST(TextureBuiltins, GatherGivesOneChannelOfFourTexels) {
  const auto channel = [](u32 c, Vec4 offset = {}) {
    return [=](Vec4 p) {
      return gathered(p, offset, [&](u32 x, u32 y) {
        return static_cast<float>(Words{x, y, layer_of(p, 3)}[c] + 1);
      });
    };
  };
  Probe("texture_2d<f32>", {{"textureGather(0, t, s, p.xy)", channel(0)},
                            {"textureGather(1u, t, s, p.xy, vec2(1, -2))", channel(1, {1, -2})}})
      .check(labelled({4, 4}), scattered_points(), {.filter = "linear"});
  Probe("texture_2d_array<f32>",
        {{"textureGather(2, t, s, p.xy, n.w)", channel(2)},
         {"textureGather(0, t, s, p.xy, n.w, vec2(-1))", channel(0, {-1, -1})}})
      .check(labelled({4, 4}, {.layers = 3}), scattered_points());

  const auto counted = [](float first) {
    return [=](Vec4 p) {
      return gathered(p, {}, [&](u32 x, u32 y) { return first + static_cast<float>(x + 4 * y); });
    };
  };
  Probe("texture_2d<u32>", {{"textureGather(0, t, s, p.xy)", counted(0)}})
      .check(counting_texture({4, 4}), scattered_points());
  const Texture with_sign = shared_device().texture({4, 4}, "r8sint");
  with_sign.write(counting<std::int8_t>(16, -9));
  Probe("texture_2d<i32>", {{"textureGather(0, t, s, p.xy)", counted(-9)}})
      .check(with_sign, scattered_points());
}

TEST(TextureBuiltins, DepthIsLoadedSampledAndGathered) {
  const auto nearest = [](float layers, u32 level, float offset = 0) {
    return [=](Vec4 p) {
      const auto index = [&](float at) {
        return static_cast<u32>(
                   sampled(at, level == 0 ? 4 : 2, "nearest", "clamp-to-edge", offset)) -
               1;
      };
      return four(depth_at(index(p[0]), index(p[1]), layer_of(p, layers), level));
    };
  };
  const auto around = [](float layers, Vec4 offset = {}) {
    return [=](Vec4 p) {
      return gathered(p, offset, [&](u32 x, u32 y) { return depth_at(x, y, layer_of(p, layers)); });
    };
  };
  Probe("texture_depth_2d",
        {{"65535 * textureLoad(t, vec2(1, 0), 1)", always(four(depth_at(1, 0, 0, 1)))},
         {"textureLoad(t, vec2(2, 0), 1)", always({})},
         {"65535 * textureSampleLevel(t, s, p.xy, 1)", nearest(1, 1)},
         {"65535 * textureSampleLevel(t, s, p.xy, 0u, vec2(1))", nearest(1, 0, 1)},
         {"65535 * textureGather(t, s, p.xy)", around(1)},
         {"65535 * textureGather(t, s, p.xy, vec2(2, 1))", around(1, {2, 1})}})
      .check(depths(1), scattered_points());
  Probe("texture_depth_2d_array",
        {{"65535 * textureLoad(t, vec2(3, 2), 2, 0)", always(four(depth_at(3, 2, 2)))},
         {"65535 * textureSampleLevel(t, s, p.xy, n.w, 1u)", nearest(3, 1)},
         {"65535 * textureGather(t, s, p.xy, n.w, vec2(-1, 0))", around(3, {-1, 0})}})
      .check(depths(3), scattered_points());
  Probe("texture_2d<f32>", {{"65535 * textureSampleLevel(t, s, p.xy, 1).x", nearest(1, 1)}})
      .check(depths(1), scattered_points());
}

TEST(TextureBuiltins, DepthIsCompared) {
  using Test = std::function<bool(float, float)>;
  Test passes;
  // It lies between two texels of the second layer.
  const float reference = depth_at(1, 1, 1) + 8;
  const auto verdicts = [&](Vec4 offset, bool has_layers) {
    return [&, offset, has_layers](Vec4 p) {
      return gathered(p, offset, [&](u32 x, u32 y) {
        return passes(reference, depth_at(x, y, has_layers ? layer_of(p, 3) : 1)) ? 1.F : 0.F;
      });
    };
  };
  bool is_linear = false;
  const auto blended = [&](Vec4 offset, bool has_layers) {
    return [&, around = verdicts(offset, has_layers)](Vec4 p) {
      const auto weight = [&](float at) {
        const float fraction = 4 * at - 0.5F - std::floor(4 * at - 0.5F);
        return is_linear ? fraction : std::round(fraction);
      };
      const Vec4 v = around(p);
      return four(std::lerp(std::lerp(v[3], v[2], weight(p[0])),
                            std::lerp(v[0], v[1], weight(p[0])), weight(p[1])));
    };
  };
  const auto call = [&](const char* text) {
    return fmt::format(fmt::runtime(text), reference / 65535);
  };
  const Probe flat(
      "texture_depth_2d",
      {{call("textureSampleCompareLevel(t, s, p.xy, {})"), blended({}, false)},
       {call("textureSampleCompareLevel(t, s, p.xy, {}, vec2(1, -1))"), blended({1, -1}, false)},
       {call("textureGatherCompare(t, s, p.xy, {})"), verdicts({}, false)}},
      "sampler_comparison");
  const Probe layered(
      "texture_depth_2d_array",
      {{call("textureSampleCompareLevel(t, s, p.xy, n.w, {})"), blended({}, true)},
       {call("textureGatherCompare(t, s, p.xy, n.w, {}, vec2(0, 1))"), verdicts({0, 1}, true)}},
      "sampler_comparison");
  const Texture texture = depths(3);
  const std::map<std::string, Test> tests{{"never", [](float, float) { return false; }},
                                          {"less", std::less()},
                                          {"equal", std::equal_to()},
                                          {"less-equal", std::less_equal()},
                                          {"greater", std::greater()},
                                          {"not-equal", std::not_equal_to()},
                                          {"greater-equal", std::greater_equal()},
                                          {"always", [](float, float) { return true; }}};
  const Probe tie("texture_depth_2d",
                  {{"textureSampleCompareLevel(t, s, p.xy, 0)",
                    [&](Vec4) { return four(passes(0, 0) ? 1 : 0); }}},
                  "sampler_comparison");
  for (const auto& [name, test] : tests) {
    passes = test;
    flat.check(texture.layer(1), scattered_points(), {.compare = name});
    tie.check(shared_device().texture({1, 1}, "depth16unorm"), {{}}, {.compare = name});
  }
  passes = std::less();
  layered.check(texture, scattered_points(), {.compare = "less"});
  is_linear = true;
  flat.check(texture.layer(1), scattered_points(), {.filter = "linear", .compare = "less"});
  layered.check(texture, scattered_points(), {.filter = "linear", .compare = "less"});
}

TEST(TextureBuiltins, CubesHaveTheirFacesInOrder) {
  // On each face, a little up and to the left of the middle of texel (2, 1) of 4 x 4.
  constexpr float s = 0.125;
  constexpr float t = -0.375;
  Points points;
  for (const float cube : {0.F, 1.F}) {
    points.insert(points.end(), {{1, -t, -s, cube},
                                 {-1, -t, s, cube},
                                 {s, 1, t, cube},
                                 {s, -1, -t, cube},
                                 {s, -t, 1, cube},
                                 {-s, -t, -1, cube}});
  }
  const Points one(points.begin(), points.begin() + 6);
  const auto face = [&](Vec4 p) {
    return static_cast<u32>(std::ranges::find(points, p) - points.begin());
  };
  const auto texel = [&](Vec4 p) { return Vec4{3, 2, static_cast<float>(face(p) + 1), 1}; };
  const auto smaller = [&](Vec4 p) { return Vec4{2, 1, static_cast<float>(face(p) + 1), 2}; };
  const Texture texture = labelled({4, 4}, {.layers = 12, .levels = 2});
  Probe("texture_cube<f32>", {{"textureSampleLevel(t, s, p.xyz, 0)", texel},
                              {"textureSampleLevel(t, s, 5 * p.xyz, 1)", smaller},
                              {"textureSampleGrad(t, s, p.xyz, vec3(0), vec3(0))", texel},
                              {"textureGather(0, t, s, p.xyz)", always({2, 3, 3, 2})}})
      .check(texture.layer(0, 6), one);
  Probe("texture_cube_array<f32>",
        {{"textureSampleLevel(t, s, p.xyz, n.w, 1)", smaller},
         {"textureSampleGrad(t, s, p.xyz, u32(n.w), vec3(0), vec3(0))", texel},
         {"textureGather(1, t, s, p.xyz, n.w)", always({2, 2, 1, 1})},
         {"textureGather(2, t, s, p.xyz, n.w)", [&](Vec4 p) { return four(texel(p)[2]); }}})
      .check(texture, points);

  const auto depth = [&](Vec4 p) { return four(depth_at(2, 1, face(p))); };
  const auto around = [&](Vec4 p) {
    return gathered({(s + 1) / 2, (t + 1) / 2}, {},
                    [&](u32 x, u32 y) { return depth_at(x, y, face(p)); });
  };
  const float reference = depth_at(1, 1, 3) + 8;
  const auto compared = [&](const std::function<Vec4(Vec4)>& value) {
    return [=](Vec4 p) {
      Vec4 all = value(p);
      for (float& each : all) each = reference < each ? 1 : 0;
      return all;
    };
  };
  for (const std::string layer : {"", ", n.w"}) {
    const std::string type = layer.empty() ? "texture_depth_cube" : "texture_depth_cube_array";
    const Texture cubes = depths(layer.empty() ? 6 : 12);
    Probe(type, {{"65535 * textureSampleLevel(t, s, p.xyz" + layer + ", 0)", depth},
                 {"65535 * textureGather(t, s, p.xyz" + layer + ")", around}})
        .check(cubes, layer.empty() ? one : points);
    const std::string arguments = fmt::format("(t, s, p.xyz{}, {})", layer, reference / 65535);
    Probe(type,
          {{"textureSampleCompareLevel" + arguments, compared(depth)},
           {"textureGatherCompare" + arguments, compared(around)}},
          "sampler_comparison")
        .check(cubes, layer.empty() ? one : points, {.compare = "less"});
  }
}

TEST(TextureBuiltins, FunctionsTakeTexturesAndSamplers) {
  const Kernel kernel = shared_device().compile(
      kernel_with(
          {"a: texture_2d<f32>", "b: texture_2d<f32>", "e: texture_external", "near: sampler",
           "between: sampler", "got: texture_storage_1d<rgba32float, write>"},
          R"(put(got, 0, twice(a, near, vec2(0.4)));
put(got, 1, twice(b, between, vec2(0.5)));
put(got, 2, twice(a, between, vec2(0.5)));
put(got, 3, corner(e));)",
          "1") +
      R"(fn once(s: sampler, at: vec2f, a: texture_2d<f32>) -> vec4f { return textureSampleLevel(a, s, at, 0); }
fn twice(t: texture_2d<f32>, s: sampler, at: vec2f) -> vec4f { return once(s, at, t) + textureLoad(t, vec2(0), 0); }
fn corner(t: texture_external) -> vec4f { return textureLoad(t, textureDimensions(t) - 1); }
fn put(t: texture_storage_1d<rgba32float, write>, at: i32, texel: vec4f) { textureStore(t, at, texel); })");
  Points got(4);
  kernel.run({labelled({2, 2}), labelled({4, 8}), labelled({3, 5}), Sampler(),
              Sampler({.filter = "linear"}), out(got, {4})},
             {.over = 1});
  EXPECT_EQ(got, (Points{{2, 2, 2, 2}, {3.5, 5.5, 2, 2}, {2.5, 2.5, 2, 2}, {3, 5, 1, 1}}));
}

TEST(TextureBuiltins, ABarrierShowsAWorkgroupItsStores) {
  const Kernel kernel =
      shared_device().compile(kernel_with({"t: texture_storage_2d<r32uint, read_write>"}, R"(
for (var step = 1u; step < 64; step *= 2) {
  let sum = textureLoad(t, id.xy) + textureLoad(t, vec2(id.x - step, id.y));
  textureBarrier();
  textureStore(t, id.xy, sum);
  textureBarrier();
})",
                                          "64"));
  const Texture texture = counting_texture({64, 300});
  kernel.run({texture});
  Words sums = counting(std::size_t{64} * 300);
  for (auto row = sums.begin(); row != sums.end(); row += 64) std::partial_sum(row, row + 64, row);
  EXPECT_EQ(texture.read<u32>(), sums);
}

TEST(TextureBuiltins, ALoadStaysOnItsSideOfAStore) {
  const Kernel kernel = shared_device().compile(
      kernel_with({"t: texture_storage_2d<r32uint, read_write>", "<storage> count: u32",
                   "<storage> terms: array<u32>"},
                  R"(
let before = textureLoad(t, id.xy).x;
textureStore(t, id.xy, vec4(1u));
for (var i = 0u; i < count; i++) { textureStore(t, id.xy, 2 * textureLoad(t, id.xy) + terms[i]); }
for (var i = 0u; i < count; i++) { add(id.xy, terms[textureLoad(t, id.xy).x % 16]); }
add(id.xy, before + bump(id.xy) * textureLoad(t, id.xy).x);)") +
      R"(fn add(at: vec2u, more: u32) { textureStore(t, at, textureLoad(t, at) + more); }
fn bump(at: vec2u) -> u32 { add(at, 5); return 2; })");
  const Words terms = counting(16, 3U);
  u32 value = 1;
  for (u32 i = 0; i < 13; ++i) value = 2 * value + terms[i];
  for (u32 i = 0; i < 13; ++i) value += terms[value % 16];
  const Texture texture = counting_texture({8, 4});
  kernel.run({texture, uniform(13U), in(terms)});
  EXPECT_EQ(texture.read<u32>(), counting(32, 3 * (value + 5)));
}

}  // namespace
}  // namespace quire::test
