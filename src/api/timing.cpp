// Times jobs by the device's clock.
#include <algorithm>

#include "api/access.hpp"

namespace quire::detail {

namespace {

/// `spans` is 1, or the number of calls.
Future<std::vector<Seconds>> start_spans(const std::shared_ptr<Engine>& engine,
                                         std::vector<runtime::Call> calls, std::size_t spans) {
  const Adapter& adapter = engine->description().adapter;
  if (std::ranges::find(adapter.features, "timestamps") == adapter.features.end()) {
    fail("'{}' has no timestamps, so it cannot time a run", adapter.name);
  }
  const Seconds tick(engine->description().seconds_per_tick);
  const auto ticks = std::make_shared<std::vector<u64>>(2 * spans);
  return start_calls(engine, std::move(calls), Caller::goes_on, HostArray::of(*ticks, ticks))
      .transform([ticks, tick] {
        std::vector<Seconds> times(ticks->size() / 2);
        for (std::size_t i = 0; i < times.size(); ++i) {
          const u64 start = (*ticks)[2 * i];
          times[i] = tick * static_cast<double>(std::max(start, (*ticks)[2 * i + 1]) - start);
        }
        return times;
      });
}

}  // namespace

Future<Seconds> start_timed(const std::shared_ptr<Engine>& engine,
                            std::vector<runtime::Call> calls) {
  return start_spans(engine, std::move(calls), 1).transform([](const std::vector<Seconds>& times) {
    return times[0];
  });
}

Future<std::vector<Seconds>> start_timed_apart(const std::shared_ptr<Engine>& engine,
                                               std::vector<runtime::Call> calls) {
  const std::size_t spans = calls.size();
  return start_spans(engine, std::move(calls), spans);
}

}  // namespace quire::detail
