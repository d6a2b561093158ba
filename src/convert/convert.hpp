// Between the WGSL layout and data as other tools hold it. The command and the Python and
// JavaScript packages share this. It is built on the public interface, and is not part of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <quire/reflection.hpp>

#include "support/records.hpp"

namespace quire {

/// The type of an array's items, as NumPy describes one: a scalar, or a record of fields.
struct DType {
  struct Field;

  Scalar scalar = Scalar::none;
  bool big_endian = false;
  std::uint64_t bytes = 0;
  std::vector<Field> fields;
};

struct DType::Field {
  std::string name{};
  std::uint64_t offset = 0;
  /// Of a field that is an array.
  std::vector<std::uint64_t> shape{};
  DType type{};
};

/// An n-dimensional array, without its data.
struct NdLayout {
  DType item{};
  std::vector<std::uint64_t> shape{};
  /// In bytes. Empty for items that follow each other in C order.
  std::vector<std::int64_t> strides{};
};

/// How a resource of `bytes` bytes looks as a packed array: `array<vec3f>` is (n, 3) of f32, a
/// matrix has the shape (columns, rows), and a struct is a record.
NdLayout layout_of(const Resource& resource, std::uint64_t bytes);

/// Moves an array's items to and from a resource's WGSL layout. Records are matched by field name,
/// and the array may have any shape that ends in the shape of one element.
class Converter {
 public:
  /// Throws if the array does not fit the resource.
  Converter(const Resource& resource, const NdLayout& layout);

  /// In the WGSL layout.
  [[nodiscard]] std::uint64_t bytes() const;
  /// Whether the two layouts are the same bytes, so that nothing need be moved.
  [[nodiscard]] bool identical() const;
  /// The first scalar type of the array that is not the kernel's, with the kernel's; or `none`s.
  [[nodiscard]] std::pair<Scalar, Scalar> conversion() const;

  /// The members that the array's records leave out as padding, such as "Body.pad0".
  [[nodiscard]] const std::vector<std::string>& left_out() const;

  /// `array` points to the first item, and `wgsl` may be any part of the whole that cuts no scalar.
  /// Gives whether any value was rounded, and throws for one that does not fit.
  // NOLINTNEXTLINE(*-nodiscard)
  bool to_wgsl(const std::byte* array, std::span<std::byte> wgsl, std::uint64_t offset = 0) const;
  void from_wgsl(std::span<const std::byte> wgsl, std::byte* array, std::uint64_t offset = 0) const;

 private:
  struct Route;

  std::shared_ptr<const Route> route_;
};

using Number = std::variant<std::int64_t, std::uint64_t, double>;

/// A resource of fixed size, from the numbers of its members. A key is a path such as "p.dt" or
/// "lights.0.colour", starting with the resource's name. Each member needs its numbers, in order,
/// unless it is padding, which is then added to `left_out` as a Converter would name it.
std::vector<std::byte> pack(const Resource& resource,
                            const std::map<std::string, std::vector<Number>>& values,
                            std::vector<std::string>* left_out = nullptr);

}  // namespace quire
