#include "support/parallel.hpp"

namespace quire {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  for (std::size_t index = 0; index < count; ++index) body(index);
}

}  // namespace quire
