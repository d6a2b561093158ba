#pragma once

#include <quire/quire.hpp>

#include "support/numbers.hpp"

namespace quire::soak {

// Each prints what it saw, and throws at the first wrong result.

void mixed_operations(u64 count);
void largest_arrays();
void exhaust_memory();

inline void expect(bool holds, std::string_view what) {
  if (!holds) throw std::logic_error("wrong: " + std::string(what));
}

/// `action` must throw an Error with `words` in it, which is returned.
std::string expect_refusal(std::string_view words, auto&& action) {
  std::string message = "no error";
  try {
    action();
  } catch (const Error& error) {
    message = error.what();
  }
  expect(message.find(words) != std::string::npos, fmt::format("'{}' for '{}'", message, words));
  return message;
}

}  // namespace quire::soak
