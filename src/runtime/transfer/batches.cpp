#include "runtime/transfer/batches.hpp"

#include <algorithm>

#include "runtime/runtime.hpp"

namespace quire::runtime {

namespace {

constexpr u64 most_spare_bytes = 32 * mebibyte;

Task<> send_batch(Runtime& runtime, const Batch& batch, Region to) {
  for (const auto& [offset, values] : batch.stretches) {
    if (offset >= to.bytes()) break;
    const u64 bytes = std::min(values.bytes, to.bytes() - offset);
    co_await runtime.transfers.upload(to.part(offset, bytes), part_of(values, 0, bytes));
  }
  co_await runtime.transfers.scatter(
      to, batch.block_bytes, std::span(batch.indices).first(batch.count),
      std::span(batch.values).first(batch.count * batch.block_bytes));
}

}  // namespace

std::shared_ptr<Batch> Batches::blank() {
  const std::scoped_lock lock(mutex_);
  return std::make_shared<Batch>(std::exchange(spare_, {}));
}

void Batches::add(std::shared_ptr<Batch> batch) {
  const std::scoped_lock lock(mutex_);
  unsent_.push_back(std::move(batch));
}

std::deque<std::shared_ptr<Batch>> Batches::take_failed() {
  const std::scoped_lock lock(mutex_);
  const auto has_flush = [](const auto& batch) { return batch.use_count() > 1; };
  if (std::ranges::any_of(unsent_, has_flush)) return {};
  return std::exchange(unsent_, {});
}

Task<> Batches::send(Runtime& runtime, Storage& storage, const Batch& last) {
  std::vector<std::shared_ptr<Batch>> all;
  {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(unsent_, &last, &std::shared_ptr<Batch>::get);
    if (found != unsent_.end()) all.assign(unsent_.begin(), found + 1);
  }
  if (all.empty()) co_return;
  // What the mirror has shed since a batch was taken is not to be sent, and must be forgotten.
  std::vector<u64> kept_bytes(all.size());
  u64 least_bytes = last.bytes;
  for (std::size_t i = all.size(); i-- > 0;) {
    kept_bytes[i] = least_bytes;
    least_bytes = std::min(least_bytes, all[i]->low_water_bytes);
  }
  co_await storage.reserve(runtime, last.bytes, Storage::Growth::with_room);
  storage.set_bytes(std::min(storage.bytes(), least_bytes));
  co_await storage.resize(runtime, last.bytes);
  for (std::size_t i = 0; i < all.size(); ++i)
    co_await send_batch(runtime, *all[i], storage.region(0, kept_bytes[i]));

  const std::scoped_lock lock(mutex_);
  unsent_.erase(unsent_.begin(), unsent_.begin() + std::ssize(all));
  Batch sent = std::move(*all.back());
  sent.stretches.clear();
  if (sent.copied.size() + sent.values.size() <= most_spare_bytes) spare_ = std::move(sent);
}

}  // namespace quire::runtime
