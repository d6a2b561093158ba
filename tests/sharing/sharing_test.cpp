// What holds for a shared device on either API.

#include <future>
#include <thread>

#include "fixture.hpp"

namespace quire::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::Not;

Words part(const Words& words, std::ptrdiff_t first, std::ptrdiff_t count) {
  return {words.begin() + first, words.begin() + first + count};
}

/// A kernel makes the vertices, the indices, the counts and a table, and the application draws.
void expect_to_draw(Application& app, const Device& gpu) {
  const Array<u32> vertices = gpu.array<u32>(pixels + 3).slice(3, pixels);
  const Array<u32> indices = gpu.array<u32>(pixels + 1).slice(1, pixels);
  const Array<u32> counts = gpu.array<u32>(7).slice(2, 5);
  const Array<u32> table = gpu.array<u32>(pixels + 64).slice(64, pixels);
  gpu.compile(R"(
    @group(0) @binding(0) var<storage, read_write> vertices: array<u32>;
    @group(0) @binding(1) var<storage, read_write> indices: array<u32>;
    @group(0) @binding(2) var<storage, read_write> counts: array<u32>;
    @group(0) @binding(3) var<storage, read_write> table: array<u32>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      vertices[id.x] = 1000 * id.x;
      table[id.x] = 10 + id.x;
      indices[id.x] = 3 * id.x % 128;
      if id.x == 0 { counts[0] = 40; counts[1] = 1; }
    })")
      .run({vertices, indices, counts, table});
  const auto page = [](const AnyArray& array) { return api::pages(array).at(0); };
  const Words picture = in_turn(
      gpu, [&] { return app.draw(page(vertices), page(indices), page(counts), page(table)); });
  EXPECT_EQ(picture, tabulate(pixels, [](u32 i) {
              return i % 3 == 0 && i < 120 ? 1001 * i + 10 : cleared_word;
            }));
}

TEST_F(Adopted, KernelsReadAndWriteTheApplicationsBuffers) {
  auto& from = buffer(counting(1000));
  auto& to = buffer(Words(1000));
  const Stats before = gpu.stats();
  twice.run({app.wrap(gpu, from), app.wrap(gpu, to)});
  EXPECT_EQ(read(to.all()), doubled(counting(1000)));
  EXPECT_EQ(gpu.stats().bytes_copied, before.bytes_copied);
  EXPECT_EQ(gpu.stats().bytes_downloaded, before.bytes_downloaded);
  EXPECT_EQ(gpu.stats().bytes_allocated, before.bytes_allocated);
}

TEST_F(Adopted, SlicesOfOneBufferStayWithinTheirOffsets) {
  auto& own = buffer(counting(1000));
  const Array<u32> all = app.wrap(gpu, own);
  twice.run({all.slice(3, 100), all.slice(501, 100)});
  all.slice(999, 1).view<std::uint8_t>().slice(1, 2).fill(1);
  EXPECT_EQ(read(own.all()), tabulate(1000, [](u32 i) {
              return i == 999 ? 0x0101e7 : i >= 501 && i < 601 ? 2 * (i - 498) : i;
            }));
  const Span page = api::pages(all.slice(501, 100)).at(0);
  EXPECT_EQ(std::tuple(page.buffer, page.offset, page.first, page.count),
            std::tuple(own.all().buffer, 2004, 0, 100));
}

TEST_F(Adopted, ABufferWrappedTwiceIsKnownToBeOne) {
  auto& own = buffer(counting(1000));
  gpu.compile(a_to_b("b[i] = a[999 - i];")).run({app.wrap(gpu, own), app.wrap(gpu, own)});
  EXPECT_EQ(read(own.all()), tabulate(1000, [](u32 i) { return 999 - i; }));
}

