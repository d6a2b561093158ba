#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <quire/array.hpp>
#include <quire/element.hpp>
#include <quire/texture.hpp>

namespace quire {

namespace detail {
class Repacking;
struct Remarks;
}  // namespace detail

/// What a job gives to one of a kernel's resources: an Array, a Texture, a Sampler, or the result
/// of `in`, `out`, `inout` or `uniform`. Either all of a job's bindings have names, or they are in
/// (group, binding) order.
class QUIRE_API Binding {
 public:
  enum class Kind : std::uint8_t { array, in, out, inout, uniform };

  // NOLINTBEGIN(google-explicit-constructor): each stands for itself in a list of bindings
  Binding(const AnyArray& array) : array_(array) {}
  Binding(const Texture& texture);
  Binding(const Sampler& sampler) : handle_(sampler.handle_) {}
  // NOLINTEND(google-explicit-constructor)
  Binding(Kind kind, HostArray host) : kind_(kind), host_(std::move(host)) {}
  /// An image, for a texture. Without a format it has the kernel's, or the one that its numbers
  /// suggest: "rgba8unorm" for four bytes a texel.
  Binding(Kind kind, HostArray host, const Extent& size, std::string_view format = {});
  Binding(std::string name, Binding value) : Binding(std::move(value)) { name_ = std::move(name); }

 private:
  friend struct detail::Access;
  friend class detail::Repacking;
  friend struct detail::Remarks;

  std::string name_;
  Kind kind_ = Kind::array;
  std::optional<AnyArray> array_;
  HostArray host_;
  std::shared_ptr<detail::Repacking> repacking_;
  std::shared_ptr<const detail::Remarks> remarks_;
  std::shared_ptr<const detail::Handle> handle_;
  std::shared_ptr<detail::TextureState> texture_;
};

namespace detail {

/// A temporary container is kept for as long as its binding, which may be in a Sequence.
template <class R>
HostArray lent_or_kept(R&& values) {
  using Container = std::remove_cvref_t<R>;
  if constexpr (std::ranges::borrowed_range<R> || !std::is_constructible_v<Container, R>) {
    return HostArray::of(values);
  } else {
    const auto kept = std::make_shared<Container>(std::forward<R>(values));
    return HostArray::of(*kept, kept);
  }
}

}  // namespace detail

/// Host memory that is uploaded, for a read-only resource.
template <HostRange R>
Binding in(const R& values) {
  return {Binding::Kind::in, HostArray::of(values)};
}
template <HostRange R>
  requires(!std::is_reference_v<R>)
Binding in(R&& values) {
  return {Binding::Kind::in, detail::lent_or_kept(std::forward<R>(values))};
}

/// Host memory for a read-write resource that starts as zeros and is read back.
template <WritableHostRange R>
Binding out(R&& values) {
  return {Binding::Kind::out, detail::lent_or_kept(std::forward<R>(values))};
}

/// Host memory for a read-write resource that is uploaded and read back.
template <WritableHostRange R>
Binding inout(R&& values) {
  return {Binding::Kind::inout, detail::lent_or_kept(std::forward<R>(values))};
}

/// The same three for an image of such a size, whose third length may count layers.
template <HostRange R>
Binding in(R&& texels, const Extent& size, std::string_view format = {}) {
  return {Binding::Kind::in, detail::lent_or_kept(std::forward<R>(texels)), size, format};
}
template <WritableHostRange R>
Binding out(R&& texels, const Extent& size) {
  return {Binding::Kind::out, detail::lent_or_kept(std::forward<R>(texels)), size};
}
template <WritableHostRange R>
Binding inout(R&& texels, const Extent& size) {
  return {Binding::Kind::inout, detail::lent_or_kept(std::forward<R>(texels)), size};
}

/// A value that is copied now. It needs no padding at its end.
template <Plain T>
Binding uniform(const T& value) {
  return {Binding::Kind::uniform, HostArray::copy_of(value)};
}

}  // namespace quire
