// What every fuzzer shares. A quire::Error is a right answer, unless it is internal. Any other way
// out is a finding.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include <fmt/format.h>
#include <quire/error.hpp>

namespace quire::fuzz {

void try_input(std::string_view input);

[[noreturn]] inline void found(std::string_view what, std::string_view detail) {
  fmt::print(stderr, "finding: {}\n{}\n", what, detail);
  std::abort();
}

}  // namespace quire::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers): each fuzzer includes this once
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    quire::fuzz::try_input({data, size});
  } catch (const quire::Error& error) {
    if (error.kind() == quire::Error::Kind::internal)
      quire::fuzz::found(error.what(), {data, size});
    return QUIRE_KEEP_REFUSED ? 0 : -1;
  }
  return 0;
}
