// Sizes at which byte offsets pass 2^31, 2^32 and the largest binding, with every element checked.

#include <algorithm>

#include "soak.hpp"

namespace quire::soak {

namespace {

constexpr u32 mixed(u64 index) { return static_cast<u32>(index) * 0x9e3779b1U + 1; }

template <class T>
void expect_each(std::string_view what, const Array<T>& array, auto&& wanted) {
  std::vector<T> part;
  for (u64 first = 0; first < array.size(); first += part.size()) {
    part.resize(std::min<u64>(array.size() - first, 256 * mebibyte / sizeof(T)));
    array.read(first, part);
    bool right = true;
    for (u64 i = 0; i < part.size(); ++i) right &= part[i] == wanted(first + i);
    expect(right, fmt::format("{}, from element {}", what, first));
  }
  fmt::print("{}: {} elements in {} pages\n", what, array.size(), array.page_count());
}

Kernel kernel_for(const Device& device, std::string_view element, std::string_view body) {
  return device.compile(fmt::format(R"(
    struct Record {{ first: u32, middle: array<u32, 46>, last: u32 }}
    @group(0) @binding(0) var<storage, read> a: array<{0}>;
    @group(0) @binding(1) var<storage, read_write> b: array<{0}>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
      let i = id.x;
      {1}
    }})",
                                    element, body));
}

Array<u32> mixed_words(const Device& device, u64 count) {
  const Array<u32> array = device.array<u32>(count);
  kernel_for(device, "u32", "b[i] = i * 0x9e3779b1u + 1;").run({array});
  return array;
}

void words(const Device& device, u64 count) {
  const Array<u32> a = mixed_words(device, count);
  expect_each("windowed write", a, mixed);
  const Array<u32> b = device.array<u32>(count);
  kernel_for(device, "u32", "b[i] = a[arrayLength(&a) - 1 - i] + a[arrayLength(&a)];").run({a, b});
  b.scatter(std::array{count - 1}, std::array{7U});
  u32 total = 0;
  expect_each("paged reverse and a scatter", b, [&](u64 i) {
    const u32 wanted = i == count - 1 ? 7 : mixed(count - 1 - i);
    total += wanted;
    return wanted;
  });
  expect(sum(b) == total, "the sum");
  if (count == u32_max) expect_refusal("over the limit", [&] { b.append(std::array{1U}); });
}

void records(const Device& device, u64 count) {
  using Record = std::array<u32, 48>;
  const auto record = [](u64 index) {
    Record value;
    std::ranges::generate(value, [word = 48 * index]() mutable { return mixed(word++); });
    return value;
  };
  std::vector<Record> values(count);
  for (u64 i = 0; i < count; ++i) values[i] = record(i);
  const Array<Record> a = device.upload(values);
  const Array<Record> b = device.array<Record>(count);
  kernel_for(device, "Record", "b[i] = a[arrayLength(&a) - 1 - i]; b[i].last = i;").run({a, b});
  expect_each("reversed records of 192 bytes", b, [&](u64 i) {
    Record value = record(count - 1 - i);
    value.back() = static_cast<u32>(i);
    return value;
  });
}

}  // namespace

void largest_arrays() {
  const Device device;
  records(device, 11'234'315);
  words(device, (u64{1} << 30) + 1);
  words(device, u32_max);
}

void exhaust_memory() {
  const Device device;
  const Array<u32> bystander = mixed_words(device, 1'000'000);
  const Kernel copy = kernel_for(device, "u32", "b[i] = a[arrayLength(&a) - 1 - i];");
  for (int round = 0; round < 2; ++round) {
    std::vector<Array<u32>> hoard;
    for (const u64 count : {u64{1} << 30, u64{1} << 24}) {
      const std::string error = expect_refusal("out of device memory", [&] {
        for (;;) hoard.push_back(device.array<u32>(count));
      });
      fmt::print("{} arrays, and then: {}\n", hoard.size(), error);
    }
    expect_refusal("out of device memory", [&] { bystander.resize(u64{1} << 30); });
    expect_refusal("needs more device memory", [&] { copy.run({hoard[0], hoard[0]}); });
    expect_each("an array from before, on the full device", bystander, mixed);
    hoard.clear();
    expect_each("a new array afterwards", mixed_words(device, u64{1} << 29), mixed);
  }
}

}  // namespace quire::soak
