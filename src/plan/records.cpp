#include "plan/records.hpp"

#include <algorithm>

#include "support/records.hpp"

namespace quire::plan {

namespace {

std::string difference_at(const std::string& path, const Type& type, Element given);

std::string path_of(const std::string& whole, std::string_view member) {
  return fmt::format("{}{}{}", whole, whole.empty() ? "" : ".", member);
}

/// Any struct may stand for a vector, a matrix or an array of numbers, if it has no others.
std::string difference_in_numbers(const std::string& path, Scalar wanted, Element given) {
  if (given.scalar != Scalar::none && given.scalar != wanted) {
    return fmt::format("a struct with {} for '{}', which is {}", name_of(given.scalar), path,
                       name_of(wanted));
  }
  if (given.record == nullptr) return "";
  for (const detail::Member& member : given.record->members) {
    if (is_padding(member.name)) continue;
    std::string why = difference_in_numbers(path_of(path, member.name), wanted, member.element);
    if (!why.empty()) return why;
  }
  return "";
}

std::string difference_in_members(const std::string& path, const Type& type,
                                  const detail::Record& record) {
  for (const Type::Member& member : type.members) {
    const std::string inner = path_of(path, member.name);
    const auto found = std::ranges::find(record.members, member.name, &detail::Member::name);
    if (found == record.members.end() && is_padding(member.name)) continue;
    if (found == record.members.end()) return fmt::format("a struct without '{}'", inner);
    if (found->offset != member.offset) {
      return fmt::format("a struct with '{}' at byte {} and not {}", inner, found->offset,
                         member.offset);
    }
    if (std::string why = difference_at(inner, *member.type, found->element); !why.empty())
      return why;
  }
  return "";
}

/// `record` may be that of the elements of an array.
std::string difference_in_records(const std::string& path, const Type& type,
                                  const detail::Record& record) {
  if (!type.members.empty()) return difference_in_members(path, type, record);
  if (type.kind != Type::Kind::array)
    return difference_in_numbers(path, type.scalar, {.record = &record});
  if (!type.element->members.empty() && record.bytes != type.stride) {
    return fmt::format("structs of {} bytes{} for a stride of {}", record.bytes,
                       path.empty() ? "" : " in '" + path + "'", type.stride);
  }
  return difference_in_records(path, *type.element, record);
}

std::string difference_at(const std::string& path, const Type& type, Element given) {
  if (given.bytes < unpadded_bytes(type) || given.bytes > round_up(type.bytes, type.alignment))
    return fmt::format("a struct with {} bytes for '{}', which is {}", given.bytes, path,
                       type.name);
  if (given.scalar != Scalar::none && given.scalar != type.scalar) {
    return fmt::format("a struct with {} for '{}', which is {}", name_of(given.scalar), path,
                       type.name);
  }
  return given.record != nullptr ? difference_in_records(path, type, *given.record) : "";
}

}  // namespace

u64 unpadded_bytes(const Type& type) {
  if (type.element) return type.bytes - type.stride + unpadded_bytes(*type.element);
  if (type.members.empty()) return type.bytes;
  return type.members.back().offset + unpadded_bytes(*type.members.back().type);
}

Scalar scalar_throughout(Element element) {
  if (element.record == nullptr) return element.scalar;
  const Scalar first = scalar_throughout(element.record->members[0].element);
  const auto is_alike = [&](const detail::Member& member) {
    return scalar_throughout(member.element) == first;
  };
  return std::ranges::all_of(element.record->members, is_alike) ? first : Scalar::none;
}

std::string difference_between(const Type& type, Element element) {
  return element.record != nullptr ? difference_in_records("", type, *element.record) : "";
}

}  // namespace quire::plan
