// A conversion is a tree that follows the WGSL type. Each node runs two loop nests in step, one
// over the array's axes and one over the type's, which visit the same items in the same order.

#include <algorithm>
#include <cstring>
#include <numeric>

#include <fmt/ranges.h>

#include "convert/scalars.hpp"
#include "support/numbers.hpp"

namespace quire {

namespace {

using Shape = std::vector<u64>;

struct Axis {
  u64 count = 0;
  i64 stride = 0;

  bool operator==(const Axis&) const = default;
};

/// Offsets along some axes, the last of which runs fastest.
class Odometer {
 public:
  Odometer(const std::vector<Axis>& axes, u64 skipped) : axes_(axes), at_(axes.size()) {
    for (std::size_t i = axes.size(); skipped > 0 && i-- > 0; skipped /= axes[i].count) {
      at_[i] = skipped % axes[i].count;
      offset_ += axes[i].stride * static_cast<i64>(at_[i]);
    }
  }

  [[nodiscard]] i64 offset() const { return offset_; }
  void advance() {
    for (std::size_t i = axes_.size(); i-- > 0;) {
      offset_ += axes_[i].stride;
      if (++at_[i] < axes_[i].count) return;
      offset_ -= axes_[i].stride * static_cast<i64>(std::exchange(at_[i], 0));
    }
  }

 private:
  const std::vector<Axis>& axes_;
  Shape at_;
  i64 offset_ = 0;
};

u64 product(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), u64{1}, checked_product);
}

/// Without axes of one item, and with neighbours that continue each other joined.
std::vector<Axis> simplified(const std::vector<Axis>& axes) {
  std::vector<Axis> joined;
  for (const Axis& axis : axes) {
    if (axis.count == 1) continue;
    if (!joined.empty() && joined.back().stride == axis.stride * static_cast<i64>(axis.count)) {
      joined.back() = {joined.back().count * axis.count, axis.stride};
    } else {
      joined.push_back(axis);
    }
  }
  return joined;
}

std::vector<Axis> axes_of(const Shape& shape, const std::vector<i64>& strides, u64 item_bytes) {
  std::vector<Axis> axes(shape.size());
  for (std::size_t i = shape.size(); i-- > 0; item_bytes = checked_product(item_bytes, shape[i])) {
    axes[i] = {shape[i], strides.empty() ? narrow<i64>(item_bytes) : strides.at(i)};
  }
  return axes;
}

/// A type as a shape of items that are scalars or structs. A runtime-sized array has `length`.
struct Nest {
  Nest(const Type& type, u64 length) : item(&type) {
    for (; item->element; item = item->element.get()) {
      shape.push_back(item->count != 0 ? item->count : length);
      axes.push_back({shape.back(), static_cast<i64>(item->stride)});
    }
  }

  const Type* item;
  Shape shape;
  std::vector<Axis> axes;
};

DType packed(const Type& item, u64 length) {
  DType dtype{.scalar = item.members.empty() ? item.scalar : Scalar::none};
  dtype.bytes = bytes_of(dtype.scalar);
  for (const Type::Member& member : item.members) {
    const Nest nest(*member.type, length);
    const auto& field = dtype.fields.emplace_back(
        DType::Field{member.name, dtype.bytes, nest.shape, packed(*nest.item, length)});
    dtype.bytes += product(field.shape) * field.type.bytes;
  }
  return dtype;
}

/// `struct { data: array<T> }` is just an array to everyone but WGSL.
const Type& outer_type(const Resource& resource) {
  if (resource.kind == Resource::Kind::opaque) fail("'{}' is not a buffer", resource.name);
  return resource.array && resource.header_bytes == 0 ? *resource.array : *resource.type;
}

struct Step {
  std::string path;
  i64 array_offset = 0;
  i64 wgsl_offset = 0;
  u64 count = 0;
  std::vector<Axis> array_axes{};
  std::vector<Axis> wgsl_axes{};
  /// For scalars. Structs have members instead.
  Scalar array_scalar = Scalar::none;
  Scalar wgsl_scalar = Scalar::none;
  bool big_endian = false;
  std::vector<Step> members{};

  /// The last item that starts no later than `offset` in the WGSL layout, where they ascend.
  [[nodiscard]] u64 item_at(i64 offset) const {
    u64 item = 0;
    for (const Axis& axis : wgsl_axes) {
      const i64 along = std::min(offset / axis.stride, static_cast<i64>(axis.count) - 1);
      item = item * axis.count + static_cast<u64>(along);
      offset -= along * axis.stride;
    }
    return item;
  }

  /// Calls `move` with the offsets of each scalar that lies from 0 up to `end` in the WGSL layout.
  void run(i64 array, i64 wgsl, i64 end, auto&& move) const {
    wgsl += wgsl_offset;
    const u64 first = wgsl < 0 && count > 0 ? item_at(-wgsl) : 0;
    Odometer in_array(array_axes, first);
    Odometer in_wgsl(wgsl_axes, first);
    for (u64 i = first; i < count; ++i, in_array.advance(), in_wgsl.advance()) {
      const i64 array_at = array + array_offset + in_array.offset();
      const i64 wgsl_at = wgsl + in_wgsl.offset();
      if (wgsl_at >= end) return;
      if (members.empty() && wgsl_at >= 0) move(*this, array_at, wgsl_at);
      for (const Step& member : members) member.run(array_at, wgsl_at, end, move);
    }
  }

  [[nodiscard]] bool is_copy() const { return array_scalar == wgsl_scalar && !big_endian; }
  [[nodiscard]] bool identical() const {
    return array_offset == wgsl_offset && array_axes == wgsl_axes && is_copy() &&
           std::ranges::all_of(members, &Step::identical);
  }
};

}  // namespace

