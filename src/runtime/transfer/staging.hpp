// Two rings of mapped buffers, one for each direction. While the device copies one buffer, the host
// fills or empties the next. Where a kernel can use host memory, a small job borrows a buffer
// instead.
#pragma once

#include <deque>
#include <vector>

#include "runtime/engine/queue.hpp"
#include "support/host_memory.hpp"

namespace quire::runtime {

/// For host memory that a backend cannot reach.
Error memory_gone();

class Staging {
 public:
  Staging(Context& context, Queue& queue) : context_(context), queue_(queue) {}

  /// `to` starts at a whole word, and its last word is overwritten whole. When this is done, `from`
  /// is no longer needed.
  Task<> upload(Slice to, HostArray from);

  /// When this is done the copies are on their way. The bytes are there once they have `landed`.
  Task<> download(const Region& from, HostArray into);

  /// A buffer of Capabilities::shared_bytes, which is lent again once nothing holds it.
  using Loan = std::shared_ptr<backend::Buffer>;
  Task<Loan> lend_shared();
  /// These two are for a loan that the device has not yet used.
  Task<> put(backend::Buffer& loan, u64 offset, HostArray from);
  Task<> put_zeros(backend::Buffer& loan, u64 offset, u64 bytes);
  /// Holds a loan until all the work recorded so far is done.
  void hold_until_done(const Loan& loan);
  /// As `download`, with no copy on the device.
  Task<> collect(Loan loan, u64 offset, HostArray into);

  /// A landing without bytes, which comes when all the work recorded so far is done.
  void expect_idle();

  /// Landings come in the order they were expected.
  [[nodiscard]] u64 expected() const { return landed_ + landings_.size(); }
  Task<> landed(u64 count, const detail::Outcome* call = nullptr);
  Task<> all_landed() { return landed(expected()); }
  /// Lets go of the host memory that a call's downloads were to land in.
  void forsake(const detail::Outcome& call);
  /// Until no download is still to overwrite `memory`.
  Task<> settled(const HostArray& memory);

 private:
  struct Ring {
    backend::Usage usage;
    std::vector<std::shared_ptr<backend::Buffer>> all{};
    std::vector<backend::Buffer*> free{};
  };

  struct Landing {
    backend::Buffer* buffer = nullptr;
    /// Where each part of the buffer goes.
    std::vector<std::pair<u64, HostArray>> parts{};
    /// It lasts for as long as there are parts.
    detail::Outcome* call = nullptr;
    bool arrived = false;
    /// If `buffer` is not of the ring.
    Loan loan{};
  };

  Task<backend::Buffer*> take(Ring& ring);
  void send(Landing landing, u64 bytes);
  void arrive(Landing& landing);

  Context& context_;
  Queue& queue_;
  Ring uploads_{backend::Usage::upload};
  Ring downloads_{backend::Usage::download};
  std::vector<Loan> shared_;
  /// The upload buffer that the batch in hand is filling, and how full it is.
  backend::Buffer* open_ = nullptr;
  u64 open_bytes_ = 0;
  std::deque<Landing> landings_;
  u64 landed_ = 0;
};

}  // namespace quire::runtime
