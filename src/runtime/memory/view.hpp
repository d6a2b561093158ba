#pragma once

#include <memory>

#include <quire/array.hpp>

#include "runtime/memory/storage.hpp"

namespace quire::runtime {

/// What an array handle sees. An operation works out its size when its turn comes.
struct View {
  std::shared_ptr<Storage> storage;
  detail::Window window;
  Element element;

  [[nodiscard]] u64 bytes() const {
    const u64 bytes = window.bytes.value_or(round_down(storage->bytes(), element.bytes));
    if (window.offset + bytes > storage->bytes()) {
      fail("a slice ends at byte {}, but its array has shrunk to {}", window.offset + bytes,
           storage->bytes());
    }
    return bytes;
  }

  [[nodiscard]] Region region() const { return storage->region(window.offset, bytes()); }
};

}  // namespace quire::runtime
