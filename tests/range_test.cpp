// A wrong range is a wrong answer, so these check ranges against what really happens.

#include "analysis/ranges/word_sets.hpp"
#include "interpreter.hpp"
#include "plan/placement.hpp"
#include "plan/reach.hpp"
#include "random_index.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

using analysis::Box;
using analysis::Interval;
using analysis::IntervalSet;
using ir::Op;

std::string listed(const IntervalSet& set) {
  std::vector<std::string> parts;
  for (const auto [low, high] : set) parts.push_back(fmt::format("{}..{}", low, high));
  return fmt::format("{}", fmt::join(parts, " "));
}

plan::Operand host_words(Binding::Kind kind, u64 memory, u64 length) {
  return {.kind = kind, .element = element_of<u32>, .memory = memory, .bytes = 4 * length};
}

/// As the device would make it.
plan::Summary summary_of(const Words& words, u32 block_elements) {
  plan::Summary summary{block_elements};
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i % block_elements == 0) summary.blocks.push_back({u32_max, 0, u32_max, 0});
    const std::span ends = std::span(summary.blocks.back()).subspan(words[i] >> 31 << 1, 2);
    ends[0] = std::min(ends[0], words[i]);
    ends[1] = std::max(ends[1], words[i]);
  }
  return summary;
}

/// The ranges of a kernel that binds `a`, `b`, `at` and `p`, with no device.
struct Ranged {
  Ranged(const std::string& source, std::array<u32, 3> groups, u32 length, const Words& at,
         std::span<const u32> uniform, u32 block_elements = 1)
      : program(source, {}, {}, [&](std::string_view pass, const ir::Module& module) {
          if (pass == "clamp_indices") defined.emplace(module.clone());
        }) {
    using Kind = Binding::Kind;
    plan::Request request{{host_words(Kind::in, 1, length),
                           host_words(Kind::out, 2, length),
                           host_words(Kind::in, 3, at.size()),
                           {.kind = Kind::uniform,
                            .memory = 4,
                            .bytes = uniform.size_bytes(),
                            .value = std::as_bytes(uniform)}}};
    request.groups.size = {groups[0], groups[1], groups[2]};
    std::vector<plan::Summary> summaries;
    for (const analysis::Column& column : program.facts().ranges.columns) {
      const bool is_at = program.resources()[column.resource].name == "at";
      summaries.push_back(is_at ? summary_of(at, block_elements) : plan::Summary{});
    }
    request.summaries = std::make_shared<const std::vector<plan::Summary>>(summaries);
    job = plan::check_job(program, request, {});
    homes = plan::place(program, job, {});
    reach.look_at_values();
  }

  /// With WGSL's arithmetic spelled out.
  std::optional<ir::Module> defined;
  compile::Program program;
  plan::Job job;
  std::vector<plan::Home> homes;
  plan::Reach reach{program, job, homes};
};

/// What the workgroup (3, 2, 0) of 10 x 1 invocations reaches of `a`, in a grid of 100 x 8.
std::string reach_of(std::string_view body, std::string_view more = "") {
  const std::array<u32, 4> sizes{1000, 8, 0, u32_max};
  const std::string source = fmt::format(R"(
    @group(0) @binding(0) var<storage, read> a: array<u32>;
    @group(0) @binding(1) var<storage, read_write> b: array<u32>;
    @group(0) @binding(2) var<storage, read> at: array<u32>;
    @group(0) @binding(3) var<uniform> n: vec4u;
    {}
    @compute @workgroup_size(10) fn main(@builtin(global_invocation_id) id: vec3u) {{
      let i = id.y * n.x + id.x; _ = arrayLength(&a); _ = at[0]; {} }})",
                                         more, body);
  Ranged ranged(source, {100, 8, 1}, 8000, tabulate(1001, [](u32 k) { return 3 * k; }), sizes);
  return listed(ranged.reach.at({{3, 2, 0}, {4, 3, 1}})[0].elements);
}

