// What a program needs that runs each frame, and cannot wait.

#include <future>
#include <random>
#include <thread>

#include "faulty_backend.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class Frames : public testing::Test {
 protected:
  /// A failed test must not leave calls waiting for ever.
  void TearDown() override { backend->holds_compiles = false; }

  Kernel adder(u32 amount) {
    return device.compile(a_to_b(fmt::format("b[i] = a[i] + {};", amount)));
  }

  /// No later call starts until `release`.
  void hold_calls() {
    const Kernel kernel = device.compile("@compute @workgroup_size(1) fn main() {}");
    backend->holds_compiles = true;
    std::ignore = kernel.run_async({}, {.over = 1});
  }
  void release() { backend->holds_compiles = false; }

  std::vector<std::string> warnings;
  std::shared_ptr<FaultyBackend> backend = std::make_shared<FaultyBackend>();
  Device device = open_on(
      backend, {.on_warning = [this](const std::string& text) { warnings.push_back(text); }});
};

TEST_F(Frames, AFlushSendsWhatTheMirrorHeldWhenItWasCalled) {
  // Scattered, copied in bulk, and so large that the flush borrows the mirror's memory.
  for (const auto& [count, step] : {std::pair(100'000U, 997U), {100'000U, 1U}, {3'000'000U, 1U}}) {
    Mirror<u32> mirror = device.mirror<u32>(count);
    Words model(count);
    std::vector<std::pair<Future<Words>, Words>> frames;
    mirror.flush();
    hold_calls();
    for (u32 frame = 1; frame <= 3; ++frame) {
      for (u32 i = frame; i < model.size(); i += step) model[i] = i + frame;
      for (u32 i = frame; i < model.size() && step > 1; i += step) mirror.set(i, model[i]);
      if (step == 1) mirror.write(frame, std::span(model).subspan(frame));
      EXPECT_FALSE(mirror.flush_async().ready());
      frames.emplace_back(mirror.array().read_async(), model);
      if (frame != 2) continue;
      model.resize(count - 7);
      mirror.resize(count - 7);
    }
    mirror.set(0, model[0] = 77);
    release();
    for (const auto& [read, expected] : frames)
      EXPECT_TRUE(read.get() == expected) << count << " by " << step;
    mirror.flush();
    EXPECT_TRUE(mirror.array().read() == model);
    EXPECT_TRUE(mirror.read(0, model.size()) == model);
  }
}

TEST_F(Frames, AFlushOutlivesItsMirror) {
  std::optional mirror = device.mirror<u32>();
  mirror->append(counting(3'000'000));
  const Array<u32> array = mirror->array();
  hold_calls();
  const Future<> flush = mirror->flush_async();
  mirror.reset();
  release();
  flush.get();
  EXPECT_TRUE(array.read() == counting(3'000'000));
}