TEST_F(Adopted, AWrappedBufferServesEveryCallOfAnArray) {
  auto& own = buffer(Words(600));
  const Array<u32> array = app.wrap(gpu, own);
  array.fill(1);
  array.write(10, Words{5, 4});
  array.scatter(Words{599}, Words{0});
  array.slice(20, 2).copy_from(gpu.upload(Words{3, 2}));
  EXPECT_EQ(sum(array), 609);
  const u64 generation = array.generation();
  sort(array);
  Words sorted(595, 1);
  sorted.insert(sorted.begin(), 0);
  sorted.insert(sorted.end(), {2, 3, 4, 5});
  EXPECT_EQ(array.read(), sorted);
  EXPECT_EQ(read(own.all()), sorted);
  EXPECT_EQ(array.generation(), generation);
}

TEST_F(Adopted, PingPongEndsInTheApplicationsBuffer) {
  for (const u32 passes : {2, 3}) {
    auto& from = buffer(Words(300, 1));
    auto& to = buffer(Words(300));
    twice.run({app.wrap(gpu, from), app.wrap(gpu, to)},
              {.passes = passes, .ping_pong = {"a", "b"}});
    EXPECT_THAT(read(to.all()), Each(1U << passes));
  }
}

TEST_F(Adopted, AWrappedBufferGivesAGridAndAUniform) {
  const Array<u32> given = app.wrap(gpu, buffer({2, 1, 1, 9}));
  Words found(4);
  gpu.compile(R"(@group(0) @binding(0) var<uniform> u: vec4u;
    @group(0) @binding(1) var<storage, read_write> found: array<u32>;
    @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) { found[id.x] = u.w; })")
      .run({given, out(found)}, {.groups = given.slice(0, 3)});
  EXPECT_EQ(found, (Words{9, 9, 0, 0}));
}

TEST_F(Adopted, AWrappedBufferHasTheWholeElementsThatFitAndKeepsItsSize) {
  auto& own = buffer(counting(10));
  const Array<std::array<u32, 4>> quads(app.wrap(gpu, own, element_of<std::array<u32, 4>>));
  EXPECT_EQ(quads.size(), 2);
  quads.fill({});
  EXPECT_EQ(read(own.all()), (Words{0, 0, 0, 0, 0, 0, 0, 0, 8, 9}));
  EXPECT_REFUSED(quads.resize(1), "an application's buffer cannot change its size");
  EXPECT_REFUSED(quads.reserve(9), "cannot change its size");
  EXPECT_REFUSED(quads.shrink_to_fit(), "cannot change its size");
  EXPECT_REFUSED(quads.view<u32>().append(Words{1}), "cannot change its size");
  EXPECT_REFUSED(std::ignore = quads.slice(1, 2), "out of range for an array of 2");
  EXPECT_REFUSED(app.wrap(gpu, own, Element{.bytes = 0}), "an element cannot have 0 bytes");
}

TEST_F(Adopted, ABufferIsRefusedWhatItWasNotMadeFor) {
  const Array<u32> bare = app.wrap(gpu, buffer(counting(300), use::storage));
  EXPECT_REFUSED(std::ignore = bare.read(), "buffer is not for copying from (COPY_SRC)");
  EXPECT_REFUSED(bare.write(0, Words{1}), "buffer is not for copying to (COPY_DST)");
  EXPECT_REFUSED(bare.fill(1), "(COPY_DST)");
  EXPECT_REFUSED(bare.scatter(Words{1}, Words{1}), "(COPY_DST)");
  EXPECT_REFUSED(gpu.array<u32>(300).copy_from(bare), "(COPY_SRC)");
  // It takes a copy to read what is being overwritten.
  EXPECT_REFUSED(gpu.compile(a_to_b("b[i] = a[299 - i];")).run({bare, bare}), "(COPY_SRC)");
  Words found(300);
  twice.run({bare, out(found)});
  EXPECT_EQ(found, doubled(counting(300)));
}

TEST_F(Adopted, QuiresOwnPageIsNotWrapped) {
  const Array<u32> array = gpu.array<u32>(10);
  EXPECT_REFUSED(app.wrap(gpu, api::pages(array).at(0)), "a page of one of quire's own arrays");
}

