#include <cstdio>

#include <CLI/CLI.hpp>

#include "soak.hpp"

int main(int argc, char** argv) try {
  CLI::App app("Long and large checks that CI has no time or memory for.", "quire_soak");
  quire::u64 operations = 1'000'000;
  bool large = false;
  bool exhaust = false;
  app.add_option("--operations", operations, "Mixed operations, on eight threads and one device");
  app.add_flag("--large", large, "Then arrays of up to 2^32 - 1 elements; needs 34 GiB");
  app.add_flag("--exhaust", exhaust, "Then take all of the device's memory, and carry on");
  CLI11_PARSE(app, argc, argv);

  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (operations > 0) quire::soak::mixed_operations(operations);
  if (large) quire::soak::largest_arrays();
  if (exhaust) quire::soak::exhaust_memory();
  std::puts("ok");
} catch (const std::exception& error) {
  std::fprintf(stderr, "quire_soak: %s\n", error.what());
  return 1;
}
