#include "backend/native/traced.hpp"

#include <algorithm>
#include <atomic>
#include <map>

#include <fmt/ranges.h>

#include "backend/native/stopwatch.hpp"

namespace quire::backend::native {

namespace {

/// The deleter of a pipeline or a bind group, which thus carries its kernel's name.
struct KernelTag {
  void operator()(const Object* /*address*/) { object.reset(); }

  std::shared_ptr<Object> object;
  std::string kernel;
};

template <class T>
std::shared_ptr<T> tagged(const std::shared_ptr<T>& object, std::string kernel) {
  return {object.get(), KernelTag{object, std::move(kernel)}};
}

template <class T>
std::string kernel_of(const std::shared_ptr<T>& object) {
  const auto* tag = std::get_deleter<KernelTag>(object);
  return tag != nullptr ? tag->kernel : "";
}

std::string bytes_detail(u64 bytes) { return fmt::format(R"("bytes":{})", bytes); }

class Traced final : public Backend {
 public:
  explicit Traced(std::shared_ptr<Backend> real) : real_(std::move(real)) {}

  [[nodiscard]] const Description& description() const override { return real_->description(); }
  void on_failure(Callback<std::string> handler) override { real_->on_failure(std::move(handler)); }
  void abandon() override { real_->abandon(); }
  [[nodiscard]] u64 spare_bytes() const override { return real_->spare_bytes(); }

  void allocate(u64 bytes, Usage usage, Callback<std::shared_ptr<Buffer>> done) override {
    // A runtime's first call, and the first that can wait.
    if (!std::exchange(has_begun_, true) && open_stopwatch())
      return stopwatch_->calibrate([=, this] { allocate(bytes, usage, done); });
    const auto note = [this, usage, done = std::move(done)](std::shared_ptr<Buffer> buffer) {
      if (buffer && (usage == Usage::upload || usage == Usage::download))
        staging_[buffer->identity] = usage;
      done(std::move(buffer));
    };
    allocate_in_span<Buffer>(bytes, note, bytes, usage);
  }

  void allocate(const TextureShape& shape, Callback<std::shared_ptr<Texture>> done) override {
    allocate_in_span<Texture>(shape.bytes(), done, shape);
  }

  void compile(const Shader& shader, Callback<Compiled> done) override {
    std::string kernel = trace::Span::kernel_in_hand();
    if (kernel.empty()) kernel = "(quire's own)";
    real_->compile(shader, [this, kernel, start = trace::now(), track = take_compiler_track(),
                            done = std::move(done)](Compiled compiled) {
      const trace::Event event{"build pipeline", kernel, "", start, trace::now()};
      trace::write(track, trace::Clock::host, {&event, 1});
      idle_compilers_.push_back(track);
      if (compiled.pipeline) compiled.pipeline = tagged(compiled.pipeline, kernel);
      done(std::move(compiled));
    });
  }

  std::shared_ptr<BindGroup> bind(const std::shared_ptr<Pipeline>& pipeline,
                                  std::span<const Region> regions,
                                  std::span<const BoundHandle> handles) override {
    return tagged(real_->bind(pipeline, regions, handles), kernel_of(pipeline));
  }

  std::shared_ptr<Buffer> wrap(const sharing::ForeignBuffer& buffer) override {
    return real_->wrap(buffer);
  }
  std::shared_ptr<Texture> wrap(const sharing::ForeignTexture& texture) override {
    return real_->wrap(texture);
  }
  Backend& innermost() override { return real_->innermost(); }
  [[nodiscard]] bool holds_work_back() const override { return real_->holds_work_back(); }
  [[nodiscard]] bool are_urgent(std::span<const Command> commands) const override {
    return real_->are_urgent(commands);
  }
  void write(Buffer& buffer, std::span<const std::byte> bytes) override {
    real_->write(buffer, bytes);
  }

  void submit(std::span<const Command> commands, Callback<> finished) override {
    trace::Span span("submit");
    std::vector<trace::Event> events;
    for (const Command& command : commands)
      std::visit([&](const auto& one) { describe(one, events); }, command);
    span.set_details(fmt::format(R"("commands":{})", events.size()));
    if (!stopwatch_) return real_->submit(commands, std::move(finished));
    stopwatch_->submit(commands, std::move(events), std::move(finished));
  }

