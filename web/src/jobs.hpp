// A job's bindings and options, as `Job` in job.ts gives them.
#pragma once

#include <charconv>

#include "convert/bind.hpp"
#include "sharing.hpp"

namespace quire::js_values {

inline Number number_from(const val& number) {
  if (number.typeOf().as<std::string>() != "bigint")
    return val::global("Number")(number).as<double>();
  const auto digits = val::global("String")(number).as<std::string>();
  const auto parse = [&](auto& whole) {
    return std::from_chars(&digits.front(), &digits.back() + 1, whole).ec == std::errc{};
  };
  if (std::int64_t small = 0; parse(small)) return small;
  if (u64 large = 0; parse(large)) return large;
  return val::global("Number")(number).as<double>();
}

inline Value value_from(const std::string& path, const val& given) {
  const auto type = given.typeOf().as<std::string>();
  if (type == "number" || type == "boolean" || type == "bigint") return {{number_from(given)}};
  if (type != "object" || given.isNull())
    throw Error("'" + path +
                "' must be a typed array, a device array, numbers or an object of them");
  Value value;
  if (!given.isArray() && !val::global("ArrayBuffer").call<bool>("isView", given))
    value.names.emplace();
  for (const val& entry : items(val::global("Object").call<val>("entries", given))) {
    const auto name = entry[0].as<std::string>();
    if (value.names) value.names->push_back(name);
    value.parts.push_back(value_from(path_to(path, name), entry[1]));
  }
  return value;
}

inline Binding binding_from(const Kernel& kernel, const Resource& resource, const val& given,
                            bool kept) {
  const val value = given["value"];
  const auto sort = given["sort"].as<std::string>();
  if (given["out"].isTrue() && sort != "memory")
    throw Error("out is for typed arrays and images; bind '" + resource.name + "' as it is");
  if (sort == "DeviceArray") return value.as<AnyArray>();
  if (sort == "Texture") return value.as<Texture>();
  if (sort == "Sampler") return value.as<Sampler>();
  if (sort == "GPUBuffer") return wrap_buffer(kernel.device(), value, {1, Scalar::none});
  if (sort == "GPUTexture") return wrap_texture(kernel.device(), value, given["isCopy"].isTrue());
  if (sort != "memory") {
    check_takes_value(resource, sort, "a typed array");
    return bind_value(resource, value_from(resource.name, value));
  }
  // A typed array is in the WGSL layout even for a uniform, so it is never taken as numbers.
  const Binding::Kind kind = kind_for(resource, {.as_output = given["out"].isTrue(), .kept = kept});
  HostArray host = host_from(value);
  if (const val size = given["size"]; !size.isUndefined())
    return {kind, host, extent_from(size), given["format"].as<std::string>()};
  // A typed array is flat, so only its scalar can be checked.
  if (resource.array && host.element != Element{})
    host.element.bytes = static_cast<std::uint32_t>(resource.array->stride);
  return {kind, host};
}

inline std::vector<Binding> bindings_from(const Kernel& kernel, const val& all, bool kept = false) {
  std::vector<Binding> bindings;
  for (const val& given : items(all)) {
    const Resource& resource = kernel.resource(given["name"].as<std::string>());
    bindings.emplace_back(resource.name, binding_from(kernel, resource, given, kept));
  }
  return bindings;
}

inline Grid grid_from(const val& grid) {
  if (grid.isUndefined()) return {};
  if (!grid.isArray()) return grid.as<AnyArray>();
  return {number(grid[0]), number<u64>(grid[1], 1), number<u64>(grid[2], 1)};
}

inline RunOptions options_from(const val& options) {
  return {grid_from(options["over"]),
          grid_from(options["groups"]),
          number<std::uint32_t>(options["passes"], 1),
          {options["from"].as<std::string>(), options["to"].as<std::string>()},
          options["checked"].isTrue(),
          listener<double>(options["progress"]),
          options["sanitize"].isTrue()};
}

}  // namespace quire::js_values