TEST_F(Adopted, KernelsReadAndWriteTheApplicationsTextures) {
  auto& own = target(Target::words, use::all);
  const Texture texture = app.wrap(gpu, own);
  EXPECT_EQ(std::pair(texture.size(), texture.format()),
            std::pair(Words{width, height}, std::string_view("r32uint")));
  EXPECT_EQ(app.raw(texture), own.raw());
  EXPECT_THAT(at_each_pixel("texture_2d<u32>", "textureLoad(t, at, 0).x", texture),
              Each(cleared_word));
  number_pixels(texture);
  EXPECT_EQ(read(own.raw()), counting(pixels));
  EXPECT_EQ(texture.read<u32>(), counting(pixels));
  texture.write(counting(pixels, 5U));
  EXPECT_EQ(read(own.raw()), counting(pixels, 5U));
}

TEST_F(Adopted, KernelsReadTexturesThatOnlyDrawingCanFill) {
  const Texture samples = app.wrap(gpu, target(Target::multisampled, use::sampled));
  EXPECT_THAT(at_each_pixel("texture_multisampled_2d<u32>",
                            "textureLoad(t, at, 3).x + 100 * textureNumSamples(t)", samples),
              Each(400 + cleared_word));
  EXPECT_REFUSED(at_each_pixel("texture_2d<u32>", "textureLoad(t, at, 0).x", samples), "4 samples");
  EXPECT_REFUSED(std::ignore = samples.read<std::byte>(), "not for copying from");

  const Texture depth = app.wrap(gpu, target(Target::depth24, use::sampled));
  EXPECT_EQ(depth.format(), "depth24plus");
  EXPECT_REFUSED(std::ignore = gpu.texture({4, 4}, "depth24plus"), "depth24plus");
  EXPECT_THAT(at_each_pixel("texture_depth_2d", "u32(round(100 * textureLoad(t, at, 0)))", depth),
              Each(100 * cleared_depth));
}

TEST_F(Adopted, ATextureIsRefusedWhatItWasNotMadeFor) {
  const Texture bare = app.wrap(gpu, target(Target::words, 0));
  EXPECT_REFUSED(number_pixels(bare), "'t' was given a texture of r32uint that is not for storage");
  EXPECT_REFUSED(at_each_pixel("texture_2d<u32>", "textureLoad(t, at, 0).x", bare),
                 "not for sampling");
  EXPECT_REFUSED(std::ignore = bare.read<u32>(), "not for copying from");
  EXPECT_REFUSED(bare.write(Words(pixels)), "not for copying to");

  const Texture words = app.wrap(gpu, target(Target::words, use::all));
  EXPECT_REFUSED(at_each_pixel("texture_2d<f32>", "u32(textureLoad(t, at, 0).x)", words),
                 "64 x 2 of r32uint");
  EXPECT_REFUSED(words.write(Words(pixels - 1)), "takes 512 bytes");
}

TEST_F(Adopted, ATextureWrappedTwiceIsKnownToBeOne) {
  auto& own = target(Target::words, use::all);
  number_pixels(app.wrap(gpu, own));
  gpu.compile(R"(@group(0) @binding(0) var before: texture_2d<u32>;
    @group(0) @binding(1) var after: texture_storage_2d<r32uint, write>;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
      textureStore(after, id.xy, textureLoad(before, vec2(63, 1) - id.xy, 0));
    })")
      .run({app.wrap(gpu, own), app.wrap(gpu, own)});
  EXPECT_EQ(read(own.raw()), tabulate(pixels, [](u32 i) { return pixels - 1 - i; }));
}

TEST_F(Adopted, TheApplicationReadsQuiresTexture) {
  const Texture texture = gpu.texture({width, height}, "r32uint");
  EXPECT_THAT(read(app.raw(texture)), Each(0));
  number_pixels(texture);
  EXPECT_EQ(read(app.raw(texture)), counting(pixels));
}

