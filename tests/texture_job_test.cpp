// The rules of jobs that have textures.

#include "textures.hpp"

namespace quire::test {
namespace {

constexpr const char* written = "b: texture_storage_2d<r32uint, write>";

/// Each texel of `b` becomes one more than the next of `a` in its row, going round.
Kernel shifter(const Device& device = shared_device()) {
  return device.compile(kernel_with({"a: texture_2d<u32>", written},
                                    "let next = vec2((id.x + 1) % textureDimensions(a).x, id.y);\n"
                                    "textureStore(b, id.xy, textureLoad(a, next, 0) + 1);"));
}

/// What so many passes of that make of a counting texture.
Words shifted(u32 passes, u32 width = 37, u32 height = 5) {
  return tabulate(std::size_t{width} * height,
                  [&](u32 i) { return i - i % width + (i + passes) % width + passes; });
}

TEST(TextureJobs, HostImagesGoInAndOut) {
  const Kernel kernel = shifter();
  Words image(185, 9);
  kernel.run({in(counting(185), {37, 5}), out(image, {37, 5})});
  EXPECT_EQ(image, shifted(1));
  // The same bytes in another shape must not get the plan of the first.
  kernel.run({in(counting(185), {5, 37}), out(image, {5, 37})});
  EXPECT_EQ(image, shifted(1, 5, 37));

  const auto top_rows_or = [](u32 rest) {
    return tabulate(185, [&](u32 i) { return i < 148 ? shifted(1)[i] : rest; });
  };
  image.assign(185, 9);
  kernel.run({in(counting(185), {37, 5}), inout(image, {37, 5})}, {.over = {37, 4}});
  EXPECT_EQ(image, top_rows_or(9));
  kernel.run({in(counting(185), {37, 5}), out(image, {37, 5})}, {.over = {37, 4}});
  EXPECT_EQ(image, top_rows_or(0));
  kernel.run({in(counting(185), {37, 5}), out(image, {37, 5})}, {.over = 0});
  EXPECT_EQ(image, Words(185));
}

TEST(TextureJobs, AnImageTakesTheFormatThatItsNumbersSuggest) {
  const Kernel kernel = shared_device().compile(
      kernel_with({"t: texture_2d<f32>", "<storage, read_write> got: vec4f"},
                  "got = textureLoad(t, vec2(0), 0);", "1"));
  const auto texel = [&](const Binding& image) {
    Vec4 got{};
    kernel.run({image, out(got)}, {.over = 1});
    return got;
  };
  const std::array<std::uint8_t, 4> blue{0, 0, 255, 255};
  EXPECT_EQ(texel(in(blue, {1, 1})), (Vec4{0, 0, 1, 1}));
  EXPECT_EQ(texel(in(std::as_bytes(std::span(blue)), {1, 1})), (Vec4{0, 0, 1, 1}));
  EXPECT_EQ(texel(in(blue, {1, 1}, "bgra8unorm")), (Vec4{1, 0, 0, 1}));
  EXPECT_EQ(texel(in(std::array<std::int8_t, 2>{-127, 127}, {1, 1})), (Vec4{-1, 1, 0, 1}));
  EXPECT_EQ(texel(in(std::array{Half(2.5)}, {1, 1})), (Vec4{2.5, 0, 0, 1}));
  EXPECT_EQ(texel(in(std::vector<Vec4>{{1, 2, 3, 4}}, {1, 1})), (Vec4{1, 2, 3, 4}));
  EXPECT_REFUSED(texel(in(Words(1), {1, 1})),
                 "4 bytes of u32 for 1 texels; no format that it can read");
  EXPECT_REFUSED(texel(in(std::vector<float>(3), {1, 1})), "12 bytes of f32 for 1 texels");
  EXPECT_REFUSED(texel(in(std::vector<float>(), {1, 1})), "0 bytes of f32 for 1 texels");
  EXPECT_REFUSED(texel(in(blue, {3, 1})), "4 bytes of u8 for 3 texels");
  EXPECT_REFUSED(texel(in(blue, {1, 1}, "r32float")), "r32float has f32");
  EXPECT_REFUSED(texel(in(blue, {1, 1}, "rgba8uint")),
                 "'t' is texture_2d<f32>, but was given an image of 1 x 1 of rgba8uint");
  EXPECT_REFUSED(texel(in(blue, {1U << 31, 1U << 31, 1U << 31})), "does not fit in 64 bits");
  const u32 too_wide = texture_limits().size[1] + 1;
  EXPECT_REFUSED(texel(in(Bytes(too_wide), {too_wide, 1})),
                 fmt::format("'t': a texture cannot be {} x 1", too_wide));
}

TEST(TextureJobs, LayersAndAThirdAxisStandForEachOther) {
  const Kernel kernel = shared_device().compile(
      kernel_with({"a: texture_2d_array<u32>", "b: texture_storage_3d<r32uint, read_write>"},
                  "textureStore(b, id, textureLoad(b, id) + textureLoad(a, id.xy, id.z, 0));"));
  const Words doubled = tabulate(30, [](u32 i) { return 2 * i; });
  Words image = counting(30);
  kernel.run({in(counting(30), {5, 3, 2}), inout(image, {5, 3, 2})});
  EXPECT_EQ(image, doubled);
  const Texture layers = counting_texture({5, 3}, {.layers = 2});
  kernel.run({counting_texture({5, 3, 2}), layers});
  EXPECT_EQ(layers.read<u32>(), doubled);
  kernel.run({layers, layers}, {.passes = 3});
  EXPECT_EQ(layers.read<u32>(), tabulate(30, [](u32 i) { return 16 * i; }));
}

TEST(TextureJobs, TheDefaultGridIsAnArraysOrElseTheFirstWritableTextures) {
  const auto threads = [](const std::string& type, const Texture& texture, const char* more) {
    Words count(1);
    shared_device()
        .compile(
            kernel_with({"r: texture_storage_2d<r32uint, read>",
                         "t: texture_storage_" + type + "<r32uint, write>",
                         fmt::format("<storage, read_write> count: array<atomic<u32>{}>", more)},
                        "_ = r; _ = t; atomicAdd(&count[0], 1);", "1"))
        .run({counting_texture({2, 2}), texture, out(count)});
    return count[0];
  };
  const Texture texture = counting_texture({10, 6}, {.layers = 7, .levels = 2});
  EXPECT_EQ(threads("2d_array", texture.level(1), ", 1"), 5 * 3 * 7);
  EXPECT_EQ(threads("3d", counting_texture({2, 3, 5}), ", 1"), 30);
  EXPECT_EQ(threads("2d_array", texture, ""), 1);
}

TEST(TextureJobs, ABindingOfTheWrongSortOrShapeIsRefusedByName) {
  const Device& device = shared_device();
  const auto error = [&](const std::string& type, const Binding& given) {
    return error_of(
        [&] { device.compile(kernel_with({type}, "_ = t;")).run({given}, {.over = 1}); });
  };
  const Texture flat = counting_texture({4, 2});
  Words host(8);
  EXPECT_EQ(error("t: texture_2d<f32>", flat),
            "'t' is texture_2d<f32>, but was given a texture of 4 x 2 of r32uint");
  EXPECT_THAT(error("t: texture_storage_2d<r32sint, write>", flat),
              HasSubstr("was given a texture of 4 x 2 of r32uint"));
  for (const char* type : {"t: texture_1d<u32>", "t: texture_3d<u32>",
                           "t: texture_multisampled_2d<u32>", "t: texture_depth_2d"})
    EXPECT_THAT(error(type, flat), HasSubstr("was given a texture of 4 x 2 of r32uint"));
  EXPECT_THAT(error("t: texture_2d<u32>", counting_texture({4, 2}, {.layers = 2})),
              HasSubstr("bind one layer"));
  EXPECT_THAT(error("t: texture_cube<u32>", counting_texture({4, 2}, {.layers = 6})),
              HasSubstr("a cube is 6 square layers"));
  EXPECT_THAT(error("t: texture_cube_array<u32>", counting_texture({2, 2}, {.layers = 7})),
              HasSubstr("each cube is 6"));
  EXPECT_THAT(error("t: texture_2d<u32>", device.array<u32>(8)),
              HasSubstr("takes a texture or an image, not an array"));
  EXPECT_THAT(error("t: texture_2d<u32>", in(host)), HasSubstr("not host memory without a size"));
  EXPECT_THAT(error("t: texture_2d<u32>", Sampler()), HasSubstr("not a sampler without 'compare'"));
  EXPECT_THAT(error("t: texture_2d<u32>", out(host, {4, 2})), HasSubstr("'t' is read-only"));
  EXPECT_THAT(error("t: texture_storage_2d<r32uint, write>", in(host, {4, 2})),
              HasSubstr("'t' is writable"));
  EXPECT_THAT(error("t: sampler", flat),
              HasSubstr("takes a sampler without 'compare', not a texture"));
  EXPECT_THAT(error("t: sampler_comparison", Sampler()),
              HasSubstr("takes a sampler with 'compare'"));
  EXPECT_THAT(error("<uniform> t: u32", flat),
              HasSubstr("takes an array or host memory, not a texture"));
  EXPECT_THAT(error("t: texture_2d<u32>", counting_texture({1, 1}, {}, 0, paged_device())),
              HasSubstr("on another device"));

  const Kernel gather =
      device.compile(kernel_with({"t: texture_2d<u32>", "s: sampler", written},
                                 "textureStore(b, id.xy, textureGather(0, t, s, vec2(0)));"));
  gather.run({flat, Sampler(), flat});
  EXPECT_REFUSED(gather.run({flat, Sampler({.filter = "linear"}), flat}),
                 "r32uint that is not for filtering, which it must be for the linear sampler 's'");
  EXPECT_REFUSED(gather.run({{"t", flat}, {"b", flat}}), "uses 's', but nothing is bound to it");
}

TEST(TextureJobs, UnusedTexturesNeedNoBinding) {
  const Kernel kernel = shared_device().compile(kernel_with(
      {"a: texture_2d<u32>", written, "s: sampler", "c: texture_storage_2d<r32uint, write>"},
      "textureStore(b, id.xy, vec4(3u));"));
  Words image(2);
  Words idle(2, 9);
  kernel.run({out(image, {2, 1})});
  EXPECT_EQ(image, Words(2, 3));
  kernel.run({{"a", counting_texture({1, 1})},
              {"b", out(image, {1, 2})},
              {"s", Sampler()},
              {"c", out(idle, {2, 1})}});
  EXPECT_EQ(idle, Words(2));
}

TEST(TextureJobs, ACheckedJobNamesTheTexel) {
  const Kernel kernel = shared_device().compile(kernel_with(
      {"a: texture_2d_array<u32>", "b: texture_storage_3d<r32uint, write>",
       "<uniform> at: array<vec4i, 2>"},
      "_ = textureLoad(a, at[0].xy, at[0].z, at[0].w);\ntextureStore(b, at[1].xyz, vec4(1u));",
      "1"));
  const Texture a = counting_texture({4, 2}, {.layers = 3, .levels = 2});
  Words image(8, 9);
  const auto error = [&](std::array<int, 8> at) {
    return error_of(
        [&] { kernel.run({a, out(image, {2, 2, 2}), uniform(at)}, {.over = 1, .checked = true}); });
  };
  EXPECT_THAT(error({-1, 1}), AllOf(HasSubstr("kernel.wgsl:6:5"),
                                    HasSubstr("texel (-1, 1) of layer 0 is out of range for 'a', "
                                              "which is 4 x 2 x 3 layers in 2 levels of r32uint")));
  EXPECT_THAT(error({0, 0, 3}), HasSubstr("texel (0, 0) of layer 3 is"));
  EXPECT_THAT(error({2, 0, 1, 1}), HasSubstr("texel (2, 0) of layer 1 in level 1 is"));
  EXPECT_THAT(error({0, 0, 0, 2}), HasSubstr("in level 2 is"));
  EXPECT_THAT(
      error({0, 0, 0, 0, 1, 0, 2}),
      AllOf(HasSubstr("kernel.wgsl:7:1"), HasSubstr("texel (1, 0, 2) is out of range for 'b'")));
  EXPECT_EQ(image, Words(8, 9));
  EXPECT_EQ(error({1, 0, 2, 1, 1, 1, 1}), "(no error)");
  EXPECT_EQ(image, (Words{0, 0, 0, 0, 0, 0, 0, 1}));
}

TEST(TextureJobs, PingPongEndsInItsTarget) {
  const Kernel kernel = shifter();
  for (const u32 passes : {1U, 2U, 3U, 6U}) {
    SCOPED_TRACE(passes);
    const RunOptions options{.passes = passes, .ping_pong = {"a", "b"}};
    const Texture both = counting_texture({37, 5}, {.layers = 2});
    kernel.run({both.layer(0), both.layer(1)}, options);
    EXPECT_EQ(both.layer(1).read<u32>(), shifted(passes));
    const Words start = counting(185);
    Words image(185);
    kernel.run({in(start, {37, 5}), both.layer(0)}, options);
    EXPECT_EQ(both.layer(0).read<u32>(), shifted(passes));
    kernel.run({counting_texture({37, 5}), out(image, {37, 5})}, options);
    EXPECT_EQ(image, shifted(passes));
    image = start;
    kernel.run({in(image, {37, 5}), both.layer(0)}, options);
    EXPECT_EQ(image, start);
  }
  const Texture a = counting_texture({37, 5});
  const auto error = [&](const Binding& b, PingPong names) {
    return error_of([&] { kernel.run({a, b}, {.passes = 2, .ping_pong = std::move(names)}); });
  };
  EXPECT_THAT(error(counting_texture({5, 37}), {"a", "b"}),
              HasSubstr("'a' is 37 x 5 of r32uint and 'b' is 5 x 37"));
  EXPECT_THAT(error(counting_texture({37, 5}), {"b", "a"}), HasSubstr("which 'b' is not"));
  EXPECT_THAT(error(counting_texture({37, 5}), {"a", "c"}), HasSubstr("no binding 'c'"));
  EXPECT_THAT(error(a, {"a", "b"}), HasSubstr("one takes part in ping-pong"));
}

TEST(TextureJobs, AReaderSeesWhatATextureHeldBeforeThePass) {
  const Kernel kernel = shifter();
  for (const u32 passes : {1U, 2U, 5U}) {
    const Texture texture = counting_texture({301, 9});
    kernel.run({texture, texture}, {.passes = passes});
    EXPECT_EQ(texture.read<u32>(), shifted(passes, 301, 9));
    Words image = counting(185);
    kernel.run({in(image, {37, 5}), inout(image, {37, 5})}, {.passes = passes});
    EXPECT_EQ(image, shifted(passes));
    image = counting(185);
    kernel.run({in(image, {37, 5}), out(image, {37, 5})}, {.passes = passes});
    EXPECT_EQ(image, shifted(passes));
  }
  Words image = counting(186);
  const std::span all(image);
  EXPECT_REFUSED(
      kernel.run({in(all.first(185), {37, 5}), out(all.last(185), {37, 5})}, {.passes = 2}),
      "must be the same image");
  kernel.run({in(all.first(185), {37, 5}), out(all.last(185), {37, 5})});
  EXPECT_THAT(all.last(185), testing::ElementsAreArray(shifted(1)));
}

TEST(TextureJobs, LevelsAreFilledFromEachOther) {
  const Kernel kernel = shared_device().compile(
      kernel_with({"a: texture_2d<u32>", written, "<uniform> level: u32"}, R"(
var sum = vec4u();
for (var i = 0u; i < 4; i++) { sum += textureLoad(a, 2 * id.xy + vec2(i % 2, i / 2), level); }
textureStore(b, id.xy, sum);)"));
  for (const bool binds_all : {false, true}) {
    const Texture texture = counting_texture({16, 16}, {.levels = 5});
    Sequence chain;
    for (u32 level = 0; level < 4; ++level)
      chain.add(kernel, {binds_all ? texture : texture.level(level), texture.level(level + 1),
                         uniform(binds_all ? level : 0)});
    chain.run();
    EXPECT_EQ(texture.level(4).read<u32>(), Words{255 * 256 / 2});
    texture.write(Words(256, 2));
    chain.run();
    EXPECT_EQ(texture.level(3).read<u32>(), Words(4, 128));
    EXPECT_THAT(
        kernel.explain({binds_all ? texture : texture.level(0), texture.level(1), uniform(0U)}),
        HasSubstr(binds_all ? "in 5 levels of r32uint, copied, because"
                            : "a: 16 x 16 of r32uint, used where it is"));
  }
}

TEST(TextureJobs, OneTextureMayBeReadTwiceButNotWrittenTwice) {
  const Kernel kernel = shared_device().compile(
      kernel_with({"a: texture_2d<u32>", "r: texture_storage_2d<r32uint, read>", written,
                   "c: texture_storage_2d_array<r32uint, write>"},
                  "textureStore(b, id.xy, textureLoad(a, id.xy, 0) + textureLoad(r, "
                  "id.xy));\ntextureStore(c, id.xy, 1, vec4(7u));"));
  const Texture all = counting_texture({2, 1}, {.layers = 4}, 1);
  kernel.run({all.layer(0), all.layer(0), all.layer(1), all.layer(2, 2)});
  EXPECT_EQ(all.read<u32>(), (Words{1, 2, 2, 4, 5, 6, 7, 7}));
  EXPECT_REFUSED(kernel.run({all.layer(0), all.layer(0), all.layer(2), all.layer(1, 2)}),
                 "'c' and 'b' are both writable, and share memory");
}

TEST(TextureJobs, AnImageAndAnArrayMayShareHostMemory) {
  const Kernel kernel = shared_device().compile(
      kernel_with({"a: texture_1d<u32>", "<storage, read_write> b: array<u32>"},
                  "b[id.x] = textureLoad(a, 99 - id.x, 0).x;", "4"));
  Words words = counting(100);
  kernel.run({in(words, {100}), out(words)});
  EXPECT_EQ(words, tabulate(100, [](u32 i) { return 99 - i; }));
  EXPECT_REFUSED(kernel.run({in(words, {100}), out(words)}, {.passes = 2}), "'a' and 'b' overlap");
}

TEST(TextureJobs, ArraysBesideThemArePagedOrStreamed) {
  const std::string source =
      kernel_with({"t: texture_storage_2d<r32uint, read_write>", "<storage> a: array<u32>",
                   "<storage, read_write> b: array<u32>", "table: texture_1d<u32>"},
                  R"(
let at = vec2(id.x % 256, id.x / 256);
b[id.x] = a[id.x] + textureLoad(t, at).x;
textureStore(t, at, textureLoad(t, at) + textureLoad(table, id.x % 3, 0));)",
                  "64");
  const auto check = [&](const Device& device, u32 count, const char* how) {
    const Kernel kernel = device.compile(source);
    const Texture texture = device.texture({256, 16}, "r32uint");
    const Words a = counting(count);
    Words b(count);
    const std::vector<Binding> bindings{texture, in(a), out(b), in(Words{1, 2, 3}, {3})};
    const RunOptions options{.passes = 3, .ping_pong = {"a", "b"}};
    EXPECT_THAT(kernel.explain(bindings, options), HasSubstr(how));
    kernel.run(bindings, options);
    EXPECT_TRUE(b == tabulate(count, [](u32 i) { return i < 4096 ? i + 3 * (i % 3 + 1) : i; }))
        << how;
    EXPECT_EQ(texture.read<u32>(), tabulate(4096, [](u32 i) { return 3 * (i % 3 + 1); }));
  };
  check(paged_device(), 5000, "pages");
  check(Device({.memory_limit = mebibyte}), 200'000, "streamed");
}

TEST(TextureJobs, AnIndexThatComesFromOneMayReachAnyPage) {
  const Kernel kernel = paged_device().compile(kernel_with(
      {"t: texture_2d<u32>", "<storage> a: array<u32>", "<storage, read_write> b: array<u32>"}, R"(
let size = textureDimensions(t);
if all(id.xy < size) { b[id.y * size.x + id.x] = a[999 - textureLoad(t, id.xy, 0).x]; })"));
  for (const u32 width : {25U, 40U}) {
    Words b(1000);
    kernel.run({in(counting(1000), {width, 1000 / width}), in(counting(1000)), out(b)},
               {.over = {40, 40}});
    EXPECT_EQ(b, tabulate(1000, [](u32 i) { return 999 - i; }));
  }
}

TEST(TextureJobs, TuningAndCutsChangeNoAnswer) {
  const Device small({.max_workgroups = 3});
  for (const Device& device : {shared_device(), small}) {
    for (const bool tailored : {false, true}) {
      const Kernel kernel = device.compile(
          kernel_with({"t: texture_storage_2d<r32uint, read_write>", "<storage> a: array<u32>"}, R"(
let at = vec2(id.x % 100, id.x / 100);
textureStore(t, at, textureLoad(t, at) + a[id.x] + a[textureLoad(t, at).x]);)",
                      "8"));
      detail::Access::state(kernel).object->forced = {
          .tuning = plan::Tuning{2, 4, plan::Tuning::Interior::for_any_values},
          .tailored = tailored};
      const Texture texture = counting_texture({100, 11}, {}, 0, device);
      kernel.run({texture, in(counting(1090))}, {.over = 1096});
      EXPECT_EQ(texture.read<u32>(), tabulate(1100, [](u32 i) { return i < 1090 ? 3 * i : i; }));
    }
  }
  const Texture result = small.texture({37, 29}, "r32uint");
  shifter(small).run({counting_texture({37, 29}, {}, 0, small), result},
                     {.over = small.upload(Words{37, 29})});
  EXPECT_EQ(result.read<u32>(), shifted(1, 37, 29));
}

TEST(TextureJobs, ASequenceSeesItsTexturesAndSamplersAsTheyAreSet) {
  const Kernel kernel = shared_device().compile(
      kernel_with({"t: texture_2d<f32>", "s: sampler", "<storage, read_write> got: array<f32>"},
                  "got[0] = textureSampleLevel(t, s, vec2(1.25), 0).x;", "1"));
  const Array<float> got = shared_device().array<float>(1);
  const Texture texture = shared_device().texture({2, 1}, "r32float", {.layers = 2});
  texture.write(std::array{1.F, 2.F, 3.F, 4.F});
  Sequence sequence;
  sequence.add(kernel, {{"t", texture.layer(0)}, {"s", Sampler()}, {"got", got}});
  const auto result = [&] {
    sequence.run();
    return got.read()[0];
  };
  EXPECT_EQ(result(), 2);
  sequence.set(0, {"s", Sampler({.address = "repeat"})});
  EXPECT_EQ(result(), 1);
  sequence.set(0, {"t", texture.layer(1)});
  EXPECT_EQ(result(), 3);
  texture.layer(1).write(std::array{5.F, 6.F});
  EXPECT_EQ(result(), 5);
  sequence.set(0, {"t", in(std::vector{7.F, 8.F}, {2, 1})});
  EXPECT_EQ(result(), 7);
}

TEST(TextureJobs, CallsThatDoNotWaitKeepTheirOrder) {
  const Kernel kernel = shifter();
  const Texture a = shared_device().texture({37, 5}, "r32uint");
  const Texture b = shared_device().texture({37, 5}, "r32uint");
  const Words start = counting(185);
  Words between(185);
  std::ignore = a.write_async(start);
  std::ignore = kernel.run_async({a, b});
  const Future<Words> first = b.read_async<u32>();
  std::ignore = kernel.run_async({b, out(between, {37, 5})});
  std::ignore = kernel.run_async({in(between, {37, 5}), a});
  std::ignore = b.copy_from_async(a);
  std::ignore = a.write_async(between);
  EXPECT_EQ(b.read<u32>(), shifted(3));
  EXPECT_EQ(a.read<u32>(), shifted(2));
  EXPECT_EQ(first.get(), shifted(1));
}

}  // namespace
}  // namespace quire::test
