#include "convert/device_arrays.hpp"

#include "convert/bind.hpp"

namespace quire {

namespace {

/// The vector that all of a type is made of, if it is one of three.
const Type* triple_in(const Type& type) {
  if (type.kind == Type::Kind::vector) return type.count == 3 ? &type : nullptr;
  return type.element ? triple_in(*type.element) : nullptr;
}

/// A member whose field has another place or type. Rows of the right size go by their bytes.
std::string first_misplaced(const Type& structure, const DType& record) {
  for (const Type::Member& member : structure.members) {
    const auto field = std::ranges::find(record.fields, member.name, &DType::Field::name);
    if (field == record.fields.end()) continue;
    const bool is_other_type =
        field->type.fields.empty() && field->type.scalar != member.type->scalar;
    if (field->offset != member.offset || is_other_type) return member.name;
  }
  return "";
}

Element element_for(const Resource& resource) {
  return {static_cast<u32>(resource.array->stride), resource.array->scalar};
}

}  // namespace

std::optional<Binding> bind_rows(const Resource& resource, const AnyArray& rows) {
  const Element row = rows.element();
  if (resource.handle) return rows;
  if (!resource.array) {
    const bool may_lack_padding = row.scalar != Scalar::none && triple_in(*resource.type) &&
                                  4 * rows.size() * row.bytes == 3 * resource.type->bytes;
    return may_lack_padding ? std::nullopt : std::optional<Binding>(rows);
  }
  if (row.scalar == Scalar::none) return std::nullopt;
  if (row.bytes == resource.array->stride) return rows;
  const bool takes_any_shape = resource.array->element->kind == Type::Kind::scalar &&
                               resource.header_bytes == 0 && row.scalar == resource.array->scalar;
  return takes_any_shape ? std::optional<Binding>(rows.view(element_for(resource))) : std::nullopt;
}

Binding bind_rows(const Resource& resource, const AnyArray& rows, const NdLayout& layout) {
  if (resource.array && rows.element().bytes == resource.array->stride) {
    detail::Remarks remarks = remarks_on(resource, layout, std::nullopt);
    remarks.misplaced = first_misplaced(*resource.array->element, layout.item);
    const Scalar wanted = resource.array->scalar;
    remarks.has_other_floats =
        layout.item.scalar >= Scalar::f16 && wanted != Scalar::none && wanted != layout.item.scalar;
    return remarks.attach_to(rows);
  }
  const std::optional<Converter> repacker = repacker_for(resource, layout);
  detail::Remarks remarks = remarks_on(resource, layout, repacker);
  if (!repacker) {
    const bool has_elements =
        resource.array && resource.header_bytes == 0 && layout.item.scalar != Scalar::u8;
    return remarks.attach_to(rows.view(has_elements ? element_for(resource) : Element{}));
  }
  const Type* const triple = triple_in(resource.array ? *resource.array : *resource.type);
  if (triple == nullptr || resource.header_bytes > 0) {
    fail(
        "'{0}' was given records that do not lie as the kernel's do; upload them with "
        "kernel.resource('{0}') as the element\n{1}",
        resource.name, describe(resource.array ? *resource.array : *resource.type));
  }
  remarks.triple_scalar_bytes = bytes_of(triple->scalar);
  return remarks.attach_to(rows.view({}));
}

}  // namespace quire
