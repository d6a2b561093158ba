// Textures by themselves: their formats, shapes, transfers and memory.

#include <cmath>
#include <cstring>

#include "faulty_backend.hpp"
#include "textures.hpp"

namespace quire::test {
namespace {

using Texel = std::array<double, 4>;

/// An IEEE number without its sign. NaN stands for those that a device need not keep.
double unsigned_float(u32 bits, int exponent_bits, int fraction_bits) {
  const int most = (1 << exponent_bits) - 1;
  const int exponent = static_cast<int>(bits >> fraction_bits) & most;
  if (exponent == 0 || exponent == most) return NAN;
  const u32 one = 1U << fraction_bits;
  return std::ldexp(one + bits % one, exponent - most / 2 - fraction_bits);
}

double number_in(const Format& format, u32 bits) {
  const u32 width = 8 * bytes_of(format.block.scalar);
  const double range = std::ldexp(1, static_cast<int>(width));
  const bool is_negative = bits >> (width - 1) != 0;
  const double with_sign = is_negative ? bits - range : bits;
  if (format.has("uint") || format.has("stencil")) return bits;
  if (format.has("sint")) return with_sign;
  if (format.has("unorm")) return bits / (range - 1);
  if (format.has("snorm")) return with_sign == -range / 2 ? NAN : with_sign / (range / 2 - 1);
  return (is_negative ? -1 : 1) *
         (width == 16 ? unsigned_float(bits, 5, 10) : unsigned_float(bits, 8, 23));
}

/// What WebGPU says that a kernel reads from such bytes.
Texel decode(const Format& format, const std::byte* bytes) {
  const u32 width = bytes_of(format.block.scalar);
  u32 word = 0;
  Texel texel{0, 0, 0, 1};
  for (std::size_t c = 0; c < format.components(); ++c) {
    std::memcpy(&word, bytes + c * width, width);
    texel[c] = number_in(format, word);
  }
  for (u32 c = 0; c < 4 && format.has("rgb10"); ++c)
    texel[c] = (word >> 10 * c & 1023) / (format.has("uint") ? 1. : c < 3 ? 1023 : 3);
  for (u32 c = 0; c < 3; ++c) {
    if (format.has("rg11b10")) texel[c] = unsigned_float(word >> 11 * c, 5, c < 2 ? 6 : 5);
    if (format.has("rgb9e5"))
      texel[c] = std::ldexp(word >> 9 * c & 511, static_cast<int>(word >> 27) - 24);
    if (format.has("srgb"))
      texel[c] = texel[c] <= 0.04045 ? texel[c] / 12.92 : std::pow((texel[c] + 0.055) / 1.055, 2.4);
  }
  if (format.has("bgra")) std::swap(texel[0], texel[2]);
  return texel;
}

/// Texels that every device keeps bit for bit.
Bytes ordinary_texels(const Format& format, u64 count, u32 seed) {
  const std::size_t step = format.block.bytes;
  const Bytes source = noise(8 * count * step, seed);
  Bytes texels;
  for (auto at = source.begin(); texels.size() < count * step; at += static_cast<i64>(step)) {
    if (std::ranges::none_of(decode(format, &*at), [](double v) { return std::isnan(v); }))
      texels.insert(texels.end(), at, at + static_cast<i64>(step));
  }
  return texels;
}

const char* channel_name(const Format& format) {
  return format.channel == Channel::u32 ? "u32" : format.channel == Channel::i32 ? "i32" : "f32";
}

/// `loaded` has the bits of four numbers for each texel.
void expect_decoded(const Format& format, const Bytes& texels, const Words& loaded) {
  ASSERT_EQ(loaded.size() / 4, texels.size() / format.block.bytes);
  // Of depth and stencil, the other three are not specified.
  const std::size_t step = format.is_colour() ? 1 : 4;
  for (std::size_t i = 0; i < loaded.size(); i += step) {
    double got = loaded[i];
    if (format.channel == Channel::i32) got = std::bit_cast<std::int32_t>(loaded[i]);
    if (channel_name(format) == std::string("f32")) got = std::bit_cast<float>(loaded[i]);
    ASSERT_NEAR(got, decode(format, &texels[i / 4 * format.block.bytes])[i % 4],
                format.has("srgb")   ? 5e-3
                : format.has("norm") ? 1e-6
                                     : 0)
        << "number " << i;
  }
}

TEST(Formats, AreCountedAndWebGpusOwnAreOffered) {
  EXPECT_EQ(formats().size(), format_count);
  for (const Format& format : formats()) {
    EXPECT_EQ(find_format(format.name), &format);
    const bool is_core = format.is_colour() && !format.is_compressed() && !format.has("16unorm") &&
                         !format.has("16snorm");
    EXPECT_TRUE(!is_core || offers(format, use::copies | use::sampled)) << format.name;
  }
  EXPECT_TRUE(offers(format_named("r32float"), use::any_storage));
  EXPECT_TRUE(offers(format_named("rgba8unorm"), use::storage | use::storage_read | use::filtered));
}

TEST(Formats, EachStartsAsZerosAndComesBackAsWrittenOrIsRefused) {
  for (const Format& format : formats()) {
    SCOPED_TRACE(format.name);
    const auto make = [&] {
      return shared_device().texture({7 * format.block_width, 3 * format.block_height}, format.name,
                                     {.layers = 2, .levels = 3});
    };
    if (!offers(format, use::copies)) {
      EXPECT_THAT(error_of(make), AllOf(HasSubstr(format.name), HasSubstr(": the device ")));
      continue;
    }
    const Texture texture = make();
    const Texture twin = make();
    EXPECT_EQ(texture.bytes(), 7 * 3 * 2 * format.block.bytes);
    for (u32 level = 0; level < 3; ++level) {
      const Texture part = texture.level(level);
      EXPECT_EQ(part.read<std::byte>(), Bytes(part.bytes()));
      Bytes texels = noise(part.bytes(), level + 1);
      if (format.name == "depth32float") {
        for (std::size_t i = 3; i < texels.size(); i += 4) texels[i] = std::byte{0x3e};
      }
      part.write(texels);
      twin.level(level).copy_from(part);
      EXPECT_EQ(twin.level(level).read<std::byte>(), texels);
    }
  }
}

TEST(Formats, EachIsLoadedAsWebGpuSays) {
  std::map<std::string, Kernel> kernels;
  for (const std::string channel : {"f32", "i32", "u32"}) {
    kernels.emplace(
        channel,
        shared_device().compile(kernel_with(
            {"t: texture_2d<" + channel + ">", "<storage, read_write> got: array<vec4u>"},
            "got[id.x] = bitcast<vec4u>(textureLoad(t, vec2(id.x % 5, id.x / 5), 0));", "15")));
  }
  for (const Format& format : formats()) {
    if (format.is_compressed() || !offers(format, use::copies) || format.name == "depth32float")
      continue;
    SCOPED_TRACE(format.name);
    const Bytes texels = ordinary_texels(format, 15, 1);
    Words loaded(60);
    kernels.at(channel_name(format))
        .run({in(texels, {5, 3}, format.name), out(std::as_writable_bytes(std::span(loaded)))});
    expect_decoded(format, texels, loaded);
  }
}

TEST(Formats, ACompressedOneIsDecoded) {
  if (!offers(format_named("bc1-rgba-unorm"), use::copies)) GTEST_SKIP() << "the device lacks BC";
  // Two blocks, each of two RGB565 colours and a choice for each texel.
  const Words blocks{0x001f'f800, 0x5555'0000, 0x0000'07e0, 0};
  std::vector<Vec4> got(3);
  shared_device()
      .compile(kernel_with({"t: texture_2d<f32>", "<storage, read_write> got: array<vec4f>"},
                           "got[id.x] = textureLoad(t, vec2(3 * id.x, 3 * (id.x % 2)), 0);", "3"))
      .run({in(blocks, {8, 4}, "bc1-rgba-unorm"), out(got)});
  EXPECT_EQ(got, (std::vector<Vec4>{{1, 0, 0, 1}, {0, 0, 1, 1}, {0, 1, 0, 1}}));
}

TEST(Formats, EachForStorageHasEveryAccessThatTheDeviceOffers) {
  for (const Format& format : formats()) {
    if (!format.is_storage) continue;
    SCOPED_TRACE(format.name);
    const auto type = [&](const char* access) {
      return fmt::format("texture_storage_2d<{}, {}>", format.name, access);
    };
    for (const auto& [access, wanted] : {std::pair("write", use::storage),
                                         {"read", use::storage_read},
                                         {"read_write", use::storage_read_write}}) {
      if (offers(format, wanted)) continue;
      EXPECT_REFUSED(std::ignore = shared_device().compile(
                         kernel_with({"t: " + type(access)}, "_ = textureDimensions(t);")),
                     "the device has no " + type(access));
    }
    if (!offers(format, use::storage)) continue;
    const bool reads = offers(format, use::storage_read);
    const bool does_both = offers(format, use::storage_read_write);
    const Kernel kernel = shared_device().compile(kernel_with(
        {"source: " + (reads ? type("read") : fmt::format("texture_2d<{}>", channel_name(format))),
         "copy: " + type("write"), "both: " + type(does_both ? "read_write" : "write"),
         "<storage, read_write> got: array<vec4u>"},
        fmt::format(R"(let at = vec2(id.x % 5, id.x / 5);
let texel = textureLoad(source, at{});
got[id.x] = bitcast<vec4u>(texel);
textureStore(copy, at, {});
textureStore(both, at, texel);)",
                    reads ? "" : ", 0", does_both ? "textureLoad(both, at)" : "texel"),
        "15"));
    const Bytes first = ordinary_texels(format, 15, 1);
    const Bytes second = ordinary_texels(format, 15, 2);
    Bytes copy(first.size());
    Bytes both = second;
    Words loaded(60);
    kernel.run({in(first, {5, 3}, format.name), out(copy, {5, 3}), inout(both, {5, 3}),
                out(std::as_writable_bytes(std::span(loaded)))});
    expect_decoded(format, first, loaded);
    EXPECT_EQ(copy, does_both ? second : first);
    EXPECT_EQ(both, first);
  }
}

TEST(Textures, RowsOfAnyLengthComeBack) {
  for (const char* format : {"r8uint", "rg8uint", "rgba32uint"}) {
    for (const Extent& size : std::vector<Extent>{{1},
                                                  {259},
                                                  {1, 1},
                                                  {1, 7},
                                                  {3, 5},
                                                  {255, 3},
                                                  {256, 3},
                                                  {257, 3},
                                                  {5, 3, 7},
                                                  {1, 1, 2}}) {
      const Texture texture = paged_device().texture(size, format);
      const Bytes texels = noise(texture.bytes());
      texture.write(texels);
      EXPECT_EQ(texture.read<std::byte>(), texels)
          << format << testing::PrintToString(texture.size());
    }
  }
}

TEST(Textures, OneLargerThanAnyStagingGoesInBands) {
  const Texture texture = shared_device().texture({4099, 2051}, "r32uint");
  const Texture twin = shared_device().texture({4099, 2051}, "r32uint");
  const Words texels = counting(texture.bytes() / 4, 1U);
  texture.write(texels);
  twin.copy_from(texture);
  EXPECT_TRUE(twin.read<u32>() == texels);
}

TEST(Textures, BandsShrinkToTheMemoryThatIsLeft) {
  const Device device({.memory_limit = 256 * kibibyte});
  const auto check = [&](const Extent& size, std::string_view format, TextureOptions options) {
    const Texture texture = device.texture(size, format, options);
    EXPECT_TRUE(texture.read<std::byte>() == Bytes(texture.bytes()));
    const Bytes texels = noise(texture.bytes());
    texture.write(texels);
    EXPECT_TRUE(texture.read<std::byte>() == texels) << format;
  };
  check({401, 613}, "r8uint", {});
  check({33, 7, 501}, "rg8uint", {});
  check({301, 251}, "r8unorm", {.layers = 3});
  check({65, 60}, "depth16unorm", {.layers = 20});
  EXPECT_LE(device.stats().peak_bytes_allocated, 256 * kibibyte);
}

TEST(Textures, PartsAreTheSameMemory) {
  const Texture texture = shared_device().texture({9, 5}, "r32uint", {.layers = 4, .levels = 4});
  const Texture part = texture.level(1, 3).layer(1, 3).level(1).layer(1);
  EXPECT_EQ(part.size(), (Words{2, 1}));
  EXPECT_EQ((Words{part.layers(), part.levels()}), (Words{1, 1}));
  part.write(Words{7, 8});
  texture.level(2).layer(0).copy_from(part);
  EXPECT_EQ(texture.level(2).read<u32>(), (Words{7, 8, 0, 0, 7, 8, 0, 0}));
  EXPECT_EQ(texture.level(1).read<u32>(), Words(32));
  EXPECT_EQ(texture.level(3).read<u32>(), Words(4));

  const Texture volume = shared_device().texture({4, 2, 8}, "r32uint", {.levels = 4});
  EXPECT_EQ(volume.level(2).size(), (Words{1, 1, 2}));
  volume.level(1).copy_from(counting_texture({2, 1, 4}));
  EXPECT_EQ(volume.level(1).read<u32>(), counting(8));
  EXPECT_EQ(volume.read<u32>(), Words(64));

  EXPECT_REFUSED(std::ignore = texture.level(4),
                 "1 levels from number 4 are out of range for a texture with 4");
  EXPECT_REFUSED(std::ignore = texture.layer(1, 2).layer(1, 2), "2 layers from number 1");
  EXPECT_REFUSED(std::ignore = texture.layer(1, ~0U), "out of range");
  EXPECT_REFUSED(texture.layer(0, 2).copy_from(texture.layer(1, 2)),
                 "the layers of a copy overlap");
  EXPECT_REFUSED(texture.copy_from(volume),
                 "4 x 2 x 8 of r32uint cannot be copied to one of 9 x 5 x 4 layers");
  EXPECT_REFUSED(part.copy_from(paged_device().texture({2, 1}, "r32uint")), "different devices");
}

TEST(Textures, WhatADeviceCannotMakeIsRefusedByName) {
  const auto error = [](const Extent& size, std::string_view format, TextureOptions options = {}) {
    return error_of([&] { std::ignore = shared_device().texture(size, format, options); });
  };
  const auto [line, side, depth] = texture_limits().size;
  const auto limit = [](u32 most) {
    return HasSubstr(fmt::format("the device's limit is {} ", most));
  };
  EXPECT_THAT(error({line + 1}, "r8uint"), limit(line));
  EXPECT_THAT(error({1, side + 1}, "r8uint"), limit(side));
  EXPECT_THAT(error({1, 1, depth + 1}, "r8uint"), limit(depth));
  EXPECT_THAT(error({1, 1}, "r8uint", {.layers = texture_limits().layers + 1}),
              limit(texture_limits().layers));
  for (const Extent& largest : std::vector<Extent>{{line}, {side, 1}, {1, side}, {1, 1, depth}})
    EXPECT_EQ(error(largest, "r8uint"), "(no error)");
  EXPECT_THAT(error({4, 4}, "rgb8unorm"), HasSubstr("there is no texture format 'rgb8unorm'"));
  EXPECT_THAT(error({4, 7}, "r8uint", {.levels = 4}), HasSubstr("its limit of levels is 3"));
  EXPECT_THAT(error({4}, "r8uint", {.levels = 2}), HasSubstr("its limit of levels is 1"));
  EXPECT_THAT(error({4, 4}, "r8uint", {.layers = 0}), HasSubstr("at least one layer"));
  EXPECT_THAT(error({4, 4, 4}, "r8uint", {.layers = 2}),
              HasSubstr("only one with two axes has layers"));
  EXPECT_THAT(error({4, 4, 4}, "depth16unorm"), HasSubstr("that format has two axes"));
  EXPECT_THAT(error({side, side}, "rgba32float", {.layers = 256}), HasSubstr("out of"));
  EXPECT_REFUSED(Extent(4, 0), "a texture cannot have 0 texels on y");
  EXPECT_REFUSED(Extent(-1, 4), "a texture cannot have -1 texels on x");
  EXPECT_REFUSED(Sampler({.address_v = "wrap"}),
                 "a sampler has no address 'wrap', only 'clamp-to-edge'");
  EXPECT_REFUSED(Sampler({.compare = "<"}), "a sampler has no compare '<', only 'never'");
}

TEST(Textures, TransfersOfOtherNumbersAreRefused) {
  const Texture texture = counting_texture({3, 1});
  EXPECT_REFUSED(texture.write(Words(4)), "takes 12 bytes of u32, but was given 16 of u32");
  EXPECT_REFUSED(texture.write(std::vector<float>(3)), "but was given 12 of f32");
  EXPECT_REFUSED(std::ignore = texture.read<float>(), "but was given 12 of f32");
  EXPECT_REFUSED((std::ignore = texture.read<std::array<u32, 2>>()), "but was given 8 of 2 x u32");
  EXPECT_EQ(texture.read<u32>(), counting(3));
}

TEST(Textures, AreGivenBackOnceTheirWorkIsDone) {
  const auto backend = std::make_shared<FaultyBackend>();
  const Device device = open_on(backend, {.memory_limit = 4 * mebibyte});
  const Kernel kernel =
      device.compile(kernel_with({"t: texture_2d<u32>", "<storage, read_write> sum: array<u32>"},
                                 "sum[0] += textureLoad(t, vec2(511), 0).x;", "1"));
  const Array<u32> sum = device.array<u32>(1);
  // Each takes a quarter of the limit, and is dropped with its job still to run.
  for (u32 i = 0; i < 12; ++i) {
    const Texture texture = device.texture({512, 512}, "r32uint");
    texture.write(Words(std::size_t{512} * 512, i));
    std::ignore = kernel.run_async({texture, sum});
    std::ignore = device.texture_async({256, 256}, "r32uint");
  }
  EXPECT_EQ(sum.read(), Words{66});
  device.wait();
  EXPECT_LE(device.stats().peak_bytes_allocated, 4 * mebibyte);
  EXPECT_EQ(backend->textures.size(), 24);
  EXPECT_TRUE(std::ranges::all_of(backend->textures, &std::weak_ptr<backend::Texture>::expired));
  EXPECT_REFUSED(std::ignore = device.texture({1024, 1025}, "r32uint"), "out of");
}

TEST(Textures, APartOutlivesItsTextureAndItsDevice) {
  const Texture part = counting_texture({2, 1}, {.layers = 2}, 0, Device()).layer(1);
  EXPECT_EQ(part.read<u32>(), (Words{2, 3}));
}

TEST(Textures, AJobThatRunsOutOfMemoryLeavesItsImageAlone) {
  const auto backend = std::make_shared<FaultyBackend>();
  const Kernel kernel =
      open_on(backend, {})
          .compile(kernel_with({"a: texture_2d<u32>", "b: texture_storage_2d<r32uint, write>"},
                               "textureStore(b, id.xy, textureLoad(a, id.xy, 0) + 1);"));
  for (int failures = 0; failures < 2; ++failures) {
    Words image(15, 7);
    backend->countdown = failures + 1;
    EXPECT_REFUSED(kernel.run({in(counting(15), {5, 3}), out(image, {5, 3})}), "out of");
    EXPECT_EQ(image, Words(15, 7));
    backend->countdown = -1;
    kernel.run({in(counting(15), {5, 3}), out(image, {5, 3})});
    EXPECT_EQ(image, counting(15, 1U));
  }
}

}  // namespace
}  // namespace quire::test
