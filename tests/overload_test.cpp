#include <gtest/gtest.h>

#include "ir/overloads.hpp"
#include "ir/signature.hpp"

namespace quire::ir {
namespace {

class Overloads : public testing::Test {
 protected:
  struct Case {
    Op op;
    std::vector<const Type*> arguments;
    /// The parameters and the result, or empty if there is no overload.
    std::string_view expected;
    const Type* target = nullptr;
  };

  void expect(bool all_constant, const std::vector<Case>& cases) {
    for (const Case& call : cases) {
      std::string found;
      if (const auto overload =
              resolve_overload(types, call.op, call.arguments, all_constant, call.target)) {
        for (const Type* parameter : overload->parameters) found += parameter->name + " ";
        found += "-> " + (overload->result != nullptr ? overload->result->name : "nothing");
      }
      EXPECT_EQ(found, call.expected) << name_of(call.op) << ", case " << &call - cases.data();
    }
  }

  const Type* vec(u32 count, const Type* of) const { return types.vector(of->scalar, count); }
  const Type* mat(u32 columns, u32 rows) { return types.matrix(Scalar::f32, columns, rows); }
  const Type* atomic(const Type* of, Access access = Access::read_write) {
    return types.pointer(Space::storage, types.atomic(of), access);
  }
  const Type* in_workgroup(const Type* of) {
    return types.pointer(Space::workgroup, of, Access::read_write);
  }
  const Type* storage_texture(Access access) {
    return types.texture({.kind = Texture::Kind::storage,
                          .channel = Scalar::u32,
                          .format = "r32uint",
                          .access = access});
  }

