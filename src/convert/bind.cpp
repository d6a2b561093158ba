#include "convert/bind.hpp"

#include <algorithm>

#include "convert/images.hpp"
#include "convert/scalars.hpp"
#include "support/host_memory.hpp"
#include "support/textures.hpp"

namespace quire {

namespace {

using Kind = Binding::Kind;
using Members = std::map<std::string, std::vector<Number>>;

/// Past the 100 levels that a type may have.
constexpr std::ptrdiff_t deepest_value = 128;

u64 fingerprint(const DType& item) {
  std::string text = fmt::format("{} {} {}", name_of(item.scalar), item.big_endian, item.bytes);
  for (const DType::Field& field : item.fields)
    text += fmt::format(" {} {} {}", field.name, field.offset, fingerprint(field.type));
  return std::hash<std::string>{}(text);
}

bool is_raw(const NdLayout& layout) {
  if (layout.item.scalar != Scalar::u8) return false;
  u64 packed = 1;
  for (std::size_t i = layout.strides.size(); i-- > 0; packed *= layout.shape[i]) {
    if (layout.shape[i] > 1 && layout.strides[i] != static_cast<i64>(packed)) return false;
  }
  return true;
}

std::string numpy_name(Scalar scalar) {
  const std::string_view name = name_of(scalar);
  if (scalar == Scalar::boolean) return std::string(name);
  return fmt::format("{}{}",
                     name[0] == 'f'   ? "float"
                     : name[0] == 'i' ? "int"
                                      : "uint",
                     name.substr(1));
}

bool is_made_of(const Type& type, Scalar scalar) {
  return type.element ? is_made_of(*type.element, scalar)
                      : type.members.empty() && type.scalar == scalar;
}

/// A uniform takes plain numbers of any type, in order, as it would from a list. That reads them
/// now, so it is not done where they can follow what the job itself writes.
bool takes_numbers(const Resource& resource, const NdLayout& layout, Kind kind) {
  const Scalar scalar = layout.item.scalar;
  u64 count = 1;
  for (const u64 size : layout.shape) count *= size;
  if (resource.kind != Resource::Kind::uniform || scalar == Scalar::none || is_raw(layout) ||
      count > resource.type->bytes) {
    return false;
  }
  return kind == Kind::uniform || (kind == Kind::in && !is_made_of(*resource.type, scalar));
}

void add_numbers(std::vector<Number>& numbers, const DType& item, const std::byte* first,
                 std::span<const Strided::Axis> axes) {
  if (axes.empty()) return numbers.push_back(convert::load(first, item.scalar, item.big_endian));
  for (u64 i = 0; i < axes[0].count; ++i)
    add_numbers(numbers, item, first + static_cast<i64>(i) * axes[0].stride, axes.subspan(1));
}

class Repacked final : public detail::Repacking {
 public:
  Repacked(Strided original, NdArray array, Converter converter)
      : Repacking(std::move(original)),
        array_(std::move(array)),
        converter_(std::move(converter)) {}

  [[nodiscard]] Errand pack(u64 offset, const HostArray& packed) const override {
    converter_.to_wgsl(array_.first, bytes_of(packed), offset);
    return nullptr;
  }
  [[nodiscard]] Errand unpack(u64 offset, const HostArray& packed) const override {
    converter_.from_wgsl(bytes_of(packed), array_.first, offset);
    return nullptr;
  }

