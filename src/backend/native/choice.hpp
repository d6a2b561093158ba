// Which adapter is opened, and by which backend. Looking is slow and loads libraries, so it goes no
// further than the request needs.
#pragma once

#include "backend/native/drivers.hpp"

namespace quire::backend::native {

struct Finder {
  std::string_view backend;
  std::function<Candidates()> find_adapters;
};

struct Machine {
  /// An adapter goes to the first of these that can drive it.
  std::vector<Finder> finders;
  /// Makes quire's own CPU driver visible to them, and gives whether that changed anything.
  std::function<bool()> add_cpu_driver;
  /// QUIRE_DEVICE and QUIRE_BACKEND, which serve where the options are empty.
  std::string default_adapter{};
  std::string default_backend{};
};

/// Each adapter once, with the backend that it would get. The best first.
std::vector<Candidate> list(const Machine& machine);

/// It throws if there is none.
Candidate choose(const Machine& machine, const DeviceOptions& options);

/// Chooses among what one finder finds on this machine, and opens it, or throws.
std::shared_ptr<Backend> open_with(Finder finder, const DeviceOptions& options);

}  // namespace quire::backend::native
