// Arrays that are not in memory, such as h5py's. A job asks for a piece when it needs one, and the
// thread that waits for the job fetches it, since no thread may ask for the GIL within the runtime.
#pragma once

#include <deque>
#include <mutex>

#include "convert/bind.hpp"
#include "module.hpp"

namespace quire::python {

/// How an array of some type and shape would bind.
struct Outline {
  Outline(const Resource& resource, DType item, std::vector<u64> shape);

  NdLayout layout;
  std::optional<Converter> repacker;
  detail::Remarks remarks;
  /// In the WGSL layout.
  u64 bytes;
};

struct Stored {
  Outline outline;
  /// It has `read(offset, into)` and `write(offset, values)`, for bytes in the WGSL layout.
  nb::object server;
  /// From 1 up. Within a job, it is the same only for the same array.
  u32 space;
};

/// Of one job.
class Errands {
 public:
  Binding bind(const Stored& array, Binding::Kind kind);
  [[nodiscard]] bool are_expected() const { return !servers_.empty(); }
  /// Does those that have been asked for, and gives whether there were any.
  bool serve();

 private:
  struct Queue;
  class Proxy;

  std::shared_ptr<Queue> queue_;
  std::vector<nb::object> servers_;
  /// The wait that met it may have been an inner one, whose error was caught.
  std::exception_ptr failure_;
};

}  // namespace quire::python