TEST_F(Adopted, PagesServeAsVerticesIndicesCountsAndStorage) { expect_to_draw(app, gpu); }

TEST_F(Adopted, PagesHoldEachElementOnce) {
  const Array<u32> array = gpu.upload(counting(1000));
  EXPECT_EQ(api::pages(array).size(), 4);
  for (const auto& [first, count] : {std::pair(0, 1000), {250, 600}, {256, 256}, {999, 1}}) {
    Words found;
    for (const Span& page : api::pages(array.slice(first, count))) {
      EXPECT_EQ(page.first, found.size());
      std::ranges::copy(read(page), std::back_inserter(found));
    }
    EXPECT_EQ(found, part(counting(1000), first, count));
  }
  EXPECT_TRUE(api::pages(gpu.array<u32>(0)).empty());
}

TEST_F(Adopted, PagesNeverSplitAnElement) {
  using Triple = std::array<u32, 3>;
  u64 count = 0;
  for (const Span& page : api::pages(gpu.array<Triple>(200))) count += page.count;
  EXPECT_EQ(count, 200);
  EXPECT_REFUSED(api::pages(gpu.array<u32>(600).view<Triple>()),
                 "lies in two of this array's pages");
}

TEST_F(Adopted, PagesComeAfterEarlierCalls) {
  const Array<u32> array = gpu.array<u32>(1);
  // Which is unfinished until its pipeline is built.
  const Future<> first = gpu.compile(a_to_b("b[i] = 77;")).run_async({array, array});
  const Future<> second = array.resize_async(600);
  EXPECT_EQ(api::pages(array).size(), 3);
  first.get();
  second.get();
}

TEST_F(Adopted, TheGenerationChangesWheneverThePagesDo) {
  const Array<u32> array = gpu.upload(counting(10));
  const auto places = [&] {
    std::vector<std::tuple<const void*, u64, u64>> all;
    for (const Span& page : api::pages(array))
      all.emplace_back(page.buffer, page.offset, page.count);
    return all;
  };
  const auto changes = [&](const std::function<void()>& call) {
    const std::pair before(array.generation(), places());
    call();
    EXPECT_EQ(array.generation() != before.first, places() != before.second);
    return places() != before.second;
  };
  EXPECT_FALSE(changes([&] { twice.run({array, array}); }));
  EXPECT_FALSE(changes([&] { array.write(0, counting(10)); }));
  EXPECT_TRUE(changes([&] { array.append(Words{1}); }));
  EXPECT_TRUE(changes([&] { array.reserve(200); }));
  EXPECT_TRUE(changes([&] { array.shrink_to_fit(); }));
  EXPECT_TRUE(changes([&] { array.resize(700); }));
  EXPECT_FALSE(changes([&] { sort(array); }));
  EXPECT_FALSE(changes(
      [&] { twice.run({gpu.array<u32>(700), array}, {.passes = 2, .ping_pong = {"a", "b"}}); }));
  EXPECT_TRUE(changes([&] { array.resize(0); }));
}

TEST_F(Adopted, WorkTakesEffectInTheOrderOfTheQueue) {
  const Array<u32> array = gpu.array<u32>(64);
  const Array<u32> log = gpu.array<u32>(64 * 20);
  const Span page = api::pages(array).at(0);
  for (u32 round = 0; round < 20; ++round) {
    array.fill(999);
    in_turn(gpu, [&] { app.write(page, counting(64, 64 * round)); });
    twice.run({array, array});
    log.slice(64 * round, 64).copy_from(array);
  }
  EXPECT_EQ(log.read(), doubled(counting(64 * 20)));
}

TEST_F(Adopted, TheLockKeepsOtherThreadsOutButNotItsHolder) {
  const Array<u32> array = gpu.upload(Words{1});
  auto turn = api::lock(gpu);
  std::future other = std::async(std::launch::async, [&] { array.fill(5); });
  EXPECT_EQ(other.wait_for(Seconds(0.05)), std::future_status::timeout);
  twice.run({array, array});
  EXPECT_EQ(array.read(), Words{2});
  turn.unlock();
  other.get();
  EXPECT_EQ(array.read(), Words{5});
}

