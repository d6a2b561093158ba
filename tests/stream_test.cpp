#include "support.hpp"

namespace quire::test {
namespace {

constexpr u32 length = 300'007;
constexpr u64 limit = 256 << 10;

class Streaming : public testing::Test {
 protected:
  void TearDown() override { EXPECT_LE(small.stats().peak_bytes_allocated, limit); }

  /// Compares with a device on which all of it fits.
  void expect_same(const std::string& source,
                   const std::function<std::vector<Binding>(Words&, Words&)>& bind,
                   const RunOptions& options = {}) {
    const auto run = [&](const Device& device) {
      std::array arrays{counting(length, 1U), counting(length, 9U)};
      device.compile(source).run(bind(arrays[0], arrays[1]), options);
      return arrays;
    };
    EXPECT_TRUE(run(small) == run(large)) << source;
  }

  const Device small{{.memory_limit = limit}};
  const Device large;
};

TEST_F(Streaming, GivesWhatAResidentRunGives) {
  for (const char* body : {"b[i] = a[i - 70u] + a[i + 2u];", "b[2u * i + 1000u] += a[i];",
                           "if i % 2u == 0u { b[i] += a[i]; b[i + 65u] += 1u; }"}) {
    expect_same(a_to_b(body), [](Words& a, Words& b) { return std::vector{in(a), out(b)}; },
                {.over = length / 3});
    expect_same(a_to_b(body), [](Words& a, Words& b) { return std::vector{in(a), inout(b)}; },
                {.passes = 2});
    expect_same(a_to_b(body), [](Words& a, Words& b) { return std::vector{in(a), out(b)}; },
                {.over = 0});
  }
}

TEST_F(Streaming, ReadsAnAliasAsItWas) {
  for (const char* body : {"b[i] = a[i] + 1u;", "b[i] = a[i - 100u] + a[i + 100u];"}) {
    expect_same(a_to_b(body), [](Words& a, Words&) { return std::vector{in(a), inout(a)}; },
                {.passes = 2});
  }
  Words a = counting(length);
  EXPECT_REFUSED(small.compile(a_to_b("b[i] = a[i - 200000u];")).run({in(a), inout(a)}),
                 "'b' would overwrite it too early");
}

TEST_F(Streaming, KeepsASmallFreeArrayResident) {
  const Words a = counting(length);
  Words bins(7);
  double done = 0;
  small
      .compile(R"(
    @group(0) @binding(0) var<storage, read> a: array<u32>;
    @group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      if id.x < arrayLength(&a) { atomicAdd(&bins[a[id.x] % 7u], 1u); }
    })")
      .run({in(a), out(bins)},
           {.over = length, .progress = [&](double fraction) { done = fraction; }});
  EXPECT_EQ(bins, tabulate(7, [](u32 bin) { return (length + 6 - bin) / 7; }));
  EXPECT_EQ(done, 1);
}

TEST_F(Streaming, SaysWhyAJobCannot) {
  Words a = counting(length);
  Words b(length);
  EXPECT_THAT(error_of([&] { small.compile(a_to_b("b[i] = a[a[i]];")).run({in(a), out(b)}); }),
              AllOf(HasSubstr("256 KiB"), HasSubstr("'a' (1.144 MiB) cannot stream"),
                    HasSubstr("a[a[i]] at kernel.wgsl:4:8")));
}

}  // namespace
}  // namespace quire::test