  Types types;
  const Type* integer = types.scalar(Scalar::abstract_int);
  const Type* real = types.scalar(Scalar::abstract_float);
  const Type* truth = types.scalar(Scalar::boolean);
  const Type* int32 = types.scalar(Scalar::i32);
  const Type* uint32 = types.scalar(Scalar::u32);
  const Type* uint64 = types.scalar(Scalar::u64);
  const Type* f16 = types.scalar(Scalar::f16);
  const Type* f32 = types.scalar(Scalar::f32);
  const Type* f64 = types.scalar(Scalar::f64);
};

TEST_F(Overloads, EveryOperatorAndBuiltinHasSignatures) {
  for (std::size_t i = 0; i < op_count; ++i) {
    const auto op = static_cast<Op>(i);
    EXPECT_EQ(signatures_of(op).empty(), !is_operator(op) && !is_builtin(op)) << name_of(op);
  }
}

TEST_F(Overloads, ConstantsStayAbstractWhereTheyCan) {
  expect(true, {{Op::add, {integer, integer}, "integer integer -> integer"},
                {Op::add, {integer, real}, "float float -> float"},
                {Op::add, {real, int32}, ""},
                {Op::sqrt, {integer}, "float -> float"},
                {Op::shift_left, {integer, integer}, "integer u32 -> integer"},
                {Op::count_one_bits, {integer}, "i32 -> i32"},
                {Op::ldexp, {integer, integer}, "float integer -> float"},
                {Op::ldexp, {real, int32}, "float i32 -> float"},
                {Op::ldexp, {f16, integer}, "f16 i32 -> f16"},
                {Op::frexp, {real}, "float -> __frexp_result_float"},
                {Op::subgroup_add, {integer}, "i32 -> i32"},
                {Op::subgroup_shuffle_xor, {real, integer}, "f32 u32 -> f32"}});
}

TEST_F(Overloads, ARunTimeArgumentMakesTheOthersConcrete) {
  expect(false, {{Op::shift_left, {integer, uint32}, "i32 u32 -> i32"},
                 {Op::select, {integer, real, truth}, "f32 f32 bool -> f32"},
                 {Op::ldexp, {real, int32}, "f32 i32 -> f32"},
                 {Op::max, {integer, uint64}, "u64 u64 -> u64"},
                 {Op::pow, {f64, integer}, "f64 f64 -> f64"}});
}

TEST_F(Overloads, ShapesAndScalarsMustAgree) {
  expect(false, {{Op::multiply, {integer, vec(3, f16)}, "f16 vec3<f16> -> vec3<f16>"},
                 {Op::multiply, {mat(2, 3), vec(2, real)}, "mat2x3<f32> vec2<f32> -> vec3<f32>"},
                 {Op::multiply, {vec(3, f32), mat(2, 3)}, "vec3<f32> mat2x3<f32> -> vec2<f32>"},
                 {Op::multiply, {mat(2, 3), mat(4, 2)}, "mat2x3<f32> mat4x2<f32> -> mat4x3<f32>"},
                 {Op::multiply, {mat(2, 3), mat(2, 3)}, ""},
                 {Op::add, {mat(2, 2), f32}, ""},
                 {Op::add, {vec(2, f32), vec(3, f32)}, ""},
                 {Op::add, {int32, uint32}, ""},
                 {Op::add, {int32}, ""},
                 {Op::determinant, {mat(2, 3)}, ""},
                 {Op::transpose, {mat(2, 3)}, "mat2x3<f32> -> mat3x2<f32>"},
                 {Op::less, {vec(2, f32), vec(2, real)}, "vec2<f32> vec2<f32> -> vec2<bool>"},
                 {Op::less, {truth, truth}, ""},
                 {Op::bit_or, {truth, truth}, "bool bool -> bool"},
                 {Op::bit_xor, {truth, truth}, ""},
                 {Op::negate, {uint32}, ""},
                 {Op::shift_right, {uint64, uint64}, ""},
                 {Op::dpdx, {f64}, ""},
                 {Op::subgroup_elect, {}, "-> bool"},
                 {Op::workgroup_barrier, {}, "-> nothing"}});
}

TEST_F(Overloads, BitcastKeepsTheSize) {
  expect(true, {{Op::bitcast, {integer}, "u32 -> u32", uint32},
                {Op::bitcast, {integer}, "i32 -> f32", f32},
                {Op::bitcast, {real}, "f32 -> u32", uint32},
                {Op::bitcast, {real}, "f64 -> u64", uint64},
                {Op::bitcast, {vec(2, real)}, "vec2<f16> -> u32", uint32},
                {Op::bitcast, {vec(2, f32)}, "vec2<f32> -> vec4<f16>", vec(4, f16)},
                {Op::bitcast, {uint64}, "u64 -> vec2<u32>", vec(2, uint32)},
                {Op::bitcast, {integer}, "", vec(2, uint32)},
                {Op::bitcast, {f16}, "", uint32},
                {Op::bitcast, {truth}, "", uint32},
                {Op::bitcast, {uint32}, "", truth},
                {Op::bitcast, {uint32}, ""}});
}

TEST_F(Overloads, PointersNeedTheRightMemory) {
  const Type* list = types.pointer(Space::storage, types.runtime_array(f32), Access::read);
  expect(
      false,
      {{Op::atomic_add, {atomic(f32), integer}, "ptr<storage, atomic<f32>, read_write> f32 -> f32"},
       {Op::atomic_or, {atomic(f32), integer}, ""},
       {Op::atomic_add, {atomic(uint32), int32}, ""},
       {Op::atomic_load, {atomic(uint32, Access::read)}, ""},
       {Op::atomic_load, {in_workgroup(uint32)}, ""},
       {Op::array_length, {list}, "ptr<storage, array<f32>, read> -> u32"},
       {Op::array_length, {list->element}, ""},
       {Op::workgroup_uniform_load, {in_workgroup(truth)}, "ptr<workgroup, bool> -> bool"},
       {Op::workgroup_uniform_load,
        {in_workgroup(types.atomic(int32))},
        "ptr<workgroup, atomic<i32>> -> i32"},
       {Op::workgroup_uniform_load, {in_workgroup(types.array(types.atomic(int32), 2))}, ""}});
}

TEST_F(Overloads, TexturesDecideTheirArguments) {
  const Type* layers = types.texture({.arrayed = true, .channel = Scalar::i32});
  const Type* depth = types.texture({.kind = Texture::Kind::depth});
  const Type* cube = types.texture({.shape = Texture::Shape::cube});
  const Type* sampler = types.sampler(false);
  expect(false,
         {{Op::texture_load,
           {layers, vec(2, uint32), integer, uint32},
           "texture_2d_array<i32> vec2<u32> i32 u32 -> vec4<i32>"},
          {Op::texture_load, {depth, vec(2, uint64), integer}, ""},
          {Op::texture_load, {storage_texture(Access::write), vec(2, int32)}, ""},
          {Op::texture_store,
           {storage_texture(Access::write), vec(2, integer), vec(4, integer)},
           "texture_storage_2d<r32uint, write> vec2<i32> vec4<u32> -> nothing"},
          {Op::texture_store, {storage_texture(Access::read), vec(2, int32), vec(4, uint32)}, ""},
          {Op::texture_dimensions, {cube, integer}, "texture_cube<f32> i32 -> vec2<u32>"},
          {Op::texture_dimensions, {storage_texture(Access::read), integer}, ""},
          {Op::texture_sample_level,
           {depth, sampler, vec(2, real), integer, vec(2, integer)},
           "texture_depth_2d sampler vec2<f32> i32 vec2<i32> -> f32"},
          {Op::texture_sample_level, {cube, sampler, vec(3, f32), f32, vec(3, int32)}, ""},
          {Op::texture_sample_level, {layers, sampler, vec(2, f32), int32, f32}, ""},
          {Op::texture_sample_compare, {depth, sampler, vec(2, f32), f32}, ""}});
}

TEST_F(Overloads, AreDescribedOneALine) {
  EXPECT_EQ(describe_overloads(Op::length),
            "length(T) -> T where T: floating\nlength(vecN<T>) -> T where T: floating");
  EXPECT_EQ(describe_overloads(Op::logical_not),
            "operator ! (bool) -> bool\noperator ! (vecN<bool>) -> vecN<bool>");
}

}  // namespace
}  // namespace quire::ir
