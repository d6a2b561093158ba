// The rules that a job must keep, checked before the device sees any of it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <quire/kernel.hpp>

#include "rewrite/program.hpp"

namespace quire::plan {

using rewrite::Program;

/// A binding, as far as planning needs to know it.
struct Operand {
  std::string name{};
  Binding::Kind kind = Binding::Kind::array;
  Element element{};
  /// Which device array, or which space of host memory, and the bytes of it that are bound.
  u64 memory = 0;
  u64 address = 0;
  u64 bytes = 0;
  /// Of the whole device array.
  u64 page_bytes = 0;
  u64 capacity_bytes = 0;

  [[nodiscard]] bool on_device() const { return kind == Binding::Kind::array; }
  [[nodiscard]] bool overlaps(const Operand& other) const;
  [[nodiscard]] bool same_bytes(const Operand& other) const;
};

struct GridRequest {
  std::optional<std::array<i64, 3>> size{};
  std::optional<Operand> array{};

  [[nodiscard]] bool given() const { return size || array; }
};

struct Request {
  std::vector<Operand> operands{};
  GridRequest over{};
  GridRequest groups{};
  u32 passes = 1;
  PingPong ping_pong{};
  bool checked = false;
};

/// A request that keeps the rules.
struct Job {
  struct Bound : Operand {
    /// Its place among the request's operands.
    std::size_t given = 0;
    /// Of a runtime-sized array.
    u32 length = 0;
    /// Whether a dispatch may write to it. In ping-pong, both sides are written.
    bool written = false;
  };

  /// One for each of the program's resources.
  std::vector<Bound> bound;
  /// Operands for `out` that the entry point does not use. They still come back as zeros.
  std::vector<std::size_t> idle_outputs;
  /// Workgroups; nothing if the device holds the count.
  std::optional<std::array<u32, 3>> groups;
  u32 passes = 1;
  std::optional<std::pair<u32, u32>> ping_pong;
  bool checked = false;
};

Job check_job(const Program& program, const Request& request, const Capabilities& device);

/// Throws, listing the right names, if the source has no such resource.
const Resource& resource_named(const Program& program, std::string_view name);

/// "f32", "3 x u32", "records of 20 bytes".
std::string describe(Element element);

}  // namespace quire::plan
