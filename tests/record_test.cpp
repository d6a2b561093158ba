// A struct that is declared with QUIRE_RECORD is checked against the kernel's, member by member.

#include "support.hpp"

namespace quire::test {
namespace {

constexpr const char* body_source = R"(
struct Spin { axis: vec2f, turns: i32 }
struct Body { at: vec3f, id: u32, frame: mat3x3f, spin: Spin, past: array<Spin, 2>, weights: array<f32, 3>, pad: u32 }
@group(0) @binding(0) var<storage> bodies: array<Body>;
@group(0) @binding(1) var<storage, read_write> got: array<array<f32, 6>>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
  let b = bodies[id.x];
  got[id.x] = array(b.at.z, f32(b.id), b.frame[2].y, f32(b.spin.turns), b.past[1].axis.y, b.weights[2]);
})";

template <class T>
struct Xyz {
  T x, y, z;
};
QUIRE_RECORD(Xyz<float>, x, y, z);
QUIRE_RECORD(Xyz<int>, x, y, z);

struct alignas(8) Spin {
  std::array<float, 2> axis;
  int turns;
};
QUIRE_RECORD(Spin, axis, turns);

struct alignas(8) TurnsFirst {
  int turns;
  std::array<float, 2> axis;
};
QUIRE_RECORD(TurnsFirst, turns, axis);

struct ShortSpin {
  std::array<float, 2> axis;
  int turns;
};
QUIRE_RECORD(ShortSpin, axis, turns);

enum class Name : u32 { first = 4 };

/// Right as it is, and of the right size with any of the types that the tests put in.
template <class At = Xyz<float>, class Id = Name, class Frame = std::array<std::array<float, 4>, 3>,
          class Turning = Spin, class Past = Spin>
struct alignas(16) BodyOf {
  At at;
  Id id;
  alignas(16) Frame frame;
  alignas(16) Turning spin;
  alignas(16) Past past[2];  // NOLINT(modernize-avoid-c-arrays): users have them
  alignas(16) std::array<float, 3> weights;
};
using Body = BodyOf<>;
using Frame = decltype(Body::frame);
using WholePlace = BodyOf<Xyz<int>>;
using FloatId = BodyOf<std::array<float, 3>, float>;
using ShortId = BodyOf<Xyz<float>, std::uint16_t>;
using TightFrame = BodyOf<Xyz<float>, u32, std::array<Xyz<float>, 3>>;
using WrongSpin = BodyOf<Xyz<float>, u32, Frame, TurnsFirst>;
using WrongPast = BodyOf<Xyz<float>, u32, Frame, Spin, TurnsFirst>;
using ShortPast = BodyOf<Xyz<float>, u32, Frame, Spin, ShortSpin>;
QUIRE_RECORD(Body, weights, at, id, frame, spin, past);
QUIRE_RECORD(WholePlace, at, id, frame, spin, past, weights);
QUIRE_RECORD(FloatId, at, id, frame, spin, past, weights);
QUIRE_RECORD(ShortId, at, id, frame, spin, past, weights);
QUIRE_RECORD(TightFrame, at, id, frame, spin, past, weights);
QUIRE_RECORD(WrongSpin, at, id, frame, spin, past, weights);
QUIRE_RECORD(WrongPast, at, id, frame, spin, past, weights);
QUIRE_RECORD(ShortPast, at, id, frame, spin, past, weights);

using Picked = std::vector<std::array<float, 6>>;

TEST(Records, ARightOneIsReadWhereverItIsBound) {
  const Device& device = shared_device();
  const Kernel kernel = device.compile(body_source);
  std::vector<Body> bodies(2);
  bodies[1] = {{1, 2, 3}, Name::first, {{{}, {}, {0, 5}}}, {{}, -6}, {{}, {{0, 7}, 0}}, {0, 0, 8}};
  Mirror<Body> mirror = device.mirror<Body>();
  mirror.append(bodies);
  mirror.flush();
  for (const Binding& given :
       {in(bodies), Binding(device.upload(bodies)), Binding(mirror.array())}) {
    Picked got(2);
    kernel.run({given, out(got)});
    EXPECT_EQ(got, (Picked{{}, {3, 4, 5, -6, 7, 8}}));
  }
}