TEST_F(Frames, AMirrorIsEditedInRanges) {
  Mirror<u32> mirror = device.mirror<u32>(1'000'000);
  mirror.flush();
  const u64 before = device.stats().bytes_uploaded;
  mirror.write(4090, counting(10, 1U));
  mirror.write(1'000'000, Words());
  std::ranges::fill(mirror.edit(999'999, 1), std::byte{1});
  EXPECT_REFUSED(mirror.write(999'998, Words(3, 5)), "index 1000000 is out of range");
  EXPECT_REFUSED(std::ignore = mirror.read(1, ~u64{0}), "out of range");
  mirror.flush();
  EXPECT_LT(device.stats().bytes_uploaded - before, 1000);
  EXPECT_EQ(mirror.array().slice(4089, 11).read(), counting(11));
  EXPECT_EQ(mirror.array().slice(999'998, 2).read(), (Words{0, 0x01010101}));
}

TEST_F(Frames, FlushesThatFailDoNotPileUp) {
  Mirror<u32> mirror = device.mirror<u32>(1'000'000);
  for (u32 turn = 1; turn <= 4; ++turn) {
    mirror.write(0, Words(mirror.size(), turn));
    backend->countdown = 1;
    EXPECT_REFUSED(mirror.flush(), "out of");
  }
  backend->countdown = -1;
  mirror.flush();
  EXPECT_EQ(device.stats().bytes_uploaded, 4 * mirror.size());
  EXPECT_TRUE(mirror.array().read() == Words(mirror.size(), 4));
}

/// Edits, resizes and flushes at random, of which many fail.
template <class T>
void follow_model(const Device& device, FaultyBackend& backend, u32 block_elements) {
  std::minstd_rand random(block_elements);
  Mirror<T> mirror = device.mirror<T>(0, {block_elements});
  std::vector<T> model;
  u32 failures = 0;
  for (u32 turn = 0; turn < 200; ++turn) {
    for (u64 left = random() % 3; left > 0; --left) {
      model.resize(random() % 2 == 0
                       ? random() % 20'000
                       : model.size() - std::min<std::size_t>(model.size(), random() % 9));
      mirror.resize(model.size());
    }
    for (u64 left = random() % 4; left > 0 && !model.empty(); --left) {
      const u64 reach = random() % 3 == 0 ? model.size() : std::min<u64>(model.size(), 12);
      const u64 first = model.size() - 1 - random() % reach;
      const std::span part = std::span(model).subspan(first, 1 + random() % (model.size() - first));
      std::iota(part.begin(), part.end(), static_cast<T>(turn));
      mirror.write(first, part);
    }
    if (random() % 2 == 0) {
      // So much that it cannot be allocated.
      mirror.resize(model.size() + 3'000'000);
      backend.countdown = 1;
      failures += error_of([&] { mirror.flush(); }).starts_with("out of") ? 1 : 0;
      backend.countdown = -1;
      mirror.resize(model.size());
      continue;
    }
    mirror.flush();
    ASSERT_TRUE(mirror.array().read() == model)
        << "turn " << turn << ", blocks of " << block_elements;
  }
  EXPECT_GT(failures, 50);
}

TEST_F(Frames, WhatAFlushFailsToSendGoesWithTheNext) {
  follow_model<u32>(device, *backend, 1);
  follow_model<std::uint16_t>(device, *backend, 8);
  follow_model<std::uint8_t>(device, *backend, 2);
}

// Python's threads take their changes in one order, and may start to send them in another.
TEST_F(Frames, AFlushMayBeOvertakenByTheNext) {
  Mirror<u32> mirror = device.mirror<u32>(2);
  mirror.write(0, Words{1, 1});
  const auto first = detail::take_changes(mirror);
  mirror.set(1, 2);
  mirror.push_back(3);
  mirror.flush();
  first().get();
  EXPECT_EQ(mirror.array().read(), (Words{1, 2, 3}));
}

TEST_F(Frames, AMirrorThatIsUnflushedOrWrittenGetsOneWarning) {
  const Kernel kernel = adder(1);
  Mirror<u32> mirror = device.mirror<u32>(4);
  const Array<u32> other = device.array<u32>(4);
  for (int i = 0; i < 2; ++i) kernel.run({mirror.array(), other});
  EXPECT_THAT(std::exchange(warnings, {}),
              ElementsAre(HasSubstr("'a' is the array of a mirror that was never flushed")));

  const Future<> flush = mirror.flush_async();
  adder(2).run({mirror.array(), other});
  EXPECT_EQ(other.read(), Words(4, 2));
  EXPECT_THAT(warnings, ElementsAre());

  for (int i = 0; i < 2; ++i) kernel.run({other, mirror.array().slice(0, 2)});
  EXPECT_THAT(std::exchange(warnings, {}),
              ElementsAre(HasSubstr("'b' is the array of a mirror, which does not see")));
  kernel.run({mirror.array(), other}, {.passes = 2, .ping_pong = {"a", "b"}});
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("'a' is the array of a mirror, which does not see")));
}

TEST_F(Frames, OtherCallsGoOnWhileAThreadWaitsForItsPipeline) {
  const Kernel warm = adder(1);
  const Kernel cold = adder(100);
  const Array<u32> a = device.upload(counting(3));
  const Array<u32> b = device.array<u32>(3);
  warm.run({a, a});
  const u64 compiled = device.stats().pipelines_compiled;
  backend->holds_compiles = true;
  std::future waiting = std::async(std::launch::async, [&] { cold.run({a, b}); });
  while (device.stats().pipelines_compiled == compiled) std::this_thread::yield();

  const Future<> overtaking = warm.run_async({a, a});
  const Future<Words> meanwhile = a.read_async();
  EXPECT_TRUE(meanwhile.wait_for(60s));
  // The job has to be planned again.
  std::ignore = a.resize_async(100'000);
  const Future<> grown = b.resize_async(100'000);
  EXPECT_TRUE(grown.wait_for(60s));
  EXPECT_EQ(waiting.wait_for(0s), std::future_status::timeout);
  release();
  waiting.get();
  EXPECT_EQ(meanwhile.get(), counting(3, 2U));
  EXPECT_TRUE(b.read() == tabulate(100'000, [](u32 i) { return i < 3 ? i + 102 : 100; }));
}

TEST_F(Frames, ARunThatDoesNotWaitKeepsItsPlace) {
  const Kernel kernel = adder(1);
  const Array<u32> a = device.upload(counting(3));
  backend->holds_compiles = true;
  std::ignore = kernel.run_async({a, a});
  const Future<Words> after = a.read_async();
  EXPECT_FALSE(after.wait_for(20ms));
  release();
  EXPECT_EQ(after.get(), counting(3, 1U));
}

TEST_F(Frames, PrepareBuildsAheadAndRunsNothing) {
  const Kernel kernel = adder(1);
  const Array<u32> a = device.upload(counting(3));
  Words b(3, 9);
  EXPECT_EQ(a.read(), counting(3));
  backend->holds_compiles = true;
  const Future<> preparing = kernel.prepare_async({a, out(b)});
  EXPECT_TRUE(a.read_async().wait_for(60s));
  EXPECT_FALSE(preparing.ready());
  release();
  preparing.get();
  EXPECT_EQ(b, Words(3, 9));

  const u64 compiled = device.stats().pipelines_compiled;
  kernel.run({a, out(b)});
  EXPECT_EQ(b, counting(3, 1U));
  EXPECT_EQ(device.stats().pipelines_compiled, compiled);

  EXPECT_REFUSED(kernel.prepare({a}), "1 bindings were given");
  const Kernel other = adder(2);
  backend->spoils_shaders = true;
  EXPECT_THROW(other.prepare({a, out(b)}), Error);
  backend->spoils_shaders = false;
  other.run({a, out(b)});
  EXPECT_EQ(b, counting(3, 2U));
}

TEST_F(Frames, AKernelMayBeDroppedWhileItIsPrepared) {
  const Array<u32> a = device.upload(counting(3));
  backend->holds_compiles = true;
  const Future<> preparing = adder(1).prepare_async({device.array<u32>(3), a});
  release();
  preparing.get();
  EXPECT_EQ(a.read(), counting(3));
}

TEST_F(Frames, AStepTakesANewKernel) {
  const auto compile = [&](std::string_view members, std::string_view body,
                           std::string_view more = "") {
    return device.compile(
        fmt::format("struct P {{ {} }} @group(1) @binding(0) var<uniform> p: P; {} {}", members,
                    more, a_to_b(body, "u32", 1)));
  };
  const Array<u32> a = device.upload(Words{1, 2, 3});
  const Array<u32> b = device.array<u32>(3);
  Sequence sequence;
  sequence.add(compile("k: u32", "b[i] = a[i] + p.k;"), {{"a", a}, {"b", b}, {"p", uniform(10U)}},
               {.over = 2});
  sequence.add(adder(1), {b, b});
  const auto result = [&] {
    b.fill(0);
    sequence.run();
    return b.read();
  };
  EXPECT_EQ(result(), (Words{12, 13, 1}));
  sequence.replace(0, compile("k: u32", "b[i] = a[i] * p.k;"));
  sequence.replace(1, adder(2));
  EXPECT_EQ(result(), (Words{12, 22, 2}));

  const Kernel floating = compile("k: f32", "b[i] = u32(p.k);");
  const Kernel wider =
      compile("k: u32", "b[i] = c + p.k;", "@group(1) @binding(1) var<uniform> c: u32;");
  EXPECT_REFUSED(sequence.replace(0, floating), "another layout for 'p'");
  EXPECT_REFUSED(sequence.replace(0, compile("j: u32", "b[i] = p.j;")), "another layout for 'p'");
  EXPECT_REFUSED(sequence.replace(0, wider), "the new kernel uses 'c'");
  EXPECT_REFUSED(sequence.replace(0, wider, {{"d", a}}), "no binding 'd'");
  EXPECT_REFUSED(sequence.replace(2, wider), "there is no step 2");
  EXPECT_REFUSED(sequence.replace(0, shared_device().compile(a_to_b(""))), "on one device");
  EXPECT_EQ(result(), (Words{12, 22, 2}));

  sequence.replace(0, wider, {{"c", uniform(5U)}});
  EXPECT_EQ(result(), (Words{17, 17, 2}));
  sequence.replace(0, floating, {{"p", uniform(7.F)}});
  sequence.replace(1, adder(3), {a, b});
  EXPECT_EQ(result(), (Words{4, 5, 6}));
}

TEST_F(Frames, AStepWithoutNamesDoesNotKeepAUniformOfAnotherLayout) {
  const auto compile = [&](std::string_view members) {
    return device.compile(
        fmt::format("struct P {{ {} }} @group(1) @binding(0) var<uniform> p: P; {}", members,
                    a_to_b("b[i] = a[i] + p.k;")));
  };
  const Array<u32> a = device.array<u32>(1);
  Sequence sequence;
  sequence.add(compile("k: u32, j: u32"), {a, a, uniform(std::array{1U, 20U})});
  sequence.replace(0, compile("k: u32, j: u32"));
  EXPECT_REFUSED(sequence.replace(0, compile("j: u32, k: u32")), "another layout for 'p'");
  EXPECT_REFUSED(sequence.replace(0, adder(1)), "3 bindings were given");
  EXPECT_REFUSED(sequence.replace(0, adder(1), {a}), "1 bindings were given");
  EXPECT_REFUSED(sequence.replace(0, adder(1), {{"a", a}}), "the new kernel uses 'b'");
  sequence.run();
  EXPECT_EQ(a.read(), Words{1});
}

}  // namespace
}  // namespace quire::test
