// Operations that combine the components of vectors and matrices. They follow the specification's
// formulas step by step, since it is an error for any step to overflow.
#include <bit>
#include <cmath>

#include "wgsl/constants/functions.hpp"

namespace quire::wgsl::constants {

namespace {

Value sum_of(u32 count, auto&& term) {
  Value sum = term(0);
  for (u32 i = 1; i < count; ++i) sum = sum + term(i);
  return sum;
}

Value dot(const Constant& a, const Constant& b) {
  return sum_of(a.type->count, [&](u32 i) { return component(a, i) * component(b, i); });
}

Value square_root(Value value) {
  return {{.real = rounded(std::sqrt(value.real), value.scalar)}, value.scalar};
}

Value length(const Constant& vector) {
  if (vector.type->count > 1) return square_root(dot(vector, vector));
  return {{.real = std::abs(vector.scalars[0].real)}, vector.type->scalar};
}

Value distance(const Constant& a, const Constant& b) {
  return length(tabulate(a.type, [&](u32 i) { return component(a, i) - component(b, i); }));
}

Constant normalize(const Constant& vector) {
  const Value divisor = length(vector);
  if (divisor.is_zero()) undefined("a vector of length 0 cannot be normalized");
  return tabulate(vector.type, [&](u32 i) { return component(vector, i) / divisor; });
}

Constant cross(const Constant& a, const Constant& b) {
  return tabulate(a.type, [&](u32 i) {
    const u32 j = (i + 1) % 3;
    const u32 k = (i + 2) % 3;
    return component(a, j) * component(b, k) - component(a, k) * component(b, j);
  });
}

Constant face_forward(const Constant& vector, const Constant& a, const Constant& b) {
  if (dot(a, b).is_negative()) return vector;
  return tabulate(vector.type, [&](u32 i) { return -component(vector, i); });
}

Constant reflect(const Constant& incident, const Constant& normal) {
  const Value factor = Value::whole(2, normal.type->scalar) * dot(normal, incident);
  return tabulate(incident.type,
                  [&](u32 i) { return component(incident, i) - factor * component(normal, i); });
}

Constant refract(const Constant& incident, const Constant& normal, Value ratio) {
  const Value one = Value::whole(1, ratio.scalar);
  const Value cosine = dot(normal, incident);
  const Value k = one - ratio * ratio * (one - cosine * cosine);
  if (k.is_negative()) return Constant::splat(incident.type);
  const Value factor = ratio * cosine + square_root(k);
  return tabulate(incident.type, [&](u32 i) {
    return ratio * component(incident, i) - factor * component(normal, i);
  });
}

/// The determinant of the rows that have a bit in `rows`, and as many of the last columns.
Value minor_of(const Constant& matrix, u32 rows) {
  const u32 size = matrix.type->count;
  const u32 column = size - static_cast<u32>(std::popcount(rows));
  if (column == size) return Value::whole(1, matrix.type->scalar);
  Value sum = Value::whole(0, matrix.type->scalar);
  bool adds = true;
  for (u32 row = 0; row < size; ++row) {
    if ((rows >> row & 1) == 0) continue;
    const Value term = component(matrix, column * size + row) * minor_of(matrix, rows ^ 1U << row);
    sum = adds ? sum + term : sum - term;
    adds = !adds;
  }
  return sum;
}

Constant transpose(const Type* result, const Constant& matrix) {
  const u32 columns = matrix.type->count;
  const u32 rows = result->count;
  return tabulate(result,
                  [&](u32 i) { return component(matrix, i % columns * rows + i / columns); });
}

bool is_matrix_product(const Type& a, const Type& b) {
  return a.count > 1 && b.count > 1 && (a.is(Type::Kind::matrix) || b.is(Type::Kind::matrix));
}

/// A vector is a row on the left, and a column on the right.
Constant matrix_product(const Type* result, const Constant& a, const Constant& b) {
  const u32 inner = a.type->count;
  const u32 rows = a.type->element->count;
  return tabulate(result, [&](u32 i) {
    return sum_of(inner, [&](u32 k) {
      return component(a, k * rows + i % rows) * component(b, i / rows * inner + k);
    });
  });
}

}  // namespace

std::optional<Constant> linear_algebra(Op op, const Type* result, Arguments arguments) {
  const Constant& first = arguments[0];
  switch (op) {
    case Op::cross: return cross(first, arguments[1]);
    case Op::determinant:
      return Constant::splat(result, minor_of(first, (1U << first.type->count) - 1));
    case Op::distance: return Constant::splat(result, distance(first, arguments[1]));
    case Op::dot: return Constant::splat(result, dot(first, arguments[1]));
    case Op::face_forward: return face_forward(first, arguments[1], arguments[2]);
    case Op::length: return Constant::splat(result, length(first));
    case Op::multiply:
      if (!is_matrix_product(*first.type, *arguments[1].type)) return std::nullopt;
      return matrix_product(result, first, arguments[1]);
    case Op::normalize: return normalize(first);
    case Op::reflect: return reflect(first, arguments[1]);
    case Op::refract: return refract(first, arguments[1], component(arguments[2], 0));
    case Op::transpose: return transpose(result, first);
    default: return std::nullopt;
  }
}

}  // namespace quire::wgsl::constants