 private:
  NdArray array_;
  Converter converter_;
};

/// Gives whether the value is numbers in lists, which count as one run however they are nested.
bool flatten(const Value& value, std::vector<Number>& numbers) {
  numbers.insert(numbers.end(), value.numbers.begin(), value.numbers.end());
  return !value.names && std::ranges::all_of(value.parts, [&](const Value& part) {
    return flatten(part, numbers);
  });
}

void add_members(Members& members, const std::string& path, const Value& value) {
  if (std::vector<Number> numbers; flatten(value, numbers)) {
    members[path] = std::move(numbers);
    return;
  }
  for (std::size_t i = 0; i < value.parts.size(); ++i) {
    add_members(members, path_to(path, value.names ? value.names->at(i) : std::to_string(i)),
                value.parts[i]);
  }
}

Binding bind_memory(Kind kind, const NdArray& array, const std::optional<Converter>& repacker,
                    bool at_rest) {
  if (!repacker && kind != Kind::uniform) return {kind, array.extent()};
  if (!repacker) {
    const HostArray copy = zeroed_memory(array.extent().bytes);
    std::ranges::copy(bytes_of(array.extent()), bytes_of(copy).begin());
    return {kind, copy};
  }
  const bool is_small = repacker->bytes() <= converted_piece_bytes;
  if (kind == Kind::uniform || (kind == Kind::in && at_rest && is_small)) {
    const HostArray copy = zeroed_memory(repacker->bytes());
    repacker->to_wgsl(array.first, bytes_of(copy));
    return {kind, copy};
  }
  return bind_converted(kind, array, *repacker);
}

}  // namespace

Kind kind_for(const Resource& resource, Offer offer) {
  const bool written = is_written(resource) && !(offer.read_only && offer.is_never_written);
  if (resource.kind == Resource::Kind::uniform && !offer.as_output && (offer.kept || offer.at_rest))
    return Kind::uniform;
  if (offer.kept) fail("a sequence keeps its bindings, so upload '{}' first", resource.name);
  if (offer.read_only && (written || (offer.as_output && is_written(resource))))
    fail("'{}' is {}, but its array is read-only", resource.name,
         resource.handle ? "writable" : "read_write");
  return offer.as_output ? Kind::out : written ? Kind::inout : Kind::in;
}

Strided strided(const NdArray& array) {
  const auto& [item, shape, strides] = array.layout;
  Strided taken{reinterpret_cast<std::uintptr_t>(array.first), item.bytes};
  taken.axes.resize(shape.size());
  u64 packed = item.bytes;
  for (std::size_t i = shape.size(); i-- > 0; packed *= shape[i])
    taken.axes[i] = {shape[i], strides.empty() ? static_cast<i64>(packed) : strides[i]};
  return taken;
}

HostArray NdArray::extent() const {
  HostArray all = strided(*this).extent();
  all.owner = owner;
  return all;
}

std::optional<Converter> repacker_for(const Resource& resource, const NdLayout& layout) {
  if (is_raw(layout)) return std::nullopt;
  const Converter converter(resource, layout);
  if (const auto [given, wanted] = converter.conversion(); given != wanted) {
    // NumPy's complex numbers come as pairs.
    const bool may_be_complex = given == Scalar::f64 && wanted == Scalar::f32 &&
                                !layout.shape.empty() && layout.shape.back() == 2;
    fail("'{}' was given {} where the kernel has {}; convert it with .astype({}){}", resource.name,
         numpy_name(given), name_of(wanted),
         layout.item.fields.empty() ? "np." + numpy_name(wanted)
                                    : fmt::format("kernel.resource('{}').dtype", resource.name),
         may_be_complex ? ", or np.complex64 if it is complex" : "");
  }
  return converter.identical() ? std::nullopt : std::optional(converter);
}

detail::Remarks remarks_on(const Resource& resource, const NdLayout& layout,
                           const std::optional<Converter>& repacker) {
  const Type& type =
      resource.array && resource.header_bytes == 0 ? *resource.array : *resource.type;
  return {is_raw(layout) && type.scalar >= Scalar::f16 && is_made_of(type, type.scalar),
          repacker ? repacker->left_out() : std::vector<std::string>()};
}

Binding bind_array(const Resource& resource, const NdArray& array, Offer offer) {
  if (resource.handle) return bind_image(resource, array, offer);
  const DType& item = array.layout.item;
  // Floats for a uniform are taken once, even from an array that the job writes.
  if (resource.kind == Resource::Kind::uniform && item.scalar >= Scalar::f16) offer.at_rest = true;
  const Kind kind = kind_for(resource, offer);
  if (takes_numbers(resource, array.layout, kind)) {
    Value value;
    add_numbers(value.numbers, item, array.first, strided(array).axes);
    return bind_value(resource, value);
  }

  const std::optional<Converter> repacker = repacker_for(resource, array.layout);
  const Binding binding = bind_memory(kind, array, repacker, offer.at_rest);
  return offer.is_bytes ? binding : remarks_on(resource, array.layout, repacker).attach_to(binding);
}

Strided original_of(const NdArray& array, const std::optional<Converter>& repacker) {
  Strided original = strided(array);
  original.item_type = fingerprint(array.layout.item);
  original.lacks_members = repacker && !repacker->left_out().empty();
  return original;
}

Binding bind_converted(Kind kind, const NdArray& array, const Converter& converter) {
  return detail::Repacking::bind(
      {kind, HostArray{0, converter.bytes()}},
      std::make_shared<Repacked>(original_of(array, converter), array, converter));
}

std::string path_to(const std::string& whole, const std::string& part) {
  if (std::ranges::count(whole, '.') >= deepest_value) {
    fail("the value for '{}' is nested more than {} deep", whole.substr(0, whole.find('.')),
         deepest_value);
  }
  return whole + "." + part;
}

void check_takes_value(const Resource& resource, std::string_view sort,
                       std::string_view host_array) {
  if (sort == "Promise") fail("'{}' was given a Promise; await it first", resource.name);
  if (resource.handle) {
    fail("'{}' is {}, which takes {}, not {}", resource.name, resource.type->name,
         resource.handle->is_texture() ? "a texture or an image" : "one of quire's samplers", sort);
  }
  if (!resource.array) return;
  fail("'{}' is {}, which takes a device array or {}, not {}{}", resource.name, resource.type->name,
       host_array, sort, sort == "Mirror" ? "; bind the mirror's array" : "");
}

std::vector<std::byte> pack(const Resource& resource, const Value& value) {
  Members members;
  add_members(members, resource.name, value);
  return pack(resource, members);
}

Binding bind_value(const Resource& resource, const Value& value) {
  Members members;
  add_members(members, resource.name, value);
  detail::Remarks remarks;
  const auto bytes =
      std::make_shared<std::vector<std::byte>>(pack(resource, members, &remarks.left_out));
  return remarks.attach_to({Kind::uniform, HostArray::of(*bytes, bytes)});
}

}  // namespace quire
