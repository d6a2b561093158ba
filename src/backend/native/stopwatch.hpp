// Times each command by the device's clock, and places it on the host's time line.
#pragma once

#include <deque>

#include "backend/backend.hpp"
#include "support/trace.hpp"

namespace quire::backend::native {

/// It needs a device with timestamps, whose `allocate` calls back at once. Its callbacks come in
/// order, and only when the work before them is in the trace, so a program may exit on any of them.
class Stopwatch {
 public:
  /// Gives null if memory is short.
  static std::unique_ptr<Stopwatch> open(Backend& backend, std::string_view track);

  Stopwatch(Backend& backend, trace::Track track, std::shared_ptr<Buffer> readings,
            std::shared_ptr<Buffer> started);

  /// Compares the two clocks while the device is idle.
  void calibrate(Callback<> done, u32 rounds = 4);

  /// `events` has one for each command that is not a Timestamp.
  void submit(std::span<const Command> commands, std::vector<trace::Event> events,
              Callback<> finished);
  void map(Buffer& staging, u64 bytes, Callback<> mapped);

 private:
  struct Awaited {
    Callback<> callback;
    u32 signals_left = 1;
  };

  void keep_timestamp(const Timestamp& timestamp, std::vector<Command>& commands) const;
  void read_clock(Buffer* into, u64 index, std::vector<Command>& commands) const;
  std::shared_ptr<Buffer> buffer_for(u64 spans);
  /// Gives the events their times on the host.
  void place(std::span<const u64> ticks, trace::Time submitted, trace::Time seen,
             std::span<trace::Event> events);
  void signal(Awaited& awaited);

  Backend& backend_;
  trace::Track track_;
  /// Where the clock's two readings land.
  std::shared_ptr<Buffer> readings_;
  /// The reading at the runtime's own last start of the clock.
  std::shared_ptr<Buffer> started_;
  std::vector<std::shared_ptr<Buffer>> spare_;
  std::deque<Awaited> awaited_;
  /// The end of the last batch, by each clock.
  std::optional<u64> last_tick_;
  trace::Time last_end_{};
};

}  // namespace quire::backend::native