struct Converter::Route {
  Route(const Resource& resource, const NdLayout& layout)
      : root{resource.name},
        array_bytes(checked_product(product(layout.shape), layout.item.bytes)) {
    match(root, outer_type(resource), layout.item, layout.shape, layout.strides);
    bytes = resource.array ? resource.header_bytes + checked_product(length, resource.array->stride)
                           : resource.type->bytes;
  }

  void match(Step& step, const Type& type, const DType& item, const Shape& shape,
             const std::vector<i64>& strides) {
    step.count = product(shape);
    const bool runtime_sized = type.element && type.count == 0;
    const Shape element = Nest(runtime_sized ? *type.element : type, 0).shape;
    if (runtime_sized) length = step.count / product(element);
    // A flat list will do too, but (n, 4) for a vec3 is a mistake even where the total divides.
    const bool ends_alike = shape.size() >= element.size() &&
                            std::equal(element.rbegin(), element.rend(), shape.rbegin());
    const Nest nest(type, length);
    if (product(nest.shape) != step.count || (runtime_sized && !ends_alike && shape.size() > 1)) {
      fail("'{}' is {}, which needs the shape ({}{}{}), not ({})", step.path, type.name,
           runtime_sized ? "n" : "", runtime_sized && !element.empty() ? ", " : "",
           fmt::join(element, ", "), fmt::join(shape, ", "));
    }
    step.array_axes = simplified(axes_of(shape, strides, item.bytes));
    step.wgsl_axes = simplified(nest.axes);
    if (nest.item->members.empty() != item.fields.empty()) {
      fail("'{}' was given {}, which does not match its type\n{}", step.path,
           item.fields.empty()
               ? fmt::format("plain {} where it needs records", name_of(item.scalar))
               : "records",
           describe(type));
    }
    if (!item.fields.empty()) return match_fields(step, *nest.item, item);
    step.array_scalar = item.scalar;
    step.wgsl_scalar = nest.item->scalar;
    step.big_endian = item.big_endian;
    if (item.scalar == Scalar::none) fail("'{}' was given items that are not numbers", step.path);
    if (item.scalar != step.wgsl_scalar && conversion.first == Scalar::none)
      conversion = {item.scalar, step.wgsl_scalar};
  }

  void match_fields(Step& step, const Type& structure, const DType& record) {
    std::vector<std::string> names;
    names.reserve(record.fields.size());
    for (const DType::Field& field : record.fields) names.push_back(field.name);
    for (const Type::Member& member : structure.members) {
      const auto field = std::ranges::find(record.fields, member.name, &DType::Field::name);
      if (field == record.fields.end() && is_padding(member.name)) {
        left_out.push_back(structure.name + "." + member.name);
        continue;
      }
      if (field == record.fields.end()) {
        fail("'{}' needs a field '{}', but its records have {}", step.path, member.name,
             quoted_list(names));
      }
      Step& part = step.members.emplace_back(Step{
          step.path + "." + member.name, narrow<i64>(field->offset), narrow<i64>(member.offset)});
      match(part, *member.type, field->type, field->shape, {});
    }
    if (step.members.empty()) fail("'{}' has none of the fields {}", step.path, quoted_list(names));
    has_extra_fields |= step.members.size() < record.fields.size();
  }

  void run(u64 offset, u64 part_bytes, auto&& move) const {
    if (offset + part_bytes > bytes)
      fail("the WGSL layout takes {} bytes, not {}", bytes, offset + part_bytes);
    root.run(0, -static_cast<i64>(offset), static_cast<i64>(part_bytes), move);
  }

  Step root;
  u64 array_bytes;
  u64 length = 0;
  u64 bytes = 0;
  std::vector<std::string> left_out;
  bool has_extra_fields = false;
  std::pair<Scalar, Scalar> conversion{};
};

NdLayout layout_of(const Resource& resource, std::uint64_t bytes) {
  const u64 length = resource.array
                         ? (std::max(bytes, resource.header_bytes) - resource.header_bytes) /
                               resource.array->stride
                         : 0;
  const Nest nest(outer_type(resource), length);
  return {packed(*nest.item, length), nest.shape};
}

Converter::Converter(const Resource& resource, const NdLayout& layout)
    : route_(std::make_shared<Route>(resource, layout)) {}

std::uint64_t Converter::bytes() const { return route_->bytes; }

bool Converter::identical() const {
  return route_->left_out.empty() && !route_->has_extra_fields &&
         route_->array_bytes == route_->bytes && route_->root.identical();
}

std::pair<Scalar, Scalar> Converter::conversion() const { return route_->conversion; }

const std::vector<std::string>& Converter::left_out() const { return route_->left_out; }

bool Converter::to_wgsl(const std::byte* array, std::span<std::byte> wgsl, u64 offset) const {
  bool rounded = false;
  route_->run(offset, wgsl.size(), [&](const Step& step, i64 from, i64 to) {
    if (step.is_copy()) {
      std::memcpy(wgsl.data() + to, array + from, bytes_of(step.wgsl_scalar));
    } else {
      rounded |= convert::store(convert::load(array + from, step.array_scalar, step.big_endian),
                                wgsl.data() + to, step.wgsl_scalar, false, step.path);
    }
  });
  return rounded;
}

void Converter::from_wgsl(std::span<const std::byte> wgsl, std::byte* array, u64 offset) const {
  route_->run(offset, wgsl.size(), [&](const Step& step, i64 to, i64 from) {
    if (step.is_copy()) {
      std::memcpy(array + to, wgsl.data() + from, bytes_of(step.wgsl_scalar));
    } else {
      convert::store(convert::load(wgsl.data() + from, step.wgsl_scalar, false), array + to,
                     step.array_scalar, step.big_endian, step.path);
    }
  });
}

}  // namespace quire
