// Where a job's textures are while it runs, and the steps that take their texels there and back.
#pragma once

#include "plan/steps.hpp"

namespace quire::plan {

class Texels {
 public:
  /// Adds to the plan the textures that are the job's alone.
  Texels(Plan& plan, const Capabilities& device);

  /// What those take, with room for their transfers.
  [[nodiscard]] u64 working_bytes() const;
  [[nodiscard]] bool has_snapshots() const;
  /// One for each handle.
  [[nodiscard]] std::vector<Surface> bound(bool is_swapped) const;

  void load(Steps& steps) const;
  /// Before each pass but the first.
  void refresh(Steps& steps) const;
  void end_ping_pong(Steps& steps) const;
  void give_back(Steps& steps, bool on_device) const;

 private:
  [[nodiscard]] Surface origin(u32 h) const;
  /// Between the origins and the homes of two handles, or of one.
  void move(Steps& steps, u32 from, Surface source, u32 to, Surface target) const;

  const Job& job_;
  const std::vector<TextureScratch>& scratch_;
  std::vector<Surface> homes_;
  /// For each, the written textures that it has texels of.
  std::vector<std::vector<u32>> writers_;
};

}  // namespace quire::plan
