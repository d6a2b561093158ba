// The IR's own tools. The modules are built by hand, since no WGSL lowers to a broken one.
#include <cmath>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ir/builder.hpp"
#include "ir/text.hpp"
#include "ir/validate.hpp"

namespace quire::ir {
namespace {

/// A valid module with an empty entry point, and a builder that adds to that.
struct Sample : Builder {
  explicit Sample(Module& module) : Builder(module, module.entry->body) {}

  const Type* u32_type = types().scalar(Scalar::u32);
  const Type* f32_type = types().scalar(Scalar::f32);
  Value in = binding("in", types().pointer(Space::storage, u32_type, Access::read));
  Value t = input(*module().entry, "t", Input::local_invocation_index);

  Value jump(Op op, Values operands = {}) { return emit(op, nullptr, std::move(operands)); }
  Value is_first() { return apply(Op::equal, {t, word(0)}); }
  void switch_on_t(const Cases& cases, const Fill& otherwise = {}) {
    Value made = emit(Op::switch_, nullptr, {t});
    made->detail = cases;
    made->blocks.resize(cases.size());
    made->blocks.push_back(gather(otherwise));
  }
};

using Build = void (*)(Sample&);

Module built(Build build) {
  Module module(std::make_shared<Source>("", "k.wgsl"));
  module.entry = &module.add_function("main", nullptr);
  Sample sample(module);
  build(sample);
  return module;
}

std::string refusal_of(Build build) {
  const Module module = built(build);
  try {
    validate(module);
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), Error::Kind::internal);
    return error.what();
  }
  return "";
}

void build_some_of_everything(Sample& s) {
  const Type* pair = s.types().structure(
      "Pair", {{"key", s.u32_type}, {"value", s.types().vector(Scalar::f32, 3)}});
  Value last = s.global("last", s.types().pointer(Space::private_, pair, Access::read_write));

  Function& twice = s.module().add_function("twice", s.u32_type);
  Builder in_twice(s.module(), twice.body);
  Value x = in_twice.parameter(twice, "x", s.u32_type);
  in_twice.return_(named("x", in_twice.apply(Op::add, {x, x})));

  s.count(s.t, 8, 2, [&](Value i) {
    s.switch_on_t({{1, 2}}, [&] { s.jump(Op::continue_); });
    Value key = s.call(twice, {i});
    s.store(s.member(last, 0), key);
  });
  Value value = s.load(s.member(last, 1));
  Value turned = s.swizzle(value, {2, 0}, 2);
  s.apply(Op::max, {turned, s.real(turned->type, 0.1F)});
}

TEST(IrText, ShowsWhatTheEntryPointReaches) {
  const Module module = built(build_some_of_everything);
  validate(module);
  EXPECT_EQ(to_text(module), R"(struct Pair size(32) { key: u32 @0, value: vec3<f32> @16 }
binding(0) $in: ptr<storage, u32, read>
global $last: ptr<private, Pair>

fn twice(%x: u32) -> u32 {
  %x.2: u32 = %x + %x
  return %x.2
}

entry(1, 1, 1) fn main(%t: u32 = local_invocation_index) {
  %i: &u32 = var %t
  loop {
    %1: u32 = load %i
    %2: bool = %1 < 8u
    if %2 {
    } else {
      break
    }
    %3: u32 = load %i
    switch %t {
    case 1, 2:
    default:
      continue
    }
    %4: u32 = call twice(%3)
    %5: &u32 = member $last, key
    store %5, %4
  } continuing {
    %6: u32 = load %i
    %7: u32 = %6 + 2u
    store %i, %7
  }
  %8: &vec3<f32> = member $last, value
  %9: vec3<f32> = load %8
  %10: vec2<f32> = swizzle %9, zx
  %11: vec2<f32> = max %10, vec2<f32>(0.1f)
}
)");
}

TEST(IrModule, ACloneIsIndependent) {
  Module original = built(build_some_of_everything);
  const std::string text = to_text(original);
  const Module copy = original.clone();

  original.bindings[0]->name = "renamed";
  for (Function* function : functions_of(original)) {
    function->name = function->parameters[0]->name = "renamed";
    each_instruction(function->body, [](Instruction& each) { each.operands.clear(); });
  }
  validate(copy);
  EXPECT_EQ(to_text(copy), text);
}

TEST(IrValidator, NamesTheFunctionAndTheInstruction) {
  EXPECT_EQ(refusal_of([](Sample& s) { named("sum", s.emit(Op::add, s.f32_type, {s.t, s.t})); }),
            "the IR is not valid in 'main' at +(u32, u32) -> f32 named 'sum': its result has the "
            "wrong type");
}