TEST_F(Adopted, TheApplicationAndQuireTakeTurnsFromTwoThreads) {
  const Array<u32> array = gpu.array<u32>(64);
  const Kernel add = gpu.compile(a_to_b("b[i] = a[i] + 1;"));
  const Span page = api::pages(array).at(0);
  std::jthread computing([&] {
    for (int i = 0; i < 100; ++i) add.run({array, array});
  });
  for (u32 last = 0; last < 100;) {
    const Words found = read(page);
    ASSERT_THAT(found, Each(found[0]));
    ASSERT_LE(std::exchange(last, found[0]), found[0]);
  }
}

TEST_F(Adopted, ABufferMayBeDestroyedOnceQuireHasLetGo) {
  for (u32 round = 0; round < 4; ++round) {
    auto& own = buffer(counting(64, round));
    const Array<u32> result = gpu.array<u32>(64);
    twice.run({app.wrap(gpu, own), result});
    gpu.wait();
    in_turn(gpu, [&] { app.destroy(own); });
    EXPECT_EQ(result.read(), doubled(counting(64, round)));
  }
}

TEST_F(Adopted, OnlyTheFeaturesThatItWasMadeWithAreUsed) {
  const std::string in_doubles = a_to_b("b[i] = u32(f64(a[i]) + 1lf);");
  for (const char* name : {"f16", "f64", "subgroups", "atomic64"})
    EXPECT_THAT(gpu.adapter().features, Not(Contains(name)));
  EXPECT_REFUSED(std::ignore = gpu.compile(in_doubles), "f64");
  EXPECT_REFUSED(std::ignore = gpu.texture({4, 4}, "bc1-rgba-unorm"), "bc1-rgba-unorm");
  // These would use subgroups, and float atomics.
  const Array<u32> ones = gpu.upload(Words(500, 1));
  EXPECT_EQ(inclusive_scan(ones).read(), counting(500, 1U));
  std::vector<float> total(1);
  gpu.compile(R"(@group(0) @binding(0) var<storage, read_write> total: atomic<f32>;
    @compute @workgroup_size(64) fn main() { atomicAdd(&total, 0.5); })")
      .run({out(total)}, {.groups = 2});
  EXPECT_EQ(total[0], 64);

  const Application richer(Features::with_f64);
  Words words{u32_max - 1};
  richer.adopt().compile(in_doubles).run({in(Words(words)), out(words)});
  EXPECT_EQ(words, Words{u32_max});
}

TEST(Unshared, IsRefused) {
  const Device plain;
  EXPECT_REFUSED(api::handles(plain), "this device is not shared");
  EXPECT_REFUSED(api::lock(plain), "this device is not shared");
  EXPECT_REFUSED(api::pages(plain.array<u32>(1)), "this device is not shared");
  EXPECT_REFUSED(Application::raw(plain.texture({1, 1}, "r32uint")), "this device is not shared");
  EXPECT_REFUSED(Application::wrap(plain, Span{}), "this device is not shared");
}

TEST(Lent, DrawsAndWrapsAsAnAdoptedOneDoes) {
  const Device gpu = api::open();
  Application app(api::handles(gpu));
  expect_to_draw(app, gpu);
  auto& own = *in_turn(gpu, [&] { return &app.buffer(counting(100)); });
  EXPECT_EQ(sum(app.wrap(gpu, own)), 4950);
  gpu.wait();
}

TEST(Lent, IsChosenByItsNumberWhateverTheDefaultBackend) {
  const auto open_with = [](const char* backend) {
    setenv("QUIRE_BACKEND", backend, 1);
    return api::open({.adapter = "0"}).adapter().backend;
  };
  const char* const set = std::getenv("QUIRE_BACKEND");
  const std::string before = set != nullptr ? set : "";
  EXPECT_EQ(open_with("vulkan"), open_with("webgpu"));
  setenv("QUIRE_BACKEND", before.c_str(), 1);
}

