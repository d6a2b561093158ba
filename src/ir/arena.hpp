#pragma once

#include <vector>

namespace quire::ir {

/// Items that never move. They lie side by side, since the time to walk code is that to reach it.
template <class T>
class Arena {
 public:
  Arena() = default;
  Arena(Arena&&) noexcept = default;
  Arena(const Arena& other) {
    for (std::size_t i = 0; i < other.size(); ++i) add(other[i]);
  }
  Arena& operator=(const Arena&) = delete;
  Arena& operator=(Arena&&) = delete;
  ~Arena() = default;

  T& add(T item) {
    if (size_++ % chunk_items == 0) chunks_.emplace_back().reserve(chunk_items);
    return chunks_.back().emplace_back(std::move(item));
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  T& operator[](std::size_t i) { return chunks_[i / chunk_items][i % chunk_items]; }
  const T& operator[](std::size_t i) const { return chunks_[i / chunk_items][i % chunk_items]; }

 private:
  static constexpr std::size_t chunk_items = 256;

  std::vector<std::vector<T>> chunks_;
  std::size_t size_ = 0;
};

}  // namespace quire::ir
