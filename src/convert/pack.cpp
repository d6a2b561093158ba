#include <algorithm>
#include <set>

#include "convert/scalars.hpp"
#include "support/numbers.hpp"

namespace quire {

namespace {

using Values = std::map<std::string, std::vector<Number>>;

u64 scalar_count(const Type& type) {
  if (type.element) return type.count * scalar_count(*type.element);
  u64 count = type.members.empty() ? 1 : 0;
  for (const Type::Member& member : type.members) count += scalar_count(*member.type);
  return count;
}

/// Visits a struct's members, or the elements of anything else that has parts.
void each_part(const Type& type, auto&& visit) {
  for (const Type::Member& member : type.members) visit(member.name, *member.type, member.offset);
  for (u32 i = 0; i < type.count; ++i) visit(std::to_string(i), *type.element, i * type.stride);
}

class Packer {
 public:
  Packer(const Resource& resource, const Values& values, std::vector<std::string>* left_out)
      : values_(values), left_out_(left_out), bytes_(narrow<std::size_t>(resource.type->bytes)) {
    visit(resource.name, *resource.type, 0, nullptr);
    for (const auto& [path, numbers] : values) {
      if (!used_.contains(path))
        fail("there is no member '{}' to set in {}", path, describe(*resource.type));
    }
    if (!missing_.empty()) fail("no value was given for {}", quoted_list(missing_));
  }

  std::vector<std::byte> take() { return std::move(bytes_); }

 private:
  /// `whole` is the type that it is a part of, if any.
  void visit(const std::string& path, const Type& type, u64 offset, const Type* whole) {
    if (const auto given = values_.find(path); given != values_.end()) {
      if (given->second.size() != scalar_count(type)) {
        fail("'{}' is {}, which takes {} numbers, not {}", path, type.name, scalar_count(type),
             given->second.size());
      }
      used_.insert(path);
      std::span<const Number> numbers = given->second;
      return fill(path, type, offset, numbers);
    }
    const auto inside = values_.lower_bound(path + ".");
    if (type.members.empty() &&
        (inside == values_.end() || !inside->first.starts_with(path + "."))) {
      const std::string_view name = std::string_view(path).substr(path.rfind('.') + 1);
      if (!is_padding(name)) missing_.push_back(path);
      if (left_out_ != nullptr && whole != nullptr) left_out_->push_back(whole->name + "." += name);
      return;
    }
    each_part(type, [&](const std::string& name, const Type& part, u64 at) {
      visit(path + "." + name, part, offset + at, &type);
    });
  }

  void fill(const std::string& path, const Type& type, u64 offset,
            std::span<const Number>& numbers) {
    each_part(type, [&](const std::string&, const Type& part, u64 at) {
      fill(path, part, offset + at, numbers);
    });
    if (type.kind != Type::Kind::scalar) return;
    convert::store(numbers.front(), &bytes_[static_cast<std::size_t>(offset)], type.scalar, false,
                   path);
    numbers = numbers.subspan(1);
  }

  const Values& values_;
  std::vector<std::string>* left_out_;
  std::vector<std::byte> bytes_;
  std::set<std::string> used_;
  std::vector<std::string> missing_;
};

}  // namespace

std::vector<std::byte> pack(const Resource& resource, const Values& values,
                            std::vector<std::string>* left_out) {
  if (resource.array || resource.kind == Resource::Kind::opaque) {
    fail("'{}' is {}, which cannot be set member by member", resource.name, resource.type->name);
  }
  return Packer(resource, values, left_out).take();
}

}  // namespace quire
