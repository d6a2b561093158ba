#include "support/trace.hpp"

#include <atomic>
#include <mutex>
#include <utility>

#include "os/files.hpp"
#include "os/process.hpp"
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
    try {
      file_ = os::SoleFile::open(path_);
      if (!file_) {
        const std::filesystem::path extension = path_.extension();
        path_.replace_extension(std::to_string(process_)) += extension;
        file_ = os::SoleFile::open(path_);
      }
      if (!file_) throw std::system_error(std::make_error_code(std::errc::device_or_resource_busy));
      put(fmt::format(
          R"({{"traceEvents":[{}{{"ph":"M","name":"process_name","pid":{},"args":{{"name":"quire"}}}})",
          '\n', process_));
      cut();
    } catch (const std::system_error& error) {
      fail("{}", complaint(error));
    }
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

  [[nodiscard]] std::string start_of(std::string_view phase, std::string_view name,
                                     Track track) const {
    return fmt::format(R"(,{}{{"ph":"{}","name":{},"pid":{},"tid":{},)", '\n', phase,
                       json_string(name), process_, static_cast<u32>(track));
  }

  /// A full disk ends the trace, but not the work.
  void add(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    if (has_ended_) return;
    try {
      put(text);
    } catch (const std::system_error& error) {
      has_ended_ = true;
      std::fprintf(stderr, "quire: %s; it ends here\n", complaint(error).c_str());
      restore_ending();
    }
  }

  /// In place of the ending, which then follows it.
  void put(const std::string& text) {
    file_->write_at(bytes_, text + std::string(ending));
    bytes_ += text.size();
  }

  /// Drops what follows the ending.
  void cut() const { file_->cut_at(bytes_ + ending.size()); }

  void restore_ending() {
    try {
      put("");
      cut();
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the user has been told.
    }
  }

  [[nodiscard]] std::string complaint(const std::system_error& error) const {
    const bool is_pipe = error.code() == std::errc::invalid_seek;
    return fmt::format("cannot write the trace to '{}': {}", os::text_of(path_),
                       is_pipe ? "it must be an ordinary file" : os::reason_of(error));
  }

  const u32 generation_ = fork_generation();
  const u32 process_ = os::process_id();
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::filesystem::path path_;
  std::optional<os::SoleFile> file_;
  std::atomic<u32> tracks_ = 0;
  std::mutex mutex_;
  /// Before the ending.
  u64 bytes_ = 0;
  bool has_ended_ = false;
};

/// Never destroyed, since a device's thread may write while the process exits.
std::atomic<TraceFile*> latest_file = nullptr;
thread_local const Span* innermost_span = nullptr;

TraceFile* file_in_use() {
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
  if (file_in_use() != nullptr) return true;
  const std::string path = os::variable("QUIRE_TRACE");
  if (path.empty()) return false;
  static std::mutex beginning;
  const std::scoped_lock lock(beginning);
  if (file_in_use() != nullptr) return true;
  const auto file = std::make_shared<TraceFile>(os::path_of(path));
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
  if (file_in_use() == nullptr) return;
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
