// Types and their memory layout. Equal types are one object, so they compare by address.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/numbers.hpp"

namespace quire::syntax {

/// The abstract ones come first, in the order in which they convert.
enum class Scalar : std::uint8_t {
  abstract_int,
  abstract_float,
  boolean,
  i32,
  u32,
  i64,
  u64,
  f16,
  f32,
  f64,
};

constexpr bool is_abstract(Scalar s) { return s <= Scalar::abstract_float; }
constexpr bool is_float(Scalar s) { return s == Scalar::abstract_float || s >= Scalar::f16; }
constexpr bool is_integer(Scalar s) { return !is_float(s) && s != Scalar::boolean; }
constexpr bool is_signed(Scalar s) { return s == Scalar::i32 || s == Scalar::i64; }
constexpr bool is_unsigned(Scalar s) { return s == Scalar::u32 || s == Scalar::u64; }

enum class Space : std::uint8_t { function, private_, workgroup, uniform, storage, handle };

struct Type {
  enum class Kind : std::uint8_t {
    /// What quire need not understand, such as a texture's result. It passes every check.
    unknown,
    scalar,
    vector,
    matrix,
    array,
    structure,
    atomic,
    pointer,
    handle,
  };

  struct Member {
    std::string name;
    const Type* type = nullptr;
    u64 offset = 0;
  };

  Kind kind = Kind::unknown;
  /// As WGSL spells it.
  std::string name{};
  /// What it is made of, unless that is a struct.
  Scalar scalar = Scalar::boolean;
  /// A component, a column, an element, or what is pointed to.
  const Type* element = nullptr;
  /// 0 for an array that is runtime-sized, or sized by an override without a value.
  u32 count = 0;
  bool runtime_sized = false;
  std::vector<Member> members{};
  Space space = Space::function;
  bool writable = false;

  /// A runtime-sized array counts as one element.
  u64 bytes = 0;
  u64 alignment = 1;
  u64 stride = 0;
  bool has_atomic = false;
  u32 depth = 0;
  u64 parts = 1;
  /// 0 if it is not known, or is not made of scalars.
  u64 scalar_count = 0;

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
  /// A scalar or a vector.
  [[nodiscard]] bool is_plain() const { return is(Kind::scalar) || is(Kind::vector); }
  /// A scalar, a vector or a matrix.
  [[nodiscard]] bool is_numeric() const { return kind >= Kind::scalar && kind <= Kind::matrix; }
  /// Whether there are values of it, which can be made, loaded and stored whole.
  [[nodiscard]] bool is_constructible() const {
    return scalar_count != 0 && !has_atomic && runtime_array() == nullptr;
  }
  [[nodiscard]] const Member* member(std::string_view wanted) const;
  /// The runtime-sized array that this is or ends in, or null.
  [[nodiscard]] const Type* runtime_array() const;
  /// The bytes before the runtime-sized array.
  [[nodiscard]] u64 header_bytes() const { return members.empty() ? 0 : members.back().offset; }
};

class Types {
 public:
  struct Field {
    std::string name;
    const Type* type;
    /// From @align and @size; 0 without them.
    u64 alignment = 0;
    u64 bytes = 0;
  };

  Types();
  Types(const Types&) = delete;
  Types& operator=(const Types&) = delete;
  ~Types() = default;

  [[nodiscard]] const Type* unknown() const { return &all_.front(); }
  [[nodiscard]] const Type* scalar(Scalar scalar) const { return vector(scalar, 1); }
  /// A count of 1 gives the scalar.
  [[nodiscard]] const Type* vector(Scalar scalar, u32 count) const;
  const Type* matrix(Scalar scalar, u32 columns, u32 rows);
  /// `count_text` spells the count. Without it the array is runtime-sized.
  const Type* array(const Type* element, u32 count, const std::string& count_text);
  const Type* atomic(const Type* element);
  const Type* pointer(Space space, const Type* element, bool writable);
  const Type* handle(const std::string& name);
  const Type* structure(const std::string& name, const std::vector<Field>& fields);

  /// The same shape, made of another scalar.
  const Type* with_scalar(const Type* type, Scalar scalar);
  /// With i32 and f32 in place of the abstract numbers.
  const Type* concrete(const Type* type);
  /// Whether a value of one type may stand where the other is wanted.
  bool converts(const Type* from, const Type* to);

 private:
  const Type* intern(Type type);

  std::deque<Type> all_;
  std::array<std::array<const Type*, 4>, 10> vectors_{};
  std::map<std::pair<const Type*, std::string>, const Type*> interned_;
};

/// The scalar that both convert to, if there is one.
std::optional<Scalar> common_scalar(Scalar a, Scalar b);

std::string_view name_of(Space space);

}  // namespace quire::syntax