template <class T>
void expect_refused_everywhere(const Kernel& kernel, const std::string& why) {
  static_assert(sizeof(T) == sizeof(Body));
  const Device device = kernel.device();
  Picked got(1);
  Mirror<T> mirror = device.mirror<T>(1);
  mirror.flush();
  // Its plan is kept, and must not serve for another type.
  const Array<Body> right = device.array<Body>(1);
  kernel.run({right, out(got)});
  kernel.run({in(std::vector<Body>(1)), out(got)});
  for (const Binding& given :
       {in(std::vector<T>(1)), Binding(right.view<T>()), Binding(mirror.array())})
    EXPECT_REFUSED(kernel.run({given, out(got)}), "'bodies' was given " + why);
}

TEST(Records, OneOfTheRightSizeIsRefusedByItsWrongMember) {
  const Kernel kernel = shared_device().compile(body_source);
  expect_refused_everywhere<WholePlace>(kernel, "a struct with i32 for 'at.x'");
  expect_refused_everywhere<FloatId>(kernel, "a struct with f32 for 'id', which is u32");
  expect_refused_everywhere<ShortId>(kernel, "a struct with 2 bytes for 'id'");
  expect_refused_everywhere<TightFrame>(kernel,
                                        "a struct with 36 bytes for 'frame', which is mat3x3");
  expect_refused_everywhere<WrongSpin>(kernel, "a struct with 'spin.axis' at byte 4 and not 0");
  expect_refused_everywhere<WrongPast>(kernel, "a struct with 'past.axis' at byte 4 and not 0");
  expect_refused_everywhere<ShortPast>(kernel, "a struct with 24 bytes for 'past'");
}

/// The error of a job that gives `value` for a variable of that type.
std::string error_for(std::string_view structs, std::string_view variable, const Binding& value) {
  const Kernel kernel = shared_device().compile(fmt::format(
      "{} @group(0) @binding(0) var{}; @compute @workgroup_size(1) fn main() {{ _ = &p; }}",
      structs, variable));
  return error_of([&] { kernel.run({value}, {.over = 1}); });
}

struct Params {
  float gain;
  std::array<float, 2> shift;
  float unused;
};
QUIRE_RECORD(Params, gain, shift);

struct AlignedParams {
  float gain;
  alignas(8) std::array<float, 2> shift;
};
QUIRE_RECORD(AlignedParams, gain, shift);

TEST(Records, AUniformIsCheckedToo) {
  const Kernel kernel = shared_device().compile(
      "struct P { gain: f32, shift: vec2f } @group(0) @binding(2) var<uniform> p: P;" +
      a_to_b("b[i] = p.gain * a[i] + p.shift.y;", "f32"));
  std::vector<float> got(1);
  kernel.run({in(std::vector{3.F}), out(got), uniform(AlignedParams{2, {10, 20}})});
  EXPECT_EQ(got[0], 26);
  EXPECT_REFUSED(kernel.run({in(std::vector{3.F}), out(got), uniform(Params{})}),
                 "'p' was given a struct with 'shift' at byte 4 and not 8");
  EXPECT_THAT(error_for("struct P { gain: f32, bias: f32, shift: vec2f }", "<uniform> p: P",
                        uniform(AlignedParams{})),
              HasSubstr("a struct without 'bias'"));
  EXPECT_EQ(error_for("struct P { gain: f32, _unused: u32, shift: vec2f }", "<uniform> p: P",
                      uniform(AlignedParams{})),
            "(no error)");
}

struct Court {
  float paddle;
  float ball;
};
QUIRE_RECORD(Court, paddle);

