#pragma once

#include <atomic>

#include "api/access.hpp"

namespace quire::test {

/// The real backend, with one allocation, map or submit made to fail.
class FaultyBackend final : public backend::Backend {
 public:
  using Buffer = backend::Buffer;
  template <class... Args>
  using Callback = backend::Callback<Args...>;

  FaultyBackend() {
    backend::open({}, [&](std::shared_ptr<Backend> opened, const std::string& reason) {
      if (!opened) fail("{}", reason);
      real_ = std::move(opened);
    });
    described = real_->description();
  }

  backend::Description described;
  /// The calls that can fail are counted down, and the one that reaches zero does. A refused
  /// allocation is refused again until `countdown` is set anew.
  int countdown = -1;
  u64 largest_buffer = ~u64{0};
  u64 spare = ~u64{0};
  /// As Mesa 22.3 does, for the loop with which the runtime asks.
  bool cuts_loops = false;
  bool spoils_shaders = false;
  /// No news comes from the device.
  std::atomic<bool> stalled = false;
  /// As if they took as long as this is set.
  std::atomic<bool> holds_compiles = false;
  bool lost = false;
  std::vector<std::weak_ptr<Buffer>> buffers;
  std::vector<std::weak_ptr<backend::Texture>> textures;

  [[nodiscard]] const backend::Description& description() const override { return described; }
  void on_failure(Callback<std::string> handler) override {
    real_->on_failure(on_failure_ = std::move(handler));
  }
  void abandon() override { lost = true; }

  [[nodiscard]] u64 spare_bytes() const override { return spare; }
  void allocate(u64 bytes, backend::Usage usage, Callback<std::shared_ptr<Buffer>> done) override {
    if (countdown > 0) --countdown;
    if (countdown == 0 || (usage == backend::Usage::page && bytes > largest_buffer))
      return done(nullptr);
    real_->allocate(bytes, usage, [&](const std::shared_ptr<Buffer>& buffer) {
      buffers.push_back(buffer);
      done(buffer);
    });
  }
  void allocate(const TextureShape& shape,
                Callback<std::shared_ptr<backend::Texture>> done) override {
    if (countdown > 0) --countdown;
    if (countdown == 0) return done(nullptr);
    real_->allocate(shape, [&](const std::shared_ptr<backend::Texture>& texture) {
      textures.push_back(texture);
      done(texture);
    });
  }
  void submit(std::span<const backend::Command> commands, Callback<> finished) override {
    if (survives()) real_->submit(commands, std::move(finished));
  }
  void map(Buffer& staging, u64 bytes, Callback<> mapped) override {
    if (survives()) real_->map(staging, bytes, std::move(mapped));
  }

  void compile(const Shader& shader, Callback<backend::Compiled> done) override {
    // Vulkan leaves it undefined what a driver does with a bad shader.
    if (spoils_shaders && shader.wgsl.empty()) return done({nullptr, "a fault was injected"});
    Shader changed = shader;
    if (spoils_shaders) changed.wgsl += "}";
    if (holds_compiles)
      return held_.emplace_back([=, this] { real_->compile(changed, done); }), void();
    real_->compile(changed, std::move(done));
  }
  std::shared_ptr<backend::BindGroup> bind(const std::shared_ptr<backend::Pipeline>& pipeline,
                                           std::span<const backend::Region> regions,
                                           std::span<const backend::BoundHandle> handles) override {
    return real_->bind(pipeline, regions, handles);
  }
  std::shared_ptr<Buffer> wrap(const sharing::ForeignBuffer& buffer) override {
    return real_->wrap(buffer);
  }
  std::shared_ptr<backend::Texture> wrap(const sharing::ForeignTexture& texture) override {
    return real_->wrap(texture);
  }
  void write(Buffer& buffer, std::span<const std::byte> bytes) override {
    const std::array<u32, 4> fewer_turns{65'535};
    real_->write(buffer, cuts_loops ? std::as_bytes(std::span(fewer_turns)) : bytes);
  }
  void unmap(Buffer& staging) override { real_->unmap(staging); }
  bool fill(Buffer& mapped, u64 offset, const HostArray& from) override {
    return real_->fill(mapped, offset, from);
  }
  bool drain(Buffer& mapped, u64 offset, const HostArray& into) override {
    return real_->drain(mapped, offset, into);
  }
  bool zero(const HostArray& memory) override { return real_->zero(memory); }
  void poll() override {
    if (!holds_compiles)
      std::ranges::for_each(std::exchange(held_, {}), [](const auto& start) { start(); });
    if (!lost && !stalled) real_->poll();
  }

 private:
  bool survives() {
    if (lost || countdown <= 0) return !lost;
    if (--countdown == 0) {
      lost = true;
      on_failure_("a fault was injected");
    }
    return !lost;
  }

  std::shared_ptr<Backend> real_;
  std::vector<Callback<>> held_;
  Callback<std::string> on_failure_;
};

inline Device open_on(std::shared_ptr<backend::Backend> backend, const DeviceOptions& options) {
  const auto engine = std::make_shared<detail::Engine>();
  detail::Access::future(engine, engine->open(std::move(backend), options)).get();
  return detail::Access::device(engine);
}

}  // namespace quire::test
