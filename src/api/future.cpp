#include <cstdio>
#include <limits>

#include "api/access.hpp"

namespace quire::detail {

namespace {

void tell(const Engine& engine, Outcome& outcome) {
  if ((outcome.warnings.empty() && outcome.lines.empty()) || outcome.was_told.exchange(true))
    return;
  for (const std::string& warning : outcome.warnings) {
    if (engine.on_warning()) {
      engine.on_warning()(warning);
    } else {
      std::fprintf(stderr, "quire: warning: %s\n", warning.c_str());
    }
  }
  for (const std::string& line : outcome.lines) {
    if (engine.on_print()) {
      engine.on_print()(line);
    } else {
      std::puts(line.c_str());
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

double Completion::fraction() const { return outcome_->fraction; }

Completion Completion::idle() const { return {engine_, engine_->start(await_idle)}; }

}  // namespace quire::detail