TEST(IrValidator, AllowsWhatPassesLeave) {
  EXPECT_EQ(refusal_of([](Sample& s) {
              s.if_(s.is_first(), [&] { s.return_(); }, [&] { s.return_(); });
              s.emit(Op::add, s.u32_type, {s.word(1), s.word(2)});
            }),
            "");
  EXPECT_EQ(refusal_of([](Sample& s) {
              Value done = nullptr;
              s.loop([&] { done = s.is_first(); }, [&] { s.jump(Op::break_if, {done}); });
            }),
            "");
}

TEST(IrValidator, RefusesBrokenModules) {
  const std::vector<std::pair<const char*, Build>> cases{
      {"not in scope",
       [](Sample& s) {
         Value inner = nullptr;
         s.if_(s.is_first(), [&] { inner = s.load(s.in); });
         s.var("x", s.u32_type, inner);
       }},
      {"not in scope",
       [](Sample& s) {
         Value skipped = nullptr;
         s.loop(
             [&] {
               s.if_(s.is_first(), [&] { s.jump(Op::continue_); });
               skipped = s.is_first();
             },
             [&] { s.jump(Op::break_if, {skipped}); });
       }},
      {"in two places", [](Sample& s) { s.keep(*s.load(s.in)); }},
      {"belongs in no block", [](Sample& s) { s.keep(*s.word(1)); }},
      {"no overload", [](Sample& s) { s.emit(Op::add, s.u32_type, {s.t, s.zero(s.f32_type)}); }},
      {"abstract", [](Sample& s) { s.let("x", s.zero(s.types().scalar(Scalar::abstract_int))); }},
      {"its type cannot", [](Sample& s) { s.let("x", s.real(s.f32_type, INFINITY)); }},
      {"its type cannot", [](Sample& s) { s.let("x", s.real(s.f32_type, 0.1)); }},
      {"its type cannot", [](Sample& s) { s.let("x", s.integer(s.u32_type, -1)); }},
      {"number of scalars", [](Sample& s) { s.let("x", s.constant(Constant{s.u32_type, {}})); }},
      {"out of range", [](Sample& s) { s.element(s.splat(s.t, 3), s.word(3)); }},
      {"out of range", [](Sample& s) { s.swizzle(s.splat(s.t, 2), {0, 2}, 2); }},
      {"not the parts",
       [](Sample& s) { s.construct(s.types().vector(Scalar::u32, 3), {s.t, s.t}); }},
      {"wrong type", [](Sample& s) { s.convert(s.types().vector(Scalar::f32, 2), s.t); }},
      {"access mode", [](Sample& s) { s.store(s.in, s.t); }},
      {"stores the wrong type", [](Sample& s) { s.store(s.var("x", s.f32_type), s.t); }},
      {"not a bool", [](Sample& s) { s.if_(s.t, {}); }},
      {"do not match", [](Sample& s) { s.call(s.module().add_function("f", nullptr), {s.t}); }},
      {"without a result", [](Sample& s) { s.call(s.module().add_function("f", s.u32_type), {}); }},
      {"number of operands", [](Sample& s) { s.return_(s.t); }},
      {"not at the end",
       [](Sample& s) {
         s.return_();
         s.load(s.in);
       }},
      {"outside the construct", [](Sample& s) { s.jump(Op::break_); }},
      {"outside the construct",
       [](Sample& s) { s.switch_on_t({}, [&] { s.jump(Op::continue_); }); }},
      {"outside the construct", [](Sample& s) { s.loop({}, [&] { s.jump(Op::break_); }); }},
      {"in a continuing block", [](Sample& s) { s.loop({}, [&] { s.return_(); }); }},
      {"two cases", [](Sample& s) { s.switch_on_t({{1, 2}, {2}}); }},
      {"among the bindings", [](Sample& s) { s.load(s.global("stray", s.in->type)); }},
      {"not an input", [](Sample& s) { s.parameter(*s.module().entry, "p", s.u32_type); }},
      {"recursive", [](Sample& s) { s.call(*s.module().entry, {s.t}); }},
  };
  for (std::size_t i = 0; i < cases.size(); ++i) {
    EXPECT_THAT(refusal_of(cases[i].second), testing::HasSubstr(cases[i].first)) << "case " << i;
  }
}

}  // namespace
}  // namespace quire::ir
