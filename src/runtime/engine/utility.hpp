// The runtime's own kernels, which work on buffers below the level of arrays.
#pragma once

#include <string_view>

#include "compile/program.hpp"
#include "runtime/engine/queue.hpp"

namespace quire::runtime {

/// A kernel whose bindings are an immediate, a source and a destination. It is compiled when first
/// needed.
class Utility {
 public:
  Utility(Context& context, Queue& queue, std::string_view source)
      : context_(context), queue_(queue), source_(source) {}

  Task<std::shared_ptr<backend::BindGroup>> bind(u64 immediate_bytes, Slice source,
                                                 Slice destination) {
    if (!pipeline_) {
      const Shader shader = compile::utility_shader(source_, context_.capabilities);
      pipeline_ = co_await context_.compile(shader);
    }
    const std::array key{immediate_bytes,  source.buffer->identity,      source.offset,
                         source.bytes,     destination.buffer->identity, destination.offset,
                         destination.bytes};
    if (key == last_key_) co_return last_;
    const std::array regions{Region(queue_.immediate_slice(immediate_bytes)), Region(source),
                             Region(destination)};
    last_ = context_.backend->bind(pipeline_, regions, {});
    last_key_ = key;
    co_return last_;
  }

  template <class Job>
  void dispatch(std::shared_ptr<backend::BindGroup> group, const Job& job, u32 blocks) {
    const std::array<Queue::Immediate, 1> immediates{std::as_bytes(std::span(&job, 1))};
    queue_.dispatch({.group = std::move(group), .blocks = {blocks, 1, 1}}, immediates,
                    256 * u64{blocks});
  }

 private:
  Context& context_;
  Queue& queue_;
  std::string source_;
  std::shared_ptr<backend::Pipeline> pipeline_;
  /// A frame's flush binds the same memory as the last one's.
  std::shared_ptr<backend::BindGroup> last_;
  std::array<u64, 7> last_key_{};
};

}  // namespace quire::runtime
