// Arrays that change: growth, copies and sparse updates.

#include "bench.hpp"
#include "raw_wgpu.hpp"

namespace quire::bench {

using Item = std::array<u32, 4>;

void growth() {
  const Device gpu({.page_bytes = scaled(30)});
  const Array<Item> array = gpu.array<Item>();
  const u64 step = scaled(26) / sizeof(Item);
  report("grow to 16 GiB", "quire", seconds_for([&] {
           for (u32 k = 0; k < 256; ++k) {
             array.resize((k + 1) * step);
             array.write(k * step, std::array<Item, 1>{{{k + 1}}});
           }
           gpu.wait();
         }));
  const auto page = static_cast<double>(gpu.limits().page_bytes);
  report("grow to 16 GiB", "pages copied", static_cast<double>(gpu.stats().bytes_copied) / page);
  report("grow to 16 GiB", "peak pages over",
         static_cast<double>(gpu.stats().peak_bytes_allocated - scaled(34)) / page);
  check("growth", array,
        [&](u64 i) { return Item{i % step == 0 ? static_cast<u32>(i / step) + 1 : 0}; });
}

void copies() {
  const Device gpu({.page_bytes = 4096});
  for (const u64 pages : {2'000, 20'000}) {
    const Array<u32> from = device_hashes(gpu, pages * 1024, 1);
    const Array<u32> to = gpu.array<u32>(from.size());
    const std::string work = fmt::format("copy {} pages", pages);
    report(work, "quire", median_seconds(5, [&] {
             to.copy_from(from);
             gpu.wait();
           }));
    check(work, to, [](u64 i) { return hash(i, 1); });
  }
}

void sparse_updates() {
  const Device gpu;
  const u64 n = scaled(26);
  Mirror<Item> mirror = gpu.mirror<Item>(n);
  u32 round = 0;
  // Each element changes with the given chance.
  const auto each_change = [&](double fraction, auto&& loop, auto&& change) {
    ++round;
    loop(n, [&](u64 i) {
      if (hash(i, round << 26) < fraction * 0x1p32)
        change(i, Item{round, static_cast<u32>(i), 1, 2});
    });
  };
  for (const double percent : {0.1, 1.0, 3.0, 5.0, 10.0, 30.0, 100.0}) {
    const std::string work = fmt::format("flush {}%", percent);
    report(work, "quire", median_of(5, [&] {
             each_change(
                 percent / 100, [](u64 count, auto&& each) { in_parallel(count, each); },
                 [&](u64 i, const Item& item) { mirror.set(i, item); });
             return seconds_for([&] {
               mirror.flush();
               gpu.wait();
             });
           }));
    check(work, mirror.array(), [&](u64 i) { return mirror.get(i); });
  }
  const Array<std::byte> bytes = mirror.array().view<std::byte>();
  report("full upload", "quire", median_seconds(9, [&] {
           bytes.write(0, mirror.peek(0, n));
           gpu.wait();
         }));

  raw::Gpu plain(gpu.adapter().name);
  WGPUBuffer buffer = plain.buffer(n * sizeof(Item));
  std::vector<Item> changes;
  each_change(
      0.001,
      [](u64 count, auto&& each) {
        for (u64 i = 0; i < count; ++i) each(i);
      },
      [&](u64, const Item& item) { changes.push_back(item); });
  report("flush 0.1%", "wgpu", median_seconds(3, [&] {
           for (const Item& item : changes)
             plain.write(buffer, item[1] * sizeof(Item), std::as_bytes(std::span(item)));
           plain.wait();
         }));
  std::vector<Item> result(n);
  plain.read(buffer, std::as_writable_bytes(std::span(result)));
  check("a write each", changes, [&](u64 k) { return result[changes[k][1]]; });
}

}  // namespace quire::bench
