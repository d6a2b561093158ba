// What a WGSL file declares. None of this needs a device.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <quire/element.hpp>

namespace quire {

namespace detail {
struct HandleType;
}

/// A WGSL type and its memory layout. An atomic appears as the scalar that it holds.
struct Type {
  enum class Kind : std::uint8_t { scalar, vector, matrix, array, structure, opaque };

  struct Member {
    std::string name;
    std::uint64_t offset = 0;
    std::shared_ptr<const Type> type;
  };

  Kind kind = Kind::opaque;
  std::string name;
  /// What all of it is made of; `none` for a mixture.
  Scalar scalar = Scalar::none;
  /// A runtime-sized array counts as one element.
  std::uint64_t bytes = 0;
  std::uint64_t alignment = 0;

  /// A vector's component, a matrix's column or an array's element.
  std::shared_ptr<const Type> element;
  /// 0 for a runtime-sized array.
  std::uint32_t count = 0;
  std::uint64_t stride = 0;

  std::vector<Member> members;
};

/// A table of the type's members, with their offsets and sizes.
QUIRE_API std::string describe(const Type& type);

/// A variable with @group and @binding.
struct Resource {
  /// `opaque` is a texture or a sampler.
  enum class Kind : std::uint8_t { uniform, read, read_write, opaque };

  std::string name;
  std::uint32_t group = 0;
  std::uint32_t binding = 0;
  Kind kind = Kind::opaque;
  std::shared_ptr<const Type> type;
  /// The runtime-sized array that `type` is or ends in, if any, and the bytes before it.
  std::shared_ptr<const Type> array;
  std::uint64_t header_bytes = 0;
  /// Set for a texture or a sampler, whose `type` has its name.
  std::shared_ptr<const detail::HandleType> handle{};
};

/// As the enumerator is spelled.
QUIRE_API std::string_view name_of(Type::Kind kind);
QUIRE_API std::string_view name_of(Resource::Kind kind);

struct Override {
  std::string name;
  std::optional<std::uint32_t> id;
  Scalar scalar = Scalar::none;
  std::optional<double> value;
};

/// A compute entry point.
struct EntryPoint {
  std::string name;
  /// An axis is 0 where it depends on an override that has no value.
  std::array<std::uint32_t, 3> workgroup_size{};
  std::uint64_t workgroup_bytes = 0;
  /// The names of the resources that it uses, in (group, binding) order, and of its overrides.
  std::vector<std::string> resources;
  std::vector<std::string> overrides;
};

struct Reflection {
  std::vector<EntryPoint> entry_points;
  /// In (group, binding) order.
  std::vector<Resource> resources;
  std::vector<Override> overrides;
};

/// `file` is the name that diagnostics give.
QUIRE_API Reflection reflect(std::string_view source, std::string_view file = "kernel.wgsl");

}  // namespace quire
