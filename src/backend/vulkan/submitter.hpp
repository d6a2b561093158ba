// Deals commands out to the lanes, with the barriers and the waits that keep their order's effect.
#pragma once

#include "backend/vulkan/recorder.hpp"

namespace quire::backend::vulkan {

class Submitter {
 public:
  Submitter(Device& device, const Layout& layout);

  void submit(std::span<const Command> commands);
  /// The submissions that use any of a buffer.
  [[nodiscard]] Tickets users_of(Buffer& buffer) const;

 private:
  void add(const Copy& copy);
  void add(const Clear& clear);
  void add(const TexelCopy& copy);
  void add(const Dispatch& dispatch);
  void add(const Timestamp& timestamp);

  /// Makes the script in hand ready for a line with these accesses.
  void admit(Lane lane, Unit unit, std::span<const Access> accesses);
  void send();

  Device& device_;
  vk::raii::QueryPool clock_;
  std::vector<Recorder> recorders_;
  Hazards hazards_;

  /// The submission in hand.
  Lane lane_ = Lane::compute;
  Script script_;
  Tickets waits_{};
};

}  // namespace quire::backend::vulkan
