// The rules by which a language's own arrays and values become bindings.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <quire/binding.hpp>

#include "convert/convert.hpp"
#include "support/remarks.hpp"
#include "support/repacking.hpp"

namespace quire {

/// The terms on which host memory is offered to a resource.
struct Offer {
  /// It is to start as zeros.
  bool as_output = false;
  bool read_only = false;
  /// To a sequence, which outlives the call.
  bool kept = false;
  /// No call writes to it, this one included, so a copy may be taken now.
  bool at_rest = false;
  /// The kernel has no way to write to the resource, even if it is declared so.
  bool is_never_written = false;
  /// Its uint8 cannot have been meant as numbers.
  bool is_bytes = false;
};

/// `uniform` is for a copy that is taken now. Throws if the offer will not do.
Binding::Kind kind_for(const Resource& resource, Offer offer);

/// An array in this process's memory, which `owner` keeps there.
struct NdArray {
  NdLayout layout;
  std::byte* first = nullptr;
  std::shared_ptr<const void> owner{};

  /// From its lowest byte to its highest.
  [[nodiscard]] HostArray extent() const;
};

Strided strided(const NdArray& array);

/// Nothing if the array's bytes serve as they are. Throws rather than convert a scalar's type.
std::optional<Converter> repacker_for(const Resource& resource, const NdLayout& layout);

detail::Remarks remarks_on(const Resource& resource, const NdLayout& layout,
                           const std::optional<Converter>& repacker);

/// As a `Repacking` tells of it.
Strided original_of(const NdArray& array, const std::optional<Converter>& repacker);

/// An array for a uniform may be read now, so earlier calls must have finished writing it.
Binding bind_array(const Resource& resource, const NdArray& array, Offer offer);

/// For a job to convert as it goes. Every value must fit, and keep its type if the job writes it.
Binding bind_converted(Binding::Kind kind, const NdArray& array, const Converter& converter);

/// What a program gives for a resource of fixed size: numbers, a list, or members by name.
struct Value {
  std::vector<Number> numbers{};
  std::vector<Value> parts{};
  /// One for each part, unless it is a list.
  std::optional<std::vector<std::string>> names{};
};

/// "p.lights" and "0" give "p.lights.0". Throws past any type's depth, as for a list in itself.
std::string path_to(const std::string& whole, const std::string& part);

/// Throws if numbers will not do, for a value whose class the language calls `sort`.
/// `host_array` is its name for the arrays that it has.
void check_takes_value(const Resource& resource, std::string_view sort,
                       std::string_view host_array);

/// In the resource's WGSL layout.
std::vector<std::byte> pack(const Resource& resource, const Value& value);

Binding bind_value(const Resource& resource, const Value& value);

}  // namespace quire