TEST(Ranges, AreAsNarrowAsTheFormsAllow) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"b[i] = a[i - n.x] + a[i + 1];", "1030..1039 2031..2040"},
      {"b[i] = a[arrayLength(&a) - 1 - i] - a[0];", "0..0 5960..5969"},
      {"b[i] = a[(id.x + 965) % n.x];", "0..4 995..999"},
      {"b[i] = a[(id.x - 33) & 1023];", "0..6 1021..1023"},
      {"b[i] = a[i32(id.x) - 35];", "0..4"},
      {"b[i] = a[i * n.w + 2100];", "61..70"},
      {"b[i] = a[i / n.z] + a[i % n.z];", "0..0 2030..2039"},
      {"b[i] = a[clamp(i32(id.x) - 33, 0, 4)];", "0..4"},
      {"b[i] = a[select(id.x + 1, 0, id.x == 39)];", "0..0 31..39"},
      {"var j = id.x + 965; if j >= n.x { j -= n.x; } b[i] = a[j];", "0..4 995..999"},
      {"if id.x > 32 && b[i] > 0 && id.x < 36 { b[i] = a[i]; } b[i] += a[n.x];",
       "1000..1000 2033..2035"},
      {"if id.y != 2 { b[i] = a[b[i]]; }", ""},
      {"let j = b[i]; if j < n.y { b[i] = a[j]; }", "0..7"},
      {"b[i] = a[dot(id.xy, vec2(1, n.x)) >> 1];", "1015..1019"},
      {"for (var k = 0u; k < 3; k++) { b[i] += a[k * n.x + id.x]; }",
       "30..39 1030..1039 2030..2039"},
      {"for (var k = 0u; k < n.y; k++) { b[i] += a[id.x * n.y + k]; }", "240..319"},
      {"for (var k = i32(n.y) - 1; k >= 0; k--) { b[i] += a[i + u32(k)]; }", "2030..2046"},
      {"var j = i; for (var k = 0u; k < n.y; k++) { b[i] += a[j]; j += 2; }", "2030..2055"},
      {"for (var k = n.y; k > 0; k /= 2) { b[i] += a[i + k]; }", "2031..2047"},
      {"for (var k = at[id.x]; k < at[id.x + 1]; k++) { b[i] += a[k]; }", "90..119"},
      {"let near = array(-1, 50); for (var k = 0; k < 2; k++) { b[i] += a[i32(i) + near[k]]; }",
       "2029..2038 2080..2089"},
      {"for (var k = 0; k < 2; k++) { b[i] += a[i + n[k]]; }", "2029..2047 3030..3039"},
      {"b[i] = a[b[i]];", "0..7999"}};
  for (const auto& [body, elements] : cases) EXPECT_EQ(reach_of(body), elements) << body;
  EXPECT_EQ(
      reach_of(
          "own = id; b[i] = get(-35) + get(4000);",
          "var<private> own: vec3u; fn get(by: i32) -> u32 { return a[wrap(i32(own.x) + by)]; }"
          "fn wrap(k: i32) -> i32 { if k < 0 { return k + i32(n.x); } return k; }"),
      "0..4 995..999 4030..4039");
}

TEST(Ranges, HoldEveryResultOfAnOperation) {
  std::mt19937 random(1);
  const auto draw = [&] {
    std::vector<Interval> parts;
    for (auto count = 1 + random() % 3; count > 0; --count) {
      const std::array<i64, 5> near{0, 32, i64{1} << 31, i64{1} << random() % 32,
                                    static_cast<i64>(random())};
      const i64 low = near[random() % near.size()] - static_cast<i64>(random() % 9);
      parts.push_back({low, low + static_cast<i64>(random() % 2 * (random() >> random() % 32))});
    }
    return analysis::as_words(parts);
  };
  const auto member = [&](const IntervalSet& set) {
    const Interval part = set.begin()[static_cast<i64>(random() % set.size())];
    return std::array{part.low, part.high,
                      part.low + static_cast<i64>(random() % part.count())}[random() % 3];
  };
  for (int round = 0; round < 200'000; ++round) {
    const auto op = static_cast<Op>(random() % ir::op_count);
    if (!analysis::has_word_sets(op)) continue;
    const bool has_sign = random() % 2 == 0;
    const bool is_unary = op <= Op::complement || op == Op::abs;
    const std::array sets{draw(), is_unary ? IntervalSet(0, 0) : draw(), draw()};
    const IntervalSet results = analysis::results_of(op, has_sign, sets[0], sets[1], sets[2]);
    for (int sample = 0; sample < 8; ++sample) {
      const std::array words{member(sets[0]), member(sets[1]), member(sets[2])};
      const IntervalSet exact = analysis::results_of(op, has_sign, {words[0], words[0]},
                                                     {words[1], words[1]}, {words[2], words[2]});
      ASSERT_TRUE(!exact.empty() && (exact.count() > 1 || (exact - results).empty()))
          << fmt::format("{} of {} gives {}, outside {}", name_of(op), words, listed(exact),
                         listed(results));
    }
  }
}

