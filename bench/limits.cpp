// That the front end's cost is linear below its limits, and its refusals past them are quick.

#include "../tests/limit_kernels.hpp"
#include "bench.hpp"

namespace quire::bench {

namespace {

void measure_limit(const test::GrowingKernel& kernel) {
  const auto seconds_at = [&](u32 size) {
    const std::string source = kernel.source(size);
    return median_seconds(5, [&] { test::rewrite_whole(source); });
  };
  const std::string work = "limit: " + kernel.name;
  const double largest = seconds_at(kernel.within);
  report(work, "accepted", largest);
  report(work, "growth", largest / seconds_at(kernel.within / 10));
  const std::string past = kernel.source(kernel.past);
  report(work, "refused", median_seconds(3, [&] {
           try {
             test::rewrite_whole(past);
           } catch (const Error&) {
             return;
           }
           fail("{} was not refused", kernel.name);
         }));
}

}  // namespace

void limits() {
  test::on_small_stack([] { std::ranges::for_each(test::growing_kernels(), measure_limit); });
}

}  // namespace quire::bench