TEST(Closing, FinishesTheWorkAndLeavesTheApplicationAllThatItHad) {
  Application app;
  auto& own = app.buffer(counting(64));
  auto& picture = app.target(Target::words, use::all);
  // Each handle in turn is the last to go.
  for (std::ptrdiff_t last = 0; last < 4; ++last) {
    std::vector<std::shared_ptr<void>> handles;
    {
      const Device gpu = app.adopt();
      const Kernel twice = doubler(gpu);
      const Array<u32> array = app.wrap(gpu, own);
      const Texture texture = app.wrap(gpu, picture);
      texture.write(Words(pixels, static_cast<u32>(last)));
      twice.run({array, array});
      handles = {std::make_shared<Device>(gpu), std::make_shared<Kernel>(twice),
                 std::make_shared<AnyArray>(array), std::make_shared<Texture>(texture)};
    }
    std::ranges::rotate(handles, handles.begin() + last);
    while (!handles.empty()) handles.pop_back();
    EXPECT_EQ(app.read(own.all()), tabulate(64, [&](u32 i) { return i << (last + 1); }));
    EXPECT_THAT(app.read(picture.raw()), Each(last));
  }
}

TEST(Closing, WaitsForTheApplicationsWorkOnAPage) {
  Application app;
  auto& own = app.buffer(Words(3));
  {
    const Device gpu = app.adopt();
    const Array<u32> array = gpu.upload(Words{4, 5, 6});
    const Span page = api::pages(array).at(0);
    gpu.wait();
    in_turn(gpu, [&] { app.copy(page, own.all()); });
  }
  EXPECT_EQ(app.read(own.all()), (Words{4, 5, 6}));
}

const auto throws_lost = testing::Throws<Error>(testing::Property(&Error::kind, Error::Kind::lost));

TEST(Loss, FailsWhicheverCallComesFirstAndAllAfterIt) {
  const std::vector<std::function<void(const Array<u32>&)>> calls{
      [](auto& array) { std::ignore = array.read(); },
      [](auto& array) { array.write(0, Words(array.size())); },
      [](auto& array) { std::ignore = sum(array); },
      [](auto& array) { std::ignore = array.device().texture({4, 4}, "r32uint"); },
      [](auto& array) { array.device().wait(); }};
  for (const auto& call : calls) {
    Application app;
    auto& own = app.buffer(counting(100'000));
    const Device gpu = app.adopt();
    const Array<u32> array = app.wrap(gpu, own);
    // These leave staging buffers to be used again.
    array.write(0, array.read());
    gpu.wait();
    in_turn(gpu, [&] { app.lose(); });
    const auto call_and_wait = [&] {
      call(array);
      array.fill(1);
      gpu.wait();
    };
    EXPECT_THAT(call_and_wait, throws_lost);
    EXPECT_THAT([&] { gpu.submit(); }, throws_lost);
    EXPECT_THAT([&] { api::pages(array); }, throws_lost);
  }
}

TEST(Loss, EndsAReadThatIsUnderWayAndRefusesAdoption) {
  Application app;
  const Device gpu = app.adopt();
  const Array<u32> array = gpu.upload(counting(100'000));
  gpu.wait();
  const auto turn = api::lock(gpu);
  const Future<Words> reading = array.read_async();
  gpu.submit();
  app.lose();
  // It may have got there first.
  EXPECT_THAT(error_of([&] { EXPECT_EQ(reading.get(), counting(100'000)); }),
              testing::AnyOf("(no error)", HasSubstr("the device is lost")));
  EXPECT_THAT([&] { std::ignore = app.adopt().upload(Words{1}).read(); }, throws_lost);
}

}  // namespace
}  // namespace quire::test