struct RangeTally {
  u64 indices = 0;
  /// Those in a range that has under half of its array.
  u64 narrow = 0;
};

Interpreter::World world_of(const RandomIndex& random, const Box& workgroup,
                            const Interpreter::Lanes& local) {
  const auto [x, y, z] = random.size;
  std::map<ir::Input, Interpreter::Lanes> inputs{
      {ir::Input::local_invocation_id, local},
      {ir::Input::local_invocation_index, {local[0] + x * (local[1] + y * local[2])}}};
  for (std::size_t axis = 3; axis-- > 0;) {
    const auto group = static_cast<i64>(workgroup.first[axis]);
    const i64 id = group * random.size[axis] + local[axis];
    inputs[ir::Input::workgroup_id][axis] = group;
    inputs[ir::Input::num_workgroups][axis] = random.groups[axis];
    inputs[ir::Input::global_invocation_id][axis] = id;
    i64& flat = inputs[ir::Input::global_invocation_index][0];
    flat = flat * random.groups[axis] * random.size[axis] + id;
  }
  return {inputs,
          {random.length, random.length, narrow<u32>(random.at.size()), 0},
          {{}, {}, random.at, random.uniform}};
}

/// Runs some invocations of some boxes, and finds each index in its box's ranges.
void check_indices(u32 seed, RangeTally& tally) {
  RandomIndex random(seed, false);
  Ranged ranged(random.source, random.groups, random.length, random.at, random.uniform,
                random.one_of({1U, 5U}));
  Interpreter interpreter(ranged.defined.value(), seed);
  for (int round = 0; round < 60 && !testing::Test::HasFailure(); ++round) {
    Box box;
    Box workgroup;
    Interpreter::Lanes local{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const u32 total = random.groups[axis];
      const u32 own = random.one_of({0U, total - 1, random.pick(total), random.pick(total)});
      const u32 spread = random.one_of({1U, 1U, 3U, total});
      workgroup.first[axis] = own;
      box.first[axis] = own - std::min(own, random.pick(spread));
      box.end[axis] = std::min(own + 1 + random.pick(spread), total);
      local[axis] = random.pick(random.size[axis]);
    }
    const std::vector touches = ranged.reach.at(box);
    interpreter.run(world_of(random, workgroup, local), [&](const ir::Instruction& one) {
      if (!one.is(Op::element) || ir::element_in(const_cast<ir::Value>(&one)) != &one) return;
      const u32 r = ir::binding_of(one.operands[0]).value();
      const i64 index = interpreter.lane_of(one.operands[1], 0);
      const u32 length = ranged.job.bound[r].length;
      const bool is_in_range = index >= 0 && index < length;
      ASSERT_TRUE(is_in_range ? touches[r].elements.has(index) : !touches[r].stays_in_range)
          << fmt::format("seed {}: {} is {}, outside {}, for {} to {} with {}\n{}", seed,
                         ranged.program.source().text(one.span), index, listed(touches[r].elements),
                         box.first, box.end, random.uniform, random.source);
      tally.indices += is_in_range && r == 0 ? 1 : 0;
      tally.narrow += is_in_range && r == 0 && 2 * touches[r].elements.count() < length ? 1 : 0;
    });
  }
}

TEST(Ranges, HoldEveryIndexThatOccurs) {
  const u32 first = setting("QUIRE_FIRST_SEED", 0);
  RangeTally tally;
  for (u32 seed = first; seed < first + setting("QUIRE_RANGE_KERNELS", 1500) && !HasFailure();
       ++seed)
    check_indices(seed, tally);
  EXPECT_GT(2 * tally.narrow, tally.indices);
}

}  // namespace
}  // namespace quire::test
