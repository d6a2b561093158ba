// The commands that run nothing: `check`, `inspect` and `devices`.

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "arguments.hpp"
#include "files.hpp"
#include "support/fail.hpp"

namespace quire::cli {

namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json json_of(const std::shared_ptr<const Type>& type) {
  if (!type) return {};
  Json members = Json::array();
  for (const Type::Member& member : type->members) {
    members.push_back(
        {{"name", member.name}, {"offset", member.offset}, {"type", json_of(member.type)}});
  }
  return {{"kind", name_of(type->kind)},
          {"name", type->name},
          {"scalar", name_of(type->scalar)},
          {"bytes", type->bytes},
          {"alignment", type->alignment},
          {"element", json_of(type->element)},
          {"count", type->count},
          {"stride", type->stride},
          {"members", std::move(members)}};
}

Json json_of(const Reflection& reflection) {
  Json json{
      {"entry_points", Json::array()}, {"resources", Json::array()}, {"overrides", Json::array()}};
  for (const EntryPoint& entry : reflection.entry_points) {
    json["entry_points"].push_back({{"name", entry.name},
                                    {"workgroup_size", entry.workgroup_size},
                                    {"workgroup_bytes", entry.workgroup_bytes},
                                    {"resources", entry.resources},
                                    {"overrides", entry.overrides}});
  }
  for (const Resource& resource : reflection.resources) {
    json["resources"].push_back({{"name", resource.name},
                                 {"group", resource.group},
                                 {"binding", resource.binding},
                                 {"kind", name_of(resource.kind)},
                                 {"type", json_of(resource.type)},
                                 {"array", json_of(resource.array)},
                                 {"header_bytes", resource.header_bytes}});
  }
  for (const Override& constant : reflection.overrides) {
    json["overrides"].push_back({{"name", constant.name},
                                 {"id", or_null(constant.id)},
                                 {"scalar", name_of(constant.scalar)},
                                 {"value", or_null(constant.value)}});
  }
  return json;
}

}  // namespace

bool check(const Arguments& arguments) {
  const std::string source = read_kernel(arguments.kernel);
  const Reflection reflection = reflect(source, arguments.kernel);
  const Settings settings(arguments, reflection);
  const Device device(device_options(arguments));
  std::vector<std::string> entries{arguments.entry};
  if (arguments.entry.empty() && !reflection.entry_points.empty()) {
    entries.clear();
    for (const EntryPoint& entry : reflection.entry_points) entries.push_back(entry.name);
  }
  bool passed = true;
  for (const std::string& entry : entries) {
    try {
      const Kernel kernel =
          device.compile(source, {entry, settings.overrides, arguments.kernel, arguments.strict});
      for (const auto& [name, values] : settings.by_resource) pack(kernel.resource(name), values);
      kernel.check(arguments.pages);
      fmt::print("{}: ok\n", entry);
    } catch (const Error& error) {
      fmt::print(stderr, "quire: {}\n", error.what());
      passed = false;
    }
  }
  return passed;
}

void inspect(const Arguments& arguments) {
  const Reflection reflection = reflect(read_kernel(arguments.kernel), arguments.kernel);
  if (arguments.json) return fmt::print("{}\n", json_of(reflection).dump(2));
  if (reflection.entry_points.empty()) fmt::print("no compute entry point\n");
  for (const EntryPoint& entry : reflection.entry_points) {
    fmt::print("entry point {}: workgroups of {}, {} bytes of workgroup memory, uses [{}]\n",
               entry.name, fmt::join(entry.workgroup_size, " x "), entry.workgroup_bytes,
               fmt::join(entry.resources, ", "));
  }
  for (const Override& constant : reflection.overrides) {
    fmt::print("override {}{}: {}, {}\n", constant.name,
               constant.id ? fmt::format(" (id {})", *constant.id) : "", name_of(constant.scalar),
               constant.value ? fmt::format("default {}", *constant.value) : "no default");
  }
  for (const Resource& resource : reflection.resources) {
    fmt::print(
        "binding {} ({}, {}) {}: {}\n", resource.name, resource.group, resource.binding,
        name_of(resource.kind),
        resource.kind == Resource::Kind::opaque ? resource.type->name : describe(*resource.type));
  }
}

void list_devices(const Arguments& arguments) {
  Json all = Json::array();
  for (const Adapter& adapter : adapters()) {
    if (!arguments.json) {
      fmt::print("{}: {} ({}; {}) by {}, with {}\n", all.size(), adapter.name,
                 name_of(adapter.kind), adapter.driver, adapter.backend,
                 fmt::join(adapter.features, ", "));
    }
    all.push_back({{"index", all.size()},
                   {"name", adapter.name},
                   {"kind", name_of(adapter.kind)},
                   {"driver", adapter.driver},
                   {"backend", adapter.backend},
                   {"features", adapter.features}});
  }
  if (arguments.json) return fmt::print("{}\n", all.dump(2));
  // Its error says what to install.
  if (all.empty()) std::ignore = Device();
}

}  // namespace quire::cli