  void map(Buffer& staging, u64 bytes, Callback<> mapped) override {
    if (!stopwatch_) return real_->map(staging, bytes, std::move(mapped));
    stopwatch_->map(staging, bytes, std::move(mapped));
  }
  void unmap(Buffer& staging) override { real_->unmap(staging); }

  bool fill(Buffer& mapped, u64 offset, const HostArray& from) override {
    trace::Span span("upload");
    span.set_details(bytes_detail(from.bytes));
    return real_->fill(mapped, offset, from);
  }
  bool drain(Buffer& mapped, u64 offset, const HostArray& into) override {
    trace::Span span("download");
    span.set_details(bytes_detail(into.bytes));
    return real_->drain(mapped, offset, into);
  }
  bool zero(const HostArray& memory) override { return real_->zero(memory); }
  void poll() override { real_->poll(); }

 private:
  bool open_stopwatch() {
    const Adapter& adapter = description().adapter;
    if (std::ranges::count(adapter.features, "timestamps") == 0) return false;
    stopwatch_ = Stopwatch::open(
        *real_, fmt::format("device {}: {}, {}", number_, adapter.name, adapter.backend));
    return stopwatch_ != nullptr;
  }

  /// The span ends before `done`, which may go on with other work.
  template <class T>
  void allocate_in_span(u64 bytes, const auto& done, const auto&... arguments) {
    const auto span = std::make_shared<std::optional<trace::Span>>(std::in_place, "allocate");
    span->value().set_details(bytes_detail(bytes));
    real_->allocate(arguments..., [span, done](std::shared_ptr<T> made) {
      span->reset();
      done(std::move(made));
    });
    span->reset();
  }

  /// Pipelines are built side by side, so each takes a track that is idle.
  trace::Track take_compiler_track() {
    if (idle_compilers_.empty())
      return trace::new_track(fmt::format("compiler {} of device {}", ++compilers_, number_));
    const trace::Track track = idle_compilers_.back();
    idle_compilers_.pop_back();
    return track;
  }

  [[nodiscard]] bool is_for(Usage usage, const Buffer& buffer) const {
    const auto found = staging_.find(buffer.identity);
    return found != staging_.end() && found->second == usage;
  }

  using Events = std::vector<trace::Event>;

  void describe(const Copy& copy, Events& events) const {
    const char* action = is_for(Usage::upload, *copy.from.buffer) ? "upload"
                         : is_for(Usage::download, *copy.to)      ? "download"
                                                                  : "copy";
    events.push_back({action, "", bytes_detail(copy.from.bytes)});
  }
  static void describe(const Clear& clear, Events& events) {
    events.push_back({"zero", "", bytes_detail(clear.slice.bytes)});
  }
  static void describe(const TexelCopy& copy, Events& events) {
    events.push_back({copy.to_texture ? "copy to texture" : "copy from texture", "",
                      bytes_detail(u64{copy.pitch_bytes} * copy.rows * copy.slices)});
  }
  static void describe(const Dispatch& dispatch, Events& events) {
    events.push_back({"dispatch", kernel_of(dispatch.group)});
    if (dispatch.indirect.buffer == nullptr)
      events.back().details = fmt::format(R"("blocks":[{}])", fmt::join(dispatch.blocks, ","));
  }
  static void describe(const Timestamp& /*timestamp*/, Events& /*events*/) {}

  static inline std::atomic<u32> devices = 0;

  std::shared_ptr<Backend> real_;
  const u32 number_ = ++devices;
  /// Null where the device has no clock.
  std::unique_ptr<Stopwatch> stopwatch_;
  bool has_begun_ = false;
  /// By identity.
  std::map<u64, Usage> staging_;
  u32 compilers_ = 0;
  std::vector<trace::Track> idle_compilers_;
};

}  // namespace

std::shared_ptr<Backend> traced(std::shared_ptr<Backend> backend) {
  if (!trace::begin()) return backend;
  return std::make_shared<Traced>(std::move(backend));
}

}  // namespace quire::backend::native
