// Between JavaScript's values and the library's. A result, returned or called back, is { value },
// { error } or { thrown }.
#pragma once

#include <emscripten/bind.h>
#include <quire/quire.hpp>

namespace quire::js_values {

using emscripten::val;
using u64 = std::uint64_t;

template <class T = u64>
T number(const val& value, T otherwise = 0) {
  if (value.isUndefined()) return otherwise;
  const double given = value.isNumber() ? value.as<double>() : -1;
  if (!(given >= 0 &&
        given <= std::min(static_cast<double>(std::numeric_limits<T>::max()), 0x1p53)) ||
      given != static_cast<double>(static_cast<T>(given))) {
    throw Error("expected a whole number from 0 up, not " +
                val::global("String")(value).as<std::string>());
  }
  return static_cast<T>(given);
}

inline std::vector<val> items(const val& array) { return emscripten::vecFromJSArray<val>(array); }

inline val js(const val& value) { return value; }
inline val js(u64 value) { return val(static_cast<double>(value)); }
inline val js(std::string_view text) { return val(std::string(text)); }
inline val js(const Type& type);
inline val js(const Type::Member& member);
inline val js(const Resource& resource);
inline val js(const Override& constant);
inline val js(const EntryPoint& entry);
template <class T>
val js(const std::optional<T>& value) {
  return value ? val(*value) : val::undefined();
}
template <class T>
val js(const std::shared_ptr<T>& pointer) {
  return pointer ? js(*pointer) : val::undefined();
}
template <class T>
val js(const std::vector<T>& values) {
  const val array = val::array();
  for (const T& value : values) array.call<void>("push", js(value));
  return array;
}

inline val record() { return val::object(); }
val record(const char* key, const auto& value, const auto&... rest) {
  val object = record(rest...);
  object.set(key, js(value));
  return object;
}

inline val js(const Type& type) {
  return record("kind", name_of(type.kind), "name", type.name, "scalar", name_of(type.scalar),
                "bytes", type.bytes, "alignment", type.alignment, "element", type.element, "count",
                type.count, "stride", type.stride, "members", type.members);
}
inline val js(const Type::Member& member) {
  return record("name", member.name, "offset", member.offset, "type", member.type);
}
inline val js(const Resource& resource) {
  return record("name", resource.name, "group", resource.group, "binding", resource.binding, "kind",
                name_of(resource.kind), "type", resource.type, "array", resource.array,
                "headerBytes", resource.header_bytes);
}
inline val js(const Override& constant) {
  return record("name", constant.name, "id", constant.id, "scalar", name_of(constant.scalar),
                "value", constant.value);
}
inline val js(const EntryPoint& entry) {
  return record("name", entry.name, "workgroupSize",
                val::array(entry.workgroup_size.begin(), entry.workgroup_size.end()),
                "workgroupBytes", entry.workgroup_bytes, "resources", entry.resources, "overrides",
                entry.overrides);
}

inline val js(const Reflection& all) {
  return record("entryPoints", all.entry_points, "resources", all.resources, "overrides",
                all.overrides);
}

/// Takes what a user's callback threw to whoever waits for the call.
struct Thrown : std::exception {
  explicit Thrown(val failure) : result(std::move(failure)) {}

  val result;
};

/// From a function that gives back what it would have thrown, or from undefined.
template <class Told>
std::function<void(Told)> listener(const val& function) {
  if (function.isUndefined()) return {};
  return [function](Told told) {
    if (const val result = function(told); !result.isUndefined()) throw Thrown(result);
  };
}

inline val failure(const Error& error) {
  return record("error",
                record("message", std::string_view(error.what()), "line", error.position().line,
                       "column", error.position().column, "kind", name_of(error.kind())));
}

/// For the exception that is being handled.
inline val failure() {
  try {
    throw;
  } catch (const Error& error) {
    return failure(error);
  } catch (const Thrown& thrown) {
    return thrown.result;
  } catch (const std::bad_alloc&) {
    return failure({Error::Kind::memory, "the wasm heap is out of memory"});
  } catch (const std::exception& error) {
    return failure({Error::Kind::internal, error.what()});
  }
}

val attempt(const auto& action) {
  try {
    return record("value", action());
  } catch (...) {
    return failure();
  }
}

template <class T>
void report(const Future<T>& future, const val& done) {
  future.on_ready([future, done] {
    done(attempt([&] {
      if constexpr (std::is_void_v<T>) {
        return future.get(), val::undefined();
      } else {
        return val(future.get());
      }
    }));
  });
}

/// Starts a call at once, and gives `done` what `attempt` makes of its result.
void later(const val& done, const auto& start) {
  try {
    report(start(), done);
  } catch (...) {
    done(failure());
  }
}

/// The enumerator with that name, from `last` down, or else the first.
template <class Enum>
Enum named(const val& name, Enum last) {
  const auto text = name.as<std::string>();
  while (last != Enum{} && name_of(last) != text)
    last = static_cast<Enum>(static_cast<int>(last) - 1);
  return last;
}

inline Element element_from(const val& element) {
  return {number<std::uint32_t>(element["bytes"]), named(element["scalar"], Scalar::f64)};
}

inline std::shared_ptr<const Type> type_from(const val& given) {
  if (given.isUndefined()) return nullptr;
  const auto type = std::make_shared<Type>(
      named(given["kind"], Type::Kind::opaque), given["name"].as<std::string>(),
      named(given["scalar"], Scalar::f64), number(given["bytes"]), number(given["alignment"]),
      type_from(given["element"]), number<std::uint32_t>(given["count"]), number(given["stride"]));
  for (const val& member : items(given["members"])) {
    type->members.push_back(
        {member["name"].as<std::string>(), number(member["offset"]), type_from(member["type"])});
  }
  return type;
}

inline Extent extent_from(const val& size) {
  std::vector<std::int64_t> lengths;
  for (const val& length : items(size)) lengths.push_back(number<std::int64_t>(length));
  return Extent(lengths);
}

/// JavaScript's own memory, or for what C++ must look at, a copy.
inline HostArray host_from(const val& memory) {
  if (memory["copy"].isUndefined()) {
    return {number(memory["address"]),
            number(memory["bytes"]),
            element_from(memory["element"]),
            {},
            number<std::uint32_t>(memory["space"])};
  }
  const auto bytes = std::make_shared<std::vector<std::uint8_t>>(
      emscripten::convertJSArrayToNumberVector<std::uint8_t>(memory["copy"]));
  HostArray host = HostArray::of(*bytes, bytes);
  host.element = element_from(memory["element"]);
  return host;
}

}  // namespace quire::js_values
