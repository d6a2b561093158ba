// What the public enumerations are called, in every language, and the sizes of scalars.

#include <array>

#include <quire/device.hpp>

namespace quire {

std::string_view name_of(Scalar scalar) {
  constexpr std::array<std::string_view, 13> names{
      "none", "bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64"};
  return names[static_cast<std::size_t>(scalar)];
}

std::uint32_t bytes_of(Scalar scalar) {
  constexpr std::array<std::uint32_t, 13> sizes{0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
  return sizes[static_cast<std::size_t>(scalar)];
}

std::string_view name_of(Type::Kind kind) {
  constexpr std::array names{"scalar", "vector", "matrix", "array", "structure", "opaque"};
  return names[static_cast<std::size_t>(kind)];
}

std::string_view name_of(Resource::Kind kind) {
  constexpr std::array names{"uniform", "read", "read_write", "opaque"};
  return names[static_cast<std::size_t>(kind)];
}

std::string_view name_of(Error::Kind kind) {
  constexpr std::array names{"source", "job", "memory", "lost", "internal"};
  return names[static_cast<std::size_t>(kind)];
}

std::string_view name_of(Adapter::Kind kind) {
  constexpr std::array names{"discrete", "integrated", "other", "cpu"};
  return names[static_cast<std::size_t>(kind)];
}

}  // namespace quire
