#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <quire/array.hpp>
#include <quire/element.hpp>

namespace quire {

/// What a job gives to one of a kernel's resources: an Array, or the result of `in`, `out`,
/// `inout` or `uniform`. Either all of a job's bindings have names, or they are in (group, binding)
/// order.
class Binding {
 public:
  enum class Kind : std::uint8_t { array, in, out, inout, uniform };

  // NOLINTNEXTLINE(google-explicit-constructor): an array stands for itself in a list of bindings
  Binding(const AnyArray& array) : array_(array) {}
  Binding(Kind kind, HostArray host) : kind_(kind), host_(std::move(host)) {}
  Binding(std::string name, Binding value) : Binding(std::move(value)) { name_ = std::move(name); }

 private:
  friend struct detail::Access;

  std::string name_;
  Kind kind_ = Kind::array;
  std::optional<AnyArray> array_;
  HostArray host_;
};

/// Host memory that is uploaded, for a read-only resource.
template <HostRange R>
Binding in(const R& values) {
  return {Binding::Kind::in, HostArray::of(values)};
}

/// Host memory for a read-write resource that starts as zeros and is read back.
template <WritableHostRange R>
Binding out(R&& values) {
  return {Binding::Kind::out, HostArray::of(values)};
}

/// Host memory for a read-write resource that is uploaded and read back.
template <WritableHostRange R>
Binding inout(R&& values) {
  return {Binding::Kind::inout, HostArray::of(values)};
}

/// A value that is copied now. It needs no padding at its end.
template <Plain T>
Binding uniform(const T& value) {
  return {Binding::Kind::uniform, HostArray::copy_of(value)};
}

}  // namespace quire
