#include "runtime/job/conversions.hpp"

namespace quire::runtime {

using detail::Repacking;

namespace {

/// Zeros for the next piece of some bytes. It ends where no scalar can be cut in two.
HostArray next_piece(u64 offset, u64 bytes_left) {
  return zeroed_memory(
      std::min(bytes_left, converted_piece_bytes - offset % converted_piece_bytes));
}

}  // namespace

Task<> pack(Runtime& runtime, const Repacking& array, u64 offset, HostArray packed) {
  const HostArray extent = array.original().extent();
  co_await runtime.staging.settled(extent);
  if (const Repacking::Errand errand = array.pack(offset, packed))
    co_await runtime.context.scheduler.until_set(*errand);
}

Task<> unpack(Runtime& runtime, const Repacking& array, u64 offset, HostArray packed) {
  co_await runtime.staging.all_landed();
  if (const Repacking::Errand errand = array.unpack(offset, packed))
    co_await runtime.context.scheduler.until_set(*errand);
}

Task<> upload_converted(Runtime& runtime, Region to, const Repacking& from, u64 offset) {
  for (u64 done = 0; done < to.bytes();) {
    const HostArray piece = next_piece(offset + done, to.bytes() - done);
    co_await pack(runtime, from, offset + done, piece);
    co_await runtime.transfers.upload(to.part(done, piece.bytes), piece);
    done += piece.bytes;
  }
}

Task<> download_converted(Runtime& runtime, Region from, const Repacking& to, u64 offset) {
  for (u64 done = 0; done < from.bytes();) {
    const HostArray piece = next_piece(offset + done, from.bytes() - done);
    co_await runtime.transfers.download(from.part(done, piece.bytes), piece);
    co_await unpack(runtime, to, offset + done, piece);
    done += piece.bytes;
  }
}

Task<> zero_converted(Runtime& runtime, const Repacking& array, u64 offset, u64 bytes) {
  for (u64 done = 0; done < bytes;) {
    const HostArray piece = next_piece(offset + done, bytes - done);
    co_await unpack(runtime, array, offset + done, piece);
    done += piece.bytes;
  }
}

}  // namespace quire::runtime
