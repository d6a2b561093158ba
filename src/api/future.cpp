#include <cstdio>
#include <limits>

#include "api/access.hpp"

namespace quire::detail {

Completion::Completion(std::shared_ptr<Engine> engine, std::shared_ptr<Outcome> outcome)
    : engine_(std::move(engine)), outcome_(std::move(outcome)) {}

bool Completion::ready() const { return outcome_->ready; }

bool Completion::wait_for(Seconds timeout) const { return engine_->wait_for(*outcome_, timeout); }

void Completion::finish() const {
  engine_->wait_for(*outcome_, Seconds(std::numeric_limits<double>::infinity()));
  if (!outcome_->warnings.empty() && !outcome_->warnings_told.exchange(true)) {
    for (const std::string& warning : outcome_->warnings) {
      if (engine_->on_warning()) {
        engine_->on_warning()(warning);
      } else {
        std::fprintf(stderr, "quire: warning: %s\n", warning.c_str());
      }
    }
  }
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
