#include "backend/native/choice.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/ranges.h>

#include "support/fail.hpp"

namespace quire::backend::native {

namespace {

constexpr std::string_view no_adapter =
    "no adapter was found. Install your GPU's Vulkan driver, or Mesa's lavapipe to run on the CPU "
    "(mesa-vulkan-drivers, on most Linux systems; or quire-cpu-driver, with VK_DRIVER_FILES naming "
    "its lavapipe.json). In a container, NVIDIA's needs 'graphics' in NVIDIA_DRIVER_CAPABILITIES, "
    "and the package libegl1.";

bool on_cpu(const Candidate& candidate) { return candidate.adapter.kind == Adapter::Kind::cpu; }

/// Backends have only names in common, so adapters of one model are told apart by their order.
using Identity = std::pair<std::string, std::ptrdiff_t>;

Identity identity_of(std::span<const Candidate> all, std::size_t index) {
  const std::string& name = all[index].adapter.name;
  return {name, std::ranges::count_if(all.first(index), [&](const Candidate& earlier) {
            return earlier.adapter.name == name;
          })};
}

const Candidate* with_identity(std::span<const Candidate> all, const Identity& identity) {
  for (std::size_t i = 0; i < all.size(); ++i)
    if (identity_of(all, i) == identity) return &all[i];
  return nullptr;
}

/// An empty `part` is in every name.
const Candidate* first_named(std::span<const Candidate> all, std::string_view part) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  const auto match = std::ranges::find_if(all, [&](const Candidate& each) {
    return part.empty() || !std::ranges::search(each.adapter.name, part, {}, lower, lower).empty();
  });
  return match != all.end() ? &*match : nullptr;
}

/// What the backends that were asked have found.
class Survey {
 public:
  /// An empty `backend` allows all of them.
  Survey(const Machine& machine, const std::string& backend)
      : machine_(machine), finders_(machine.finders) {
    if (backend.empty()) return;
    const auto named = std::ranges::find(finders_, backend, &Finder::backend);
    if (named == finders_.end()) {
      std::vector<std::string> names;
      for (const Finder& finder : finders_) names.emplace_back(finder.backend);
      fail(Error::Kind::lost, "there is no backend '{}'; there is {}", backend, quoted_list(names));
    }
    finders_ = {named, 1};
  }

  void find_all() {
    machine_.add_cpu_driver();
    while (!is_complete()) ask_next();
  }

  /// Stops at a GPU with that in its name. With no name, only a discrete one cannot be bettered.
  void find(std::string_view part) {
    const auto has_gpu = [&] {
      const Candidate* match = first_named(all_, part);
      return match != nullptr && !on_cpu(*match);
    };
    const auto has_best = [&] {
      return has_gpu() && (!part.empty() || all_[0].adapter.kind == Adapter::Kind::discrete);
    };
    ask_next();
    if (!has_gpu() && machine_.add_cpu_driver()) start_again();
    while (!is_complete() && !has_best()) ask_next();
  }

  [[nodiscard]] const std::vector<Candidate>& all() const { return all_; }

  [[noreturn]] void refuse(std::string_view wanted) const {
    if (all_.empty()) fail(Error::Kind::lost, "{}\n  {}", no_adapter, fmt::join(reasons_, "\n  "));
    std::vector<std::string> names;
    names.reserve(all_.size());
    for (const Candidate& each : all_)
      names.push_back(fmt::format("{}: {}", names.size(), each.adapter.name));
    fail(Error::Kind::lost, "no adapter matches '{}'; there is {}", wanted, quoted_list(names));
  }

 private:
  [[nodiscard]] bool is_complete() const { return asked_ == finders_.size(); }

  void ask_next() {
    const Finder& finder = finders_[asked_];
    Candidates found = finder.find_adapters();
    asked_ = found.complete && !found.all.empty() ? finders_.size() : asked_ + 1;
    reasons_.push_back(fmt::format("{}: {}", finder.backend, found.reason));

    best_first(found.all);
    // The Vulkan loader may have found our CPU driver by itself as well.
    const auto repeats = std::ranges::unique(found.all, [](const Candidate& a, const Candidate& b) {
      return on_cpu(a) && on_cpu(b) && a.adapter.driver == b.adapter.driver;
    });
    found.all.erase(repeats.begin(), repeats.end());

    for (std::size_t i = 0; i < found.all.size(); ++i)
      if (with_identity(all_, identity_of(found.all, i)) == nullptr) all_.push_back(found.all[i]);
    best_first(all_);
  }

  void start_again() {
    asked_ = 0;
    all_.clear();
    reasons_.clear();
  }

  static void best_first(std::vector<Candidate>& all) {
    std::ranges::stable_sort(all, {}, [](const Candidate& each) { return each.adapter.kind; });
  }

  const Machine& machine_;
  std::span<const Finder> finders_;
  std::size_t asked_ = 0;
  std::vector<Candidate> all_;
  std::vector<std::string> reasons_;
};

Candidate choose_by_name(const Machine& machine, const std::string& backend,
                         const std::string& part) {
  Survey survey(machine, backend);
  survey.find(part);
  const Candidate* match = first_named(survey.all(), part);
  if (match == nullptr) survey.refuse(part);
  return *match;
}

/// The index is a place in `list`, whichever backend is then to drive that adapter.
Candidate choose_by_index(const Machine& machine, const std::string& backend, std::size_t index) {
  Survey listed(machine, machine.default_backend);
  listed.find_all();
  if (index >= listed.all().size()) listed.refuse(std::to_string(index));
  const Candidate& entry = listed.all()[index];
  if (backend.empty() || backend == entry.adapter.backend) return entry;

  Survey other(machine, backend);
  other.find_all();
  if (other.all().empty()) other.refuse(entry.adapter.name);
  const Candidate* same = with_identity(other.all(), identity_of(listed.all(), index));
  if (same == nullptr) {
    fail(Error::Kind::lost, "the backend '{}' cannot drive '{}'; use '{}'", backend,
         entry.adapter.name, entry.adapter.backend);
  }
  return *same;
}

}  // namespace

std::vector<Candidate> list(const Machine& machine) {
  Survey survey(machine, machine.default_backend);
  survey.find_all();
  if (survey.all().empty() && !machine.default_backend.empty()) survey.refuse("");
  return survey.all();
}

Candidate choose(const Machine& machine, const DeviceOptions& options) {
  const std::string& adapter = options.adapter.empty() ? machine.default_adapter : options.adapter;
  const std::string& backend = options.backend.empty() ? machine.default_backend : options.backend;
  // A longer number is part of a name, such as 4090.
  const bool is_index = !adapter.empty() && adapter.size() <= 2 &&
                        adapter.find_first_not_of("0123456789") == std::string::npos;
  return is_index ? choose_by_index(machine, backend, std::stoul(adapter))
                  : choose_by_name(machine, backend, adapter);
}

}  // namespace quire::backend::native
