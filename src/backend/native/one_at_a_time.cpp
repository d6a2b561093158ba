#include "backend/native/one_at_a_time.hpp"

#include <deque>

#include "support/process.hpp"

namespace quire::backend::native {

namespace {

/// Calls that wait for the device to be idle, in order.
class Line {
 public:
  void join(Callback<> call) {
    waiting_.push_back(std::move(call));
    advance();
  }

  void set_busy(bool busy) {
    busy_ = busy;
    advance();
  }

  [[nodiscard]] bool is_empty() const { return waiting_.empty(); }

  /// Frees what is in line, and from now on whatever joins it, without making any call.
  void close() {
    closed_ = true;
    advance();
  }

 private:
  void advance() {
    if (std::exchange(advancing_, true)) return;
    while ((!busy_ || closed_) && !waiting_.empty()) {
      const Callback<> next = std::move(waiting_.front());
      waiting_.pop_front();
      if (!closed_) next();
    }
    advancing_ = false;
  }

  std::deque<Callback<>> waiting_;
  bool busy_ = false;
  bool advancing_ = false;
  bool closed_ = false;
};

class OneAtATime final : public Backend {
 public:
  explicit OneAtATime(std::shared_ptr<Backend> real) : real_(std::move(real)) {}
  OneAtATime(const OneAtATime&) = delete;
  OneAtATime& operator=(const OneAtATime&) = delete;

  ~OneAtATime() override {
    if (abandoned_) {
      // Freeing what is in line would wait for work that may never end.
      leak(line_);
    } else {
      line_->close();
    }
  }

  [[nodiscard]] const Description& description() const override { return real_->description(); }
  void on_failure(Callback<std::string> handler) override { real_->on_failure(std::move(handler)); }
  void abandon() override {
    abandoned_ = true;
    real_->abandon();
  }

  [[nodiscard]] u64 spare_bytes() const override { return real_->spare_bytes(); }
  void allocate(u64 bytes, Usage usage, Callback<std::shared_ptr<Buffer>> done) override {
    real_->allocate(bytes, usage, [this, done = std::move(done)](std::shared_ptr<Buffer> buffer) {
      done(freed_in_turn(std::move(buffer)));
    });
  }

  void allocate(const TextureShape& shape, Callback<std::shared_ptr<Texture>> done) override {
    real_->allocate(shape, [this, done = std::move(done)](std::shared_ptr<Texture> texture) {
      done(freed_in_turn(std::move(texture)));
    });
  }

  void compile(const Shader& shader, Callback<Compiled> done) override {
    line_->join([this, shader, done = std::move(done)] {
      real_->compile(shader, [this, done](Compiled compiled) {
        compiled.pipeline = freed_in_turn(std::move(compiled.pipeline));
        done(std::move(compiled));
      });
    });
  }

  std::shared_ptr<BindGroup> bind(const std::shared_ptr<Pipeline>& pipeline,
                                  std::span<const Region> regions,
                                  std::span<const BoundHandle> handles) override {
    return freed_in_turn(real_->bind(pipeline, regions, handles));
  }

  std::shared_ptr<Buffer> wrap(const sharing::ForeignBuffer& buffer) override {
    return freed_in_turn(real_->wrap(buffer));
  }
  std::shared_ptr<Texture> wrap(const sharing::ForeignTexture& texture) override {
    return freed_in_turn(real_->wrap(texture));
  }
  Backend& innermost() override { return real_->innermost(); }
  [[nodiscard]] bool holds_work_back() const override { return !line_->is_empty(); }

  void write(Buffer& buffer, std::span<const std::byte> bytes) override {
    line_->join([this, &buffer, copy = std::vector(bytes.begin(), bytes.end())] {
      real_->write(buffer, copy);
    });
  }

  void submit(std::span<const Command> commands, Callback<> finished) override {
    line_->join([this, copy = std::vector(commands.begin(), commands.end()),
                 finished = std::move(finished)] {
      line_->set_busy(true);
      real_->submit(copy, [this, finished] {
        line_->set_busy(false);
        finished();
      });
    });
  }

  void map(Buffer& staging, u64 bytes, Callback<> mapped) override {
    line_->join([this, &staging, bytes, mapped = std::move(mapped)] {
      real_->map(staging, bytes, mapped);
    });
  }

  void unmap(Buffer& staging) override { real_->unmap(staging); }
  bool fill(Buffer& mapped, u64 offset, const HostArray& from) override {
    return real_->fill(mapped, offset, from);
  }
  bool drain(Buffer& mapped, u64 offset, const HostArray& into) override {
    return real_->drain(mapped, offset, into);
  }
  bool zero(const HostArray& memory) override { return real_->zero(memory); }
  void poll() override { real_->poll(); }

 private:
  /// It must also outlive the calls in line that mention it.
  template <class T>
  std::shared_ptr<T> freed_in_turn(std::shared_ptr<T> object) {
    T* const address = object.get();
    return {address, [line = line_, object = std::move(object)](T*) mutable {
              std::exchange(line, nullptr)->join([last = std::move(object)] {});
            }};
  }

  std::shared_ptr<Backend> real_;
  std::shared_ptr<Line> line_ = std::make_shared<Line>();
  bool abandoned_ = false;
};

}  // namespace

std::shared_ptr<Backend> one_at_a_time(std::shared_ptr<Backend> backend) {
  if (backend->description().adapter.kind != Adapter::Kind::cpu) return backend;
  return std::make_shared<OneAtATime>(std::move(backend));
}

}  // namespace quire::backend::native
