// A kernel on a device: its program, and what has been built from it.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "rewrite/program.hpp"
#include "runtime/queue.hpp"

namespace quire::runtime {

struct Prepared;

class Pipelines {
 public:
  struct Variant {
    std::shared_ptr<backend::Pipeline> pipeline;
    std::vector<rewrite::Slot> slots;
  };

  explicit Pipelines(rewrite::Program program) : program_(std::move(program)) {}

  [[nodiscard]] const rewrite::Program& program() const { return program_; }

  /// Has the device's compiler validate the whole source.
  Task<> validate(Context& context) const;
  Task<const Variant*> variant(Context& context, const rewrite::Shape& shape);

  /// Jobs that were planned and bound before, by all that decides a plan.
  std::unordered_map<std::string, std::shared_ptr<Prepared>> prepared;

 private:
  Task<std::shared_ptr<backend::Pipeline>> compile(Context& context, const wgsl::Printed& shader,
                                                   std::span<const SlotKind> slots) const;

  rewrite::Program program_;
  std::map<rewrite::Shape, Variant> variants_;
};

}  // namespace quire::runtime
