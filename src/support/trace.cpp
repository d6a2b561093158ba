#include "support/trace.hpp"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "support/fail.hpp"
#include "support/process.hpp"

namespace quire::trace {

namespace {

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_plain = code >= ' ' && letter != '"' && letter != '\\';
    quoted += is_plain ? std::string(1, letter) : fmt::format("\\u{:04x}", code);
  }
  return quoted + '"';
}

class TraceFile {
 public:
  /// Child processes inherit the variable, so one that finds the file in use takes another.
  explicit TraceFile(std::filesystem::path path) : path_(std::move(path)) {
    if (!take()) {
      path_.replace_extension(fmt::format("{}{}", process_, path_.extension().string()));
      take();
    }
    const std::string opening = fmt::format(
        R"({{"traceEvents":[{}{{"ph":"M","name":"process_name","pid":{},"args":{{"name":"quire"}}}})",
        '\n', process_);
    if (descriptor_ >= 0 && put(opening) && cut()) return;
    const std::string reason = complaint();
    if (descriptor_ >= 0) close(descriptor_);
    fail("{}", reason);
  }

  [[nodiscard]] bool is_inherited() const { return generation_ != fork_generation(); }
  [[nodiscard]] Time now() const { return std::chrono::steady_clock::now() - began_; }

  Track new_track(std::string_view name) {
    const Track track{++tracks_};
    add(start_of("M", "thread_name", track) +
        fmt::format(R"("args":{{"name":{}}}}})", json_string(name)));
    return track;
  }

  void write(Track track, Clock clock, std::span<const Event> events) {
    std::string text;
    for (const auto& [action, kernel, details, start, end] : events) {
      text +=
          start_of("X", fmt::format("{}{}{}", action, kernel.empty() ? "" : " ", kernel), track);
      text += fmt::format(R"("cat":"{}","ts":{:.3f},"dur":{:.3f},"args":{{{}}}}})",
                          clock == Clock::host ? "host" : "device", start.count(),
                          (end - start).count(), details);
    }
    if (!text.empty()) add(text);
  }

 private:
  static constexpr std::string_view ending = "\n]}\n";

  /// False if another process has it.
  bool take() {
    // A pipe would otherwise block here until it had a reader.
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    if (descriptor_ < 0 || flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
      return true;
    close(std::exchange(descriptor_, -1));
    return false;
  }

  [[nodiscard]] std::string start_of(std::string_view phase, std::string_view name,
                                     Track track) const {
    return fmt::format(R"(,{}{{"ph":"{}","name":{},"pid":{},"tid":{},)", '\n', phase,
                       json_string(name), process_, static_cast<u32>(track));
  }

  /// A full disk ends the trace, but not the work.
  void add(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    if (has_ended_ || put(text)) return;
    has_ended_ = true;
    std::fprintf(stderr, "quire: %s; it ends here\n", complaint().c_str());
    if (put("")) cut();
  }

  /// In place of the ending, which then follows it.
  bool put(const std::string& text) {
    const std::string whole = text + std::string(ending);
    for (std::size_t done = 0; done < whole.size();) {
      const ssize_t count = pwrite(descriptor_, whole.data() + done, whole.size() - done,
                                   static_cast<off_t>(bytes_ + done));
      if (count < 0 && errno != EINTR) return false;
      if (count > 0) done += static_cast<std::size_t>(count);
    }
    bytes_ += text.size();
    return true;
  }

  /// Drops what follows the ending. /dev/null has no length to set.
  bool cut() const {
    return ftruncate(descriptor_, static_cast<off_t>(bytes_ + ending.size())) == 0 ||
           errno == EINVAL;
  }

  [[nodiscard]] std::string complaint() const {
    const std::string reason =
        errno == ESPIPE ? "it must be an ordinary file" : std::generic_category().message(errno);
    return fmt::format("cannot write the trace to '{}': {}", path_.string(), reason);
  }

  const u32 generation_ = fork_generation();
  const pid_t process_ = getpid();
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::filesystem::path path_;
  int descriptor_ = -1;
  std::atomic<u32> tracks_ = 0;
  std::mutex mutex_;
  /// Before the ending.
  u64 bytes_ = 0;
  bool has_ended_ = false;
};

/// Never destroyed, since a device's thread may write while the process exits.
std::atomic<TraceFile*> latest_file = nullptr;
thread_local const Span* innermost_span = nullptr;

TraceFile* own_file() {
  TraceFile* const file = latest_file;
  return file != nullptr && !file->is_inherited() ? file : nullptr;
}

Track track_of_thread(TraceFile& file) {
  static std::atomic<u32> threads = 0;
  thread_local std::pair<const TraceFile*, Track> known{};
  if (known.first != &file)
    known = {&file, file.new_track(fmt::format("host thread {}", ++threads))};
  return known.second;
}

}  // namespace

bool begin() {
  if (own_file() != nullptr) return true;
  const char* const path = std::getenv("QUIRE_TRACE");
  if (path == nullptr || *path == '\0') return false;
  static std::mutex beginning;
  const std::scoped_lock lock(beginning);
  if (own_file() != nullptr) return true;
  const auto file = std::make_shared<TraceFile>(path);
  leak(file);
  latest_file = file.get();
  return true;
}

Time now() { return latest_file.load()->now(); }

Track new_track(std::string_view name) { return latest_file.load()->new_track(name); }

void write(Track track, Clock clock, std::span<const Event> events) {
  latest_file.load()->write(track, clock, events);
}

Span::Span(std::string_view action, std::string_view kernel) {
  if (own_file() == nullptr) return;
  event_ = {.action = action, .kernel = std::string(kernel), .start = now()};
  outer_ = std::exchange(innermost_span, this);
  is_traced_ = true;
}

Span::~Span() {
  if (!is_traced_) return;
  innermost_span = outer_;
  event_.end = now();
  write(track_of_thread(*latest_file), Clock::host, {&event_, 1});
}

std::string Span::kernel_in_hand() {
  return innermost_span != nullptr ? innermost_span->event_.kernel : "";
}

}  // namespace quire::trace
