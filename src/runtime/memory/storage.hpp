// An array's pages. All but the last are full size. Those that come together are one allocation
// where the device allows, so that a kernel needs no table for them.
#pragma once

#include <vector>

#include "plan/steps.hpp"
#include "runtime/memory/pool.hpp"

namespace quire::runtime {

struct Runtime;

class Storage {
 public:
  enum class Growth : std::uint8_t { exact, with_room };

  /// A device that cannot find this much in one piece is full.
  static constexpr u64 least_retry_bytes = 4 * mebibyte;

  Storage(u64 stride, const Capabilities& device);
  /// For a job's scratch, whose pages its plan has chosen.
  explicit Storage(const plan::Scratch& scratch);
  /// For an application's buffer, which is all of its pages.
  Storage(Page foreign, u64 stride, const Capabilities& device);

  [[nodiscard]] bool is_foreign() const { return is_foreign_; }
  [[nodiscard]] Uses uses() const {
    return pages_.empty() ? use::all : pages_[0].slice.buffer->uses;
  }
  [[nodiscard]] u64 bytes() const { return bytes_; }
  [[nodiscard]] u64 page_bytes() const { return page_bytes_; }
  [[nodiscard]] u64 capacity_bytes() const;
  /// How much of its start is one allocation.
  [[nodiscard]] u64 joined_bytes() const;
  /// Tells this storage, with the pages that it has now, from any other at any time.
  [[nodiscard]] u64 identity() const { return identity_; }
  /// Counts the times that it was found to have other pages, or another size, than when last asked.
  u64 generation();

  [[nodiscard]] Region region(u64 offset, u64 bytes) const;

  /// Leaves the storage as it was if it throws.
  Task<> reserve(Runtime& runtime, u64 bytes, Growth growth);
  /// With pages of the size that it has. Gives false if memory is short.
  Task<bool> try_reserve(Runtime& runtime, u64 bytes);
  /// Within the capacity. New bytes are undefined.
  void set_bytes(u64 bytes) { bytes_ = bytes; }
  /// New bytes are zero.
  Task<> resize(Runtime& runtime, u64 bytes);
  Task<> shrink_to_fit(Runtime& runtime);
  /// Moves it to one allocation.
  Task<> join(Runtime& runtime);

  plan::Mirroring mirroring = plan::Mirroring::none;
  /// How many tensors of other libraries are views of it. Its pages stay while there are any.
  u32 share_count = 0;

 private:
  struct Held {
    /// Null where an earlier page's allocation has this one too.
    Page allocation;
    Slice slice;
  };

  void refuse_if_shared() const;
  /// For the bytes from `start` to `capacity`. Gives none if memory is short.
  Task<std::vector<Held>> try_allocate(Runtime& runtime, u64 start, u64 capacity,
                                       u64 page_bytes) const;
  /// Of a joined allocation, what the first `kept` pages leave. Part of one cannot be given back.
  [[nodiscard]] u64 stranded_bytes(std::size_t kept) const;
  /// Replaces all the pages, by way of host memory if the limit has no room for both old and new.
  Task<bool> try_rebuild(Runtime& runtime, u64 capacity);
  /// Replaces the pages after the first `kept`, for `capacity` bytes in all.
  Task<bool> try_repage(Runtime& runtime, std::size_t kept, u64 page_bytes, u64 capacity);

  u64 stride_ = 1;
  u64 page_bytes_;
  u64 bytes_ = 0;
  u64 identity_;
  /// As Capabilities::allocation_bytes.
  u64 allocation_bytes_ = 0;
  bool is_spilled_ = false;
  bool is_foreign_ = false;
  std::vector<Held> pages_;
  u64 generation_ = 0;
  std::pair<u64, u64> last_asked_;
};

}  // namespace quire::runtime
