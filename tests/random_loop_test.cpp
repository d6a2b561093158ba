#include "random_loop.hpp"

#include "spirv.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

u32 loop_count() { return setting("QUIRE_RANDOM_LOOPS", 60); }

bool is_staged(const compile::Program& program, const passes::Shape& shape) {
  return program.text(shape).find("let limit") != std::string::npos;
}

TEST(RandomLoops, DoWhatTheModelDoes) {
  const Device device;
  for (u32 seed = 0; seed < loop_count(); ++seed) {
    RandomLoop loop(seed);
    const std::string source = loop.source();
    std::vector<RandomLoop::Range> ranges(2000);
    std::vector<RandomLoop::Outcome> expected(ranges.size());
    std::vector<RandomLoop::State> states(ranges.size());
    std::vector<RandomLoop::Cells> cells(ranges.size());
    for (std::size_t i = 0; i < ranges.size(); ++i)
      std::tie(ranges[i], expected[i]) = loop.example();
    // A load that strays from the table finds something other than zero.
    Words padded(3 * loop.table().size(), 7);
    std::ranges::copy(loop.table(), padded.begin() + std::ssize(loop.table()));
    const auto table = device.upload(padded).slice(loop.table().size(), loop.table().size());
    device.compile(source).run({in(std::as_bytes(std::span(ranges))), table,
                                inout(std::as_writable_bytes(std::span(states))),
                                inout(std::as_writable_bytes(std::span(cells)))});
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      const auto [first, bound, step, offset] = ranges[i];
      ASSERT_TRUE(states[i] == expected[i] && expected[i].cells == cells[i]) << fmt::format(
          "seed {}, from {} to {} by {}, offset {}{}", seed, first, bound, step, offset, source);
    }
  }
}

TEST(RandomLoops, AreMostlyRunInStagesUnlessChecked) {
  u32 staged = 0;
  for (u32 seed = 0; seed < loop_count(); ++seed) {
    const compile::Program program =
        validated_program(RandomLoop(seed).source(), {}, Dialect::spirv);
    staged += is_staged(program, shape_for(program, "")) ? 1 : 0;
    EXPECT_FALSE(is_staged(program, shape_for(program, "checked")));
  }
  EXPECT_GT(staged, loop_count() * 3 / 4);
}

TEST(RandomLoops, AreValidSpirv) {
  for (u32 seed = 0; seed < loop_count(); ++seed) {
    const std::string source = RandomLoop(seed).source();
    EXPECT_EQ(faults_in(spirv_for(source, {}, vulkan_device({}), "")), "") << source;
  }
}

/// Of the first loop that the pass leaves, from `a` and `b` together.
u32 loads_before_first_store(const std::string& body, std::optional<u32> a_shares = {}) {
  u32 loads = 0;
  const auto observe = [&](std::string_view pass, const ir::Module& module) {
    if (pass != "overlap_loads") return;
    bool has_stored = false;
    ir::Value loop = *std::ranges::find(module.entry->body, ir::Op::loop, &ir::Instruction::op);
    ir::each_instruction(loop->blocks[0], [&](const ir::Instruction& one) {
      if (has_stored || one.operands.empty() || !ir::binding_of(one.operands[0])) return;
      loads += one.is(ir::Op::load) ? 1 : 0;
      has_stored = one.is(ir::Op::store);
    });
  };
  const compile::Program program(a_to_b("for (var k = 0u; k < i; k++) {" + body + "}"), {},
                                 ample_device(Dialect::spirv), observe);
  passes::Shape shape = shape_for(program, "");
  shape.resources[0].shares = a_shares;
  std::ignore = program.text(shape);
  return loads;
}

TEST(OverlappedLoads, PassOnlyStoresThatCannotChangeThem) {
  const u32 width = loads_before_first_store("b[k] = a[k];");
  EXPECT_GT(width, 1);
  EXPECT_EQ(loads_before_first_store("b[k] = a[k];", 1), 1);
  EXPECT_EQ(loads_before_first_store("b[i + k] = b[i + k] * a[k];"), 2 * width);
  EXPECT_EQ(loads_before_first_store("b[k + 1] = b[k] * a[k];"), width + 1);
  EXPECT_EQ(loads_before_first_store("b[k / 2] *= a[k];"), width + 1);
}

TEST(OverlappedLoads, AddABoundedAmountOfCode) {
  const auto added_lines = [](u32 loops) {
    std::string body;
    for (u32 i = 0; i < loops; ++i) body += "for (var k = 0u; k < i; k++) { b[k] = a[k]; }";
    const compile::Program program = validated_program(a_to_b(body), {}, Dialect::spirv);
    const std::string text = program.text(shape_for(program, ""));
    return std::ranges::count(text, '\n') -
           std::ranges::count(program.text(shape_for(program, "checked")), '\n');
  };
  EXPECT_GT(added_lines(10), 0);
  EXPECT_LT(added_lines(2000), 2 * added_lines(200));
}

}  // namespace
}  // namespace quire::test
