// The process's trace, in the Chrome trace format. Its file is whole after each write, so it does
// not matter how the process ends. A browser's build has none.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

#include "support/numbers.hpp"

namespace quire::trace {

#ifdef __EMSCRIPTEN__

struct [[maybe_unused]] Span {
  explicit Span(std::string_view /*action*/, std::string_view /*kernel*/ = {}) {}
};

#else

/// Since the trace began, by the host's clock.
using Time = std::chrono::duration<double, std::micro>;

/// A row of the viewer. Its events may nest, but must not otherwise overlap.
enum class Track : u32 {};

struct Event {
  std::string_view action;
  std::string kernel{};
  /// The members of a JSON object.
  std::string details{};
  Time start{};
  Time end{};
};

enum class Clock : std::uint8_t { host, device };

/// Begins one if QUIRE_TRACE names a file, and throws if that cannot be written. Gives whether
/// there is a trace, which the functions below need.
bool begin();

Time now();
Track new_track(std::string_view name);
void write(Track track, Clock clock, std::span<const Event> events);

/// What this thread does while it lives, so it must not last over a `co_await`. Without a trace it
/// does nothing.
class Span {
 public:
  explicit Span(std::string_view action, std::string_view kernel = {});
  ~Span();
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;

  /// That of this thread's innermost span, if it has one.
  static std::string kernel_in_hand();

  void set_details(std::string details) { event_.details = std::move(details); }

 private:
  Event event_;
  const Span* outer_ = nullptr;
  bool is_traced_ = false;
};

#endif

}  // namespace quire::trace
