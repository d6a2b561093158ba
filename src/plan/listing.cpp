#include <fmt/ranges.h>

#include "plan/steps.hpp"

namespace quire::plan {

namespace {

constexpr std::size_t most_lines = 24;

class Listing {
 public:
  explicit Listing(const Plan& plan) : plan_(plan) {}

  std::string text() {
    for (const Scratch& scratch : plan_.scratch) {
      text_ += fmt::format("allocate <{}>: {}{}\n", scratch.name, readable_bytes(scratch.bytes),
                           scratch.is_spilled ? " of host memory" : "");
    }
    for (const TextureScratch& texture : plan_.textures) {
      text_ += fmt::format("allocate <{}>: {}\n", plan_.job.handles[texture.handle].name,
                           describe(texture.shape));
    }
    section("first", plan_.load);
    rounds();
    section("after the last pass", plan_.after_passes);
    section("then, even if it failed or was stopped", plan_.write_back);
    section("last", plan_.finish);
    return std::move(text_);
  }

 private:
  void rounds() {
    const u32 first = plan_.first_round ? 1 : 0;
    const u32 end = plan_.rounds() - (plan_.last_round ? 1 : 0);
    const auto period = static_cast<u32>(plan_.cycle.size());
    const std::string_view word = plan_.passes_in(0) > 1 ? "trip" : "pass";
    const auto one = [&](u32 n) { return fmt::format("{} {}", word, n + 1); };
    if (plan_.first_round) section(one(0), *plan_.first_round);
    for (u32 n = first; n < std::min(first + period, end); ++n) {
      const u32 last = n + (end - 1 - n) / period * period;
      section(last == n ? one(n)
                        : fmt::format("every {}{} from {} to {}", period > 1 ? "other " : "", word,
                                      n + 1, last + 1),
              plan_.round(n));
    }
    if (plan_.last_round) section(one(end), *plan_.last_round);
  }

  void section(const std::string& title, const Steps& steps) {
    if (!steps.empty()) text_ += title + ":\n";
    for (const Step& step : std::span(steps).first(std::min(steps.size(), most_lines)))
      text_ += "  " + std::visit([&](const auto& one) { return line(one); }, step) + "\n";
    if (steps.size() > most_lines)
      text_ += fmt::format("  and {} more\n", steps.size() - most_lines);
  }

  [[nodiscard]] std::string operand(u32 index) const {
    // A writer's name stands for the memory that a reader shares with it.
    std::string name = "grid";
    for (const std::vector<Job::Bound>* all : {&plan_.job.bound, &plan_.job.idle_outputs}) {
      for (const Job::Bound& bound : *all) {
        if (bound.given == index && (name == "grid" || bound.written)) name = bound.name;
      }
    }
    for (const Job::Handle& handle : plan_.job.handles) {
      if (handle.given == index) name = handle.name;
    }
    return name;
  }

  [[nodiscard]] std::string surface(Surface at) const {
    if (at.in != Surface::In::scratch) return operand(at.index);
    return "<" + plan_.job.handles[plan_.textures[at.index].handle].name + ">";
  }

  [[nodiscard]] std::string place(const Place& at) const {
    if (at.in == Place::In::shared)
      return fmt::format("<{} on the host>[0:{}]", plan_.job.bound[at.index].name, at.bytes);
    const std::string name = at.in == Place::In::scratch ? "<" + plan_.scratch[at.index].name + ">"
                             : at.in == Place::In::spare ? "<the other side, on the host>"
                                                         : operand(at.index);
    return fmt::format("{}[{}:{}]", name, at.offset, at.offset + at.bytes);
  }

  [[nodiscard]] std::string line(const step::Move& move) const {
    const char* verb = move.from.is_on_host() ? "upload"
                       : move.to.is_on_host() ? "download"
                                              : "copy";
    const bool converts =
        move.from.in == Place::In::converted || move.to.in == Place::In::converted;
    return fmt::format("{} {} to {}{}", verb, place(move.from), place(move.to),
                       converts ? ", converting it" : "");
  }
  [[nodiscard]] std::string line(const step::ReadLines& read) const {
    return "read what was printed from " + place(read.lines);
  }
  [[nodiscard]] std::string line(const step::CheckNotes& check) const {
    return "fail if there is a report in " + place(check.header);
  }
  [[nodiscard]] std::string line(const step::Zero& zero) const {
    return "zero " + place(zero.place);
  }
  [[nodiscard]] std::string line(const step::MoveTexels& move) const {
    const char* verb = move.from.in == Surface::In::host ? "upload"
                       : move.to.in == Surface::In::host ? "download"
                                                         : "copy";
    return fmt::format("{} {} to {}", verb, surface(move.from), surface(move.to));
  }
  [[nodiscard]] std::string line(step::ZeroTexels zero) const {
    return "zero " + surface(zero.surface);
  }
  [[nodiscard]] std::string line(step::Pack pack) const { return "pack " + operand(pack.operand); }
  [[nodiscard]] std::string line(step::Unpack unpack) const {
    return "unpack " + operand(unpack.operand);
  }
  [[nodiscard]] std::string line(const step::Fold& fold) const {
    return "read the grid from " + place(fold.count);
  }
  [[nodiscard]] std::string line(const step::Check& check) const {
    return "fail if an access out of range is noted in " + place(check.fault);
  }
  [[nodiscard]] std::string line(const step::Dispatch& dispatch) const {
    const Bindings& bindings = plan_.bindings[dispatch.bindings];
    std::vector<std::string> places;
    for (const Place& bound : bindings.places) {
      if (bound.in != Place::In::immediates && bound.in != Place::In::folded)
        places.push_back(place(bound));
    }
    for (const Surface handle : bindings.handles) places.push_back(surface(handle));
    return fmt::format(
        "dispatch shader {} in {} on {}", bindings.shader + 1,
        dispatch.blocks ? fmt::format("{} blocks", fmt::join(*dispatch.blocks, " x ")) : "the grid",
        fmt::join(places, ", "));
  }

  const Plan& plan_;
  std::string text_;
};

}  // namespace

std::string list_steps(const Plan& plan) { return Listing(plan).text(); }

}  // namespace quire::plan
