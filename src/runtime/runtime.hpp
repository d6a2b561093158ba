// One device's runtime. Its coroutines are the same natively and in a browser; only the Engine,
// which drives them, differs.
#pragma once

#include "runtime/job/pipelines.hpp"
#include "runtime/transfer/texels.hpp"

namespace quire::runtime {

class Storage;
struct Runtime;

/// One call of the public interface. It has the device to itself until it returns. The call is
/// finished once its downloads have landed too.
using Operation = std::function<Task<>(Runtime&)>;

struct Runtime {
  Runtime(std::shared_ptr<backend::Backend> backend, const DeviceOptions& options);

  void start(Operation operation, std::shared_ptr<detail::Outcome> outcome);

  /// Has a call end at its next wait, and leave host memory alone from now on.
  void stop(detail::Outcome& call);
  /// Submits a batch that the last call left waiting for company.
  void flush();
  /// Whether a call is unfinished, or has left the device work.
  [[nodiscard]] bool is_busy() const;

  /// These give the device up as lost.
  void time_out();
  void give_up(const std::string& reason);

  /// The first operation.
  Task<> open();

  Context context;
  Queue queue{context};
  Pool pool;
  Staging staging{context, queue};
  Transfers transfers{context, queue, pool, staging};
  TexelTransfers texels{context, queue, pool, transfers};
  /// Folds a grid that is on the device, into `control`.
  Utility folder;
  Utility summarizer;
  /// For indirect counts and timestamps.
  std::shared_ptr<backend::Buffer> control;

  /// The kernels of the primitives, by a name for their source.
  std::map<std::string, std::shared_ptr<Pipelines>> library;

  /// What the application has a handle of, its own or quire's, by that handle.
  std::map<u64, std::weak_ptr<Storage>> shared_buffers;
  std::map<u64, std::weak_ptr<backend::Texture>> shared_textures;

  std::size_t unfinished = 0;
  /// The callbacks of finished calls, for the engine to make outside the runtime.
  std::vector<std::function<void()>> due;
};

}  // namespace quire::runtime
