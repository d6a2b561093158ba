// A primitive as one operation, so that nothing comes between its jobs, and none starts unless all
// of its memory is there.
#pragma once

#include "primitives/kernels.hpp"

namespace quire::primitives {

using runtime::View;

/// Part of an array that is laid out in `bytes` for each element, of whatever type.
View part_of(const View& whole, u64 first, u64 count, u32 bytes = 4);
/// For a view that has a size, as all of a recipe's do.
inline u64 bytes_in(const View& view) { return view.window.bytes.value_or(0); }

/// Gives a view of scratch its memory, which starts undefined.
runtime::Task<> allocate(runtime::Runtime& runtime, View scratch);
View unallocated(const Capabilities& device, u64 count, u32 bytes);

class Recipe {
 public:
  explicit Recipe(Device device);

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }

  /// At its present size, so that a job refuses it if it could not be allocated after all.
  [[nodiscard]] View view(const AnyArray& array) const;
  /// A new array for the caller, which the recipe must overwrite.
  AnyArray result(u64 count, Element element);
  /// Memory that lasts until the recipe has run, and starts undefined. It must be let go of under
  /// the engine's lock, so the caller keeps no view of it once it has called `run`.
  View scratch(u64 count, u32 bytes = 4);

  /// Scratch of zeros, for words that workgroups poll. In memory that CUDA can see, as an array's
  /// is, that slows a scan by a quarter.
  View signals(u64 count);

  // These come before all jobs.
  void clear(const View& array);
  void copy_first(const View& from, const View& to);

  void add(runtime::Call job);

  // These come after all jobs.
  void copy_last(const View& from, const View& to);
  void read_last(const View& from, const HostArray& to);

  /// How many words can be bound `arrays` times over, beside `taken` other storage buffers.
  [[nodiscard]] u64 part_words(u64 arrays, u64 taken) const;

  /// With no jobs it still takes its turn.
  Future<> run();

  /// A copy, a download, or without a source the clearing of `to`.
  struct Transfer {
    View from;
    Data to;
  };
  struct Steps {
    std::vector<View> scratch;
    std::vector<View> signals;
    std::vector<Transfer> first;
    std::vector<runtime::Call> jobs;
    std::vector<Transfer> last;
  };

 private:
  Device device_;
  const Capabilities& capabilities_;
  Steps steps_;
  std::vector<Future<>> allocations_;
};

}  // namespace quire::primitives
