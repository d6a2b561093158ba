#include <cstdio>
#include <limits>

#include "api/access.hpp"

namespace quire::detail {

namespace {

/// Those of the call's first `lines` that have not been.
void print(const Engine& engine, Outcome& outcome, std::span<const std::string> lines) {
  const std::size_t printed = outcome.lines_printed.exchange(lines.size());
  for (const std::string& line : lines.subspan(std::min(printed, lines.size()))) {
    if (engine.on_print()) {
      engine.on_print()(line);
    } else {
      std::puts(line.c_str());
    }
  }
}

void tell(const Engine& engine, Outcome& outcome) {
  // These come first, as a warning may be made to throw.
  if (!outcome.lines.empty()) print(engine, outcome, outcome.lines);
  if (outcome.warnings.empty() || outcome.was_told.exchange(true)) return;
  for (const std::string& warning : outcome.warnings) {
    if (engine.on_warning()) {
      engine.on_warning()(warning);
    } else {
      std::fprintf(stderr, "quire: warning: %s\n", warning.c_str());
    }
  }
}

}  // namespace

Completion::Completion(std::shared_ptr<Engine> engine, std::shared_ptr<Outcome> outcome)
    : engine_(std::move(engine)), outcome_(std::move(outcome)) {}

bool Completion::ready() const { return outcome_->ready; }

bool Completion::wait_for(Seconds timeout) const { return engine_->wait_for(*outcome_, timeout); }

void Completion::finish() const {
  engine_->wait_for(*outcome_, Seconds(std::numeric_limits<double>::infinity()));
  for (const std::shared_ptr<Outcome>& cause : outcome_->causes) tell(*engine_, *cause);
  tell(*engine_, *outcome_);
  for (const std::shared_ptr<Outcome>& cause : outcome_->causes) {
    if (cause->error) std::rethrow_exception(cause->error);
  }
  if (outcome_->error) std::rethrow_exception(outcome_->error);
}

void Completion::on_ready(std::function<void()> callback) const {
  engine_->on_ready(*outcome_, std::move(callback));
}

void Completion::stop() const { engine_->stop(*outcome_); }

void Completion::print_so_far() const {
  std::vector<std::string> lines;
  engine_->with_runtime([&](runtime::Runtime&) { lines = outcome_->lines; });
  print(*engine_, *outcome_, lines);
}

double Completion::fraction() const { return outcome_->fraction; }

Completion Completion::idle() const { return {engine_, engine_->start(await_idle)}; }

}  // namespace quire::detail
