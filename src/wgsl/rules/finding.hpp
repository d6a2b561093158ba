#pragma once

#include <string>
#include <vector>

#include "ir/source.hpp"

namespace quire::wgsl {

/// A broken rule, with the places that explain it.
struct Finding {
  struct Remark {
    ir::Span span;
    std::string text;
  };

  Remark fault;
  std::vector<Remark> notes{};
};

}  // namespace quire::wgsl