struct Game {
  float paddle_y, paddle_x;
};
QUIRE_RECORD(Game, paddle_x, paddle_y);

TEST(Records, AMemberThatIsNamedLikePaddingIsCheckedIfItIsDeclared) {
  EXPECT_THAT(
      error_for("struct P { paddle_x: f32, paddle_y: f32 }", "<uniform> p: P", uniform(Game{})),
      HasSubstr("'paddle_x' at byte 4 and not 0"));
  EXPECT_EQ(error_for("struct P { paddle: f32, pad: f32 }", "<uniform> p: P", uniform(Court{})),
            "(no error)");
}

TEST(Records, OneMayStandForAVectorOfItsNumbers) {
  EXPECT_EQ(error_for("", "<uniform> p: vec3f", uniform(Xyz<float>{})), "(no error)");
  EXPECT_THAT(error_for("", "<uniform> p: vec3f", uniform(Xyz<int>{})),
              HasSubstr("a struct with i32 for 'x'"));
  EXPECT_EQ(error_for("", "<storage> p: array<array<i32, 3>>", in(std::vector<Xyz<int>>(2))),
            "(no error)");
  EXPECT_THAT(error_for("", "<storage> p: array<vec4f>", in(std::vector<Spin>(2))),
              HasSubstr("a struct with i32 for 'turns'"));
}

TEST(Records, ArraysOfThemAreCheckedAtAnyDepth) {
  constexpr const char* spin = "struct Spin { axis: vec2f, turns: i32 }";
  for (const char* type : {"<storage> p: array<Spin, 6>", "<storage> p: array<array<Spin, 3>>"}) {
    EXPECT_EQ(error_for(spin, type, in(std::vector<std::array<Spin, 3>>(2))), "(no error)");
    EXPECT_THAT(error_for(spin, type, in(std::vector<std::array<TurnsFirst, 3>>(2))),
                HasSubstr("'axis' at byte 4 and not 0"));
    EXPECT_THAT(error_for(spin, type, in(std::vector<std::array<ShortSpin, 4>>(2))),
                HasSubstr("structs of 12 bytes for a stride of 16"));
  }
}

struct Grey {
  float level;
};
QUIRE_RECORD(Grey, level);

TEST(Records, OneMayBeATexel) {
  const std::vector<Grey> image{{0.25}};
  std::vector<float> got(1);
  shared_device()
      .compile("@group(0) @binding(2) var t: texture_2d<f32>;" +
               a_to_b("b[i] = a[i] + textureLoad(t, vec2(i), 0).x;", "f32"))
      .run({in(std::vector{1.F}), out(got), in(image, {1, 1})});
  EXPECT_EQ(got[0], 1.25);
  EXPECT_REFUSED(shared_device().texture({1, 1}, "rgba8unorm").write(image),
                 "takes 4 bytes of 4 x u8");
}

struct Outer {
  struct Many {
    int a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, b0, b1, b2, b3, b4, b5, b6, b7, b8, b9;
    int c0, c1, c2, c3, c4, c5, c6, c7, c8, c9, d0, d1, d2, d3, d4, d5, d6, d7, d8, d9;
  };
};
QUIRE_RECORD(Outer::Many, a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, b0, b1, b2, b3, b4, b5, b6, b7,
             b8, b9, c0, c1, c2, c3, c4, c5, c6, c7, c8, c9, d0, d1, d2, d3, d4, d5, d6, d7, d8,
             d9);

TEST(Records, OneMayBeInAClassAndHaveManyMembers) {
  EXPECT_EQ(error_for("struct P { @size(156) a0: i32, d9: i32 }", "<storage> p: P",
                      in(std::vector<Outer::Many>(1))),
            "(no error)");
  EXPECT_THAT(error_for("struct P { @size(156) a0: i32, d8: i32 }", "<storage> p: P",
                        in(std::vector<Outer::Many>(1))),
              HasSubstr("'d8' at byte 152 and not 156"));
}

}  // namespace
}  // namespace quire::test
