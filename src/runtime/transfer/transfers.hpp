// Moves bytes to, from and within the device, at any offset and of any size.
#pragma once

#include "runtime/engine/utility.hpp"
#include "runtime/memory/pool.hpp"
#include "runtime/transfer/staging.hpp"

namespace quire::runtime {

class Transfers {
 public:
  Transfers(Context& context, Queue& queue, Pool& pool, Staging& staging);

  Task<> upload(Region to, HostArray from);
  /// See Staging::download.
  Task<> download(Region from, HostArray into);
  /// The two may overlap.
  Task<> copy(Region from, Region to);
  Task<> clear(Region region);
  Task<> fill(Region region, HostArray element);
  Task<> zero(HostArray memory);

  /// Writes piece k of `values` at `indices[k] * piece_bytes` in `to`, cut off at its end. The
  /// indices ascend.
  Task<> scatter(Region to, u32 piece_bytes, std::span<const u32> indices,
                 std::span<const std::byte> values);

  /// Copies rows, which are cut off or padded with zeros. Both slices start where a binding may,
  /// and the rest of the last word of `to` is overwritten.
  Task<> repitch(Slice from, u64 from_pitch, Slice to, u64 to_pitch);

  /// How large a working buffer may be.
  [[nodiscard]] u64 scratch_bytes() const;

 private:
  struct Patch;

  /// The job's offsets count from the starts of the slices.
  Task<> patch(Patch job, u64 pieces, Slice source, Slice destination);
  /// Takes what it has copied off the start of both.
  Task<> copy_by_kernel(Slice& from, Slice& to);
  Task<> copy_slice(Slice from, Slice to);
  Task<> copy_apart(Region from, Region to);
  Task<> upload_ragged(Slice to, HostArray from);
  Task<> scatter_batch(const Region& to, u32 piece_bytes, std::span<const u32> indices,
                       std::span<const std::byte> values);

  Context& context_;
  Queue& queue_;
  Pool& pool_;
  Staging& staging_;
  Utility patcher_;
  Utility copier_;
  Utility repitcher_;
};

}  // namespace quire::runtime
