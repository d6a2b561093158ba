#pragma once

#include <map>
#include <numeric>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <quire/quire.hpp>

#include "support/numbers.hpp"

namespace quire::test {

using testing::AllOf;
using testing::HasSubstr;
using Words = std::vector<u32>;

/// The message of the Error that `action` throws.
std::string error_of(auto&& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}
#define EXPECT_REFUSED(statement, text) EXPECT_THAT(error_of([&] { statement; }), HasSubstr(text))

/// From the environment, by which a property test can be told to try more.
inline u32 setting(const char* name, u32 otherwise) {
  const char* const text = std::getenv(name);
  return text != nullptr ? narrow<u32>(std::stoul(text)) : otherwise;
}

template <class T = u32>
std::vector<T> counting(std::size_t count, T first = {}) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline Words tabulate(std::size_t count, const std::function<u32(u32)>& value) {
  Words values = counting(count);
  for (u32& each : values) each = value(each);
  return values;
}

/// A kernel in which `a` is read-only, `b` is read-write and `i` is global_invocation_id.x.
inline std::string a_to_b(std::string_view body, std::string_view element = "u32", u32 width = 64) {
  return fmt::format(R"(@group(0) @binding(0) var<storage, read> a: array<{1}>;
@group(0) @binding(1) var<storage, read_write> b: array<{1}>;
@compute @workgroup_size({2}) fn main(@builtin(global_invocation_id) id: vec3u) {{ let i = id.x;
{0}
}})",
                     body, element, width);
}

/// They are closed before `exit`, which takes the validation layer down ahead of a static device.
struct SharedDevices : testing::Environment {
  void TearDown() override { by_page_bytes.clear(); }

  static inline std::map<u64, Device> by_page_bytes;
};
inline testing::Environment* const closer = testing::AddGlobalTestEnvironment(new SharedDevices);

inline const Device& shared_device(u64 page_bytes = 0) {
  return SharedDevices::by_page_bytes
      .try_emplace(page_bytes, DeviceOptions{.page_bytes = page_bytes})
      .first->second;
}

/// Pages of 256 words.
inline const Device& paged_device() { return shared_device(1024); }

}  // namespace quire::test
