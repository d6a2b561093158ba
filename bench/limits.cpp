// That reading a kernel or a .npy header costs linear time below the limits, and that refusals past
// them are quick.

#include "../cli/npy.hpp"
#include "../tests/limit_kernels.hpp"
#include "bench.hpp"

namespace quire::bench {

namespace {

/// A file with no items, whose records have `fields` fields.
std::string npy_file(u32 fields) {
  NdLayout layout{.shape = {0}};
  for (u32 i = 0; i < fields; ++i)
    layout.item.fields.push_back({.name = fmt::format("f{}", i), .type = {Scalar::u32, false, 4}});
  return cli::npy_header(layout);
}

void measure_limit(const test::GrowingKernel& kernel, void (*read)(const std::string&)) {
  const auto seconds_at = [&](u32 size) {
    const std::string source = kernel.source(size);
    return median_seconds(5, [&] { read(source); });
  };
  const std::string work = "limit: " + kernel.name;
  const double largest = seconds_at(kernel.within);
  report(work, "accepted", largest);
  report(work, "growth", largest / seconds_at(kernel.within / 10));
  const std::string past = kernel.source(kernel.past);
  report(work, "refused", seconds_for([&] {
           try {
             read(past);
           } catch (const Error&) {
             return;
           }
           fail("{} was not refused", kernel.name);
         }));
}

}  // namespace

void limits() {
  test::on_small_stack([] {
    for (const test::GrowingKernel& kernel : test::growing_kernels())
      measure_limit(kernel, test::compile_whole<Dialect::spirv>);
    measure_limit({".npy fields", 40'000, 400'000, mebibyte, npy_file},
                  [](const std::string& file) { cli::read_npy(std::as_bytes(std::span(file))); });
  });
}

}  // namespace quire::bench
