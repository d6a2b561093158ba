// Types and their memory layout. Equal types are one object, so they compare by address.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "support/numbers.hpp"

namespace quire::ir {

/// The abstract ones are the checker's, and are gone from a module. They come first, in the order
/// in which they convert.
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
constexpr bool is_unsigned(Scalar s) { return s == Scalar::u32 || s == Scalar::u64; }
constexpr bool is_signed(Scalar s) { return is_integer(s) && !is_unsigned(s); }

/// From `immediate` on, a variable is a resource, which a job must bind.
enum class Space : std::uint8_t {
  function,
  private_,
  workgroup,
  immediate,
  uniform,
  storage,
  handle,
};
constexpr bool is_resource(Space space) { return space >= Space::immediate; }

enum class Access : std::uint8_t { read, write, read_write };

std::string_view name_of(Space space);
std::string_view name_of(Access access);

struct Texture {
  enum class Kind : std::uint8_t { sampled, depth, storage, external };
  enum class Shape : std::uint8_t { d1, d2, d3, cube };

  Kind kind = Kind::sampled;
  Shape shape = Shape::d2;
  bool arrayed = false;
  bool multisampled = false;
  /// What a texel is read or written as.
  Scalar channel = Scalar::f32;
  /// Of a storage texture.
  std::string_view format{};
  Access access = Access::read;
};

struct Type {
  enum class Kind : std::uint8_t {
    scalar,
    vector,
    matrix,
    array,
    structure,
    atomic,
    pointer,
    texture,
    sampler,
    comparison_sampler,
  };

  struct Member {
    std::string name;
    const Type* type = nullptr;
    u64 offset = 0;
  };

  Kind kind = Kind::scalar;
  /// As WGSL spells it, without aliases.
  std::string name{};
  /// What it is made of. For one of the author's structs this means nothing.
  Scalar scalar = Scalar::boolean;
  /// A component, a column, an element, what an atomic holds, or what is pointed to.
  const Type* element = nullptr;
  /// 1 for a scalar. 0 for an array that is runtime-sized, or sized by an override with no value.
  u32 count = 0;
  bool runtime_sized = false;
  bool override_sized = false;
  std::vector<Member> members{};
  /// A struct that a builtin returns, which WGSL cannot name.
  bool is_builtin_result = false;
  Space space = Space::function;
  Access access = Access::read_write;
  Texture texture{};

  /// A runtime-sized array counts as one element.
  u64 bytes = 0;
  u64 alignment = 1;
  u64 stride = 0;
  u32 depth = 0;
  /// Its members, with those of the structs in it.
  u64 parts = 1;
  u64 scalar_count = 0;
  /// Whether there are values of it, which can be made, loaded and stored whole.
  bool is_constructible = false;
  bool has_atomic = false;
  /// A bit for each kind of scalar that is somewhere in it.
  u32 scalars = 0;

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
  /// A scalar or a vector.
  [[nodiscard]] bool is_plain() const { return kind <= Kind::vector; }
  /// A scalar, a vector or a matrix.
  [[nodiscard]] bool is_numeric() const { return kind <= Kind::matrix; }
  [[nodiscard]] bool is_integer_scalar() const { return is(Kind::scalar) && is_integer(scalar); }
  [[nodiscard]] bool is_pointer() const { return is(Kind::pointer); }
  [[nodiscard]] bool is_handle() const { return kind >= Kind::texture; }
  [[nodiscard]] bool has(Scalar s) const { return (scalars >> static_cast<u32>(s) & 1) != 0; }

  /// The type of a member, an element, a column or a component.
  [[nodiscard]] const Type* part(u32 index) const {
    return is(Kind::structure) ? members[index].type : element;
  }
  [[nodiscard]] u32 part_count() const {
    return is(Kind::structure) ? static_cast<u32>(members.size()) : count;
  }
  /// In bytes, of a member, an element, a column or a component.
  [[nodiscard]] u64 offset_of(u32 index) const {
    if (is(Kind::structure)) return members[index].offset;
    return index * (is(Kind::array) ? stride : round_up(element->bytes, element->alignment));
  }
  /// How many of its scalars come before that part.
  [[nodiscard]] u64 scalars_before(u32 index) const;
  /// The bytes from a member to the next, or to the struct's end.
  [[nodiscard]] u64 room_of(u32 member) const {
    return (member + 1 < members.size() ? members[member + 1].offset : bytes) -
           members[member].offset;
  }
  [[nodiscard]] std::optional<u32> member_named(std::string_view wanted) const;
  /// The runtime-sized array that this is or ends in, or null.
  [[nodiscard]] const Type* runtime_array() const;
  /// The bytes before the runtime-sized array.
  [[nodiscard]] u64 header_bytes() const { return members.empty() ? 0 : members.back().offset; }
};

/// Makes types and owns them. It checks no rule of WGSL's.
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

  [[nodiscard]] const Type* scalar(Scalar scalar) const { return vector(scalar, 1); }
  /// A count of 1 gives the scalar.
  [[nodiscard]] const Type* vector(Scalar scalar, u32 count) const {
    return vectors_[static_cast<std::size_t>(scalar)][count - 1];
  }
  const Type* matrix(Scalar scalar, u32 columns, u32 rows);
  const Type* array(const Type* element, u32 count);
  const Type* runtime_array(const Type* element);
  /// Two are one type only if they have one `identity`. `count` is 0 if it has no value.
  const Type* override_sized_array(const Type* element, u32 count, u32 identity,
                                   std::string_view count_text);
  const Type* atomic(const Type* element);
  const Type* pointer(Space space, const Type* element, Access access);
  /// In the same memory as another pointer.
  const Type* pointer_like(const Type* other, const Type* element) {
    return pointer(other->space, element, other->access);
  }
  const Type* texture(const Texture& texture);
  const Type* sampler(bool comparison);
  /// Each call makes a new type.
  const Type* structure(const std::string& name, const std::vector<Field>& fields);

  /// The structs that `frexp`, `modf` and `atomicCompareExchangeWeak` return.
  const Type* frexp_result(const Type* fraction);
  const Type* modf_result(const Type* fraction);
  const Type* exchange_result(const Type* value);

  /// The same shape, made of another scalar. It is not for the author's structs.
  const Type* with_scalar(const Type* type, Scalar scalar);
  /// With i32 and f32 in place of the abstract numbers.
  const Type* concrete(const Type* type);
  /// Whether a value of one type may stand where the other is wanted.
  bool converts(const Type* from, const Type* to);

 private:
  /// The type with this key, which `make` gives if it is new.
  const Type* intern(Type::Kind kind, const Type* element, u64 key, auto&& make);
  const Type* builtin_result(u64 key, std::string_view function, const std::vector<Field>& fields);

  std::deque<Type> all_;
  std::array<std::array<const Type*, 4>, 10> vectors_{};
  std::map<std::tuple<Type::Kind, const Type*, u64>, const Type*> interned_;
  std::map<std::string, const Type*> handles_;
};

/// The scalar that both convert to, if there is one.
std::optional<Scalar> common_scalar(Scalar a, Scalar b);

/// Whether it keeps the rules that a uniform buffer has without `uniform_buffer_standard_layout`.
bool has_uniform_layout(const Type& type);

}  // namespace quire::ir
