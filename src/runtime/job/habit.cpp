#include "runtime/job/habit.hpp"

#include <algorithm>

namespace quire::runtime {

namespace {

/// About what the fastest device takes to run all the threads that it can hold.
constexpr Seconds least_fill_time{1e-6};
/// A job that comes only a few times is not held up to be timed.
constexpr u64 jobs_before_timing = 8;
/// What waiting adds to a time.
constexpr Seconds wait_time{50e-6};
/// A compile seems to take no time if the driver has kept its result from another process.
constexpr Seconds least_compile_time{0.02};
constexpr double compiles_to_repay = 5;

}  // namespace

Habit::Habit(const plan::Request& request) {
  for (std::size_t i = 0; i < request.operands.size(); ++i) {
    const plan::Operand& operand = request.operands[i];
    std::vector<u32> words(std::min(operand.value.size() / 4, operand.steady.size()));
    for (std::size_t w = 0; w < words.size(); ++w) words[w] = operand.word_at(4 * w);
    if (!words.empty()) uniforms_.push_back({i, std::move(words), ~plan::SteadyWords()});
  }
}

void Habit::count(const plan::Request& request) {
  ++jobs_;
  passes_ += request.passes;
  for (auto& [operand, first, steady] : uniforms_) {
    for (std::size_t w = 0; w < first.size(); ++w) {
      if (request.operands[operand].word_at(4 * w) != first[w]) steady.reset(w);
    }
  }
}

void Habit::note_fills(double fills) { least_time_ = fills * least_fill_time; }

void Habit::note_time(Seconds taken) { measured_time_ = taken - wait_time; }

bool Habit::asks_for_timing() {
  return jobs_ >= jobs_before_timing && !has_repaid_ && !std::exchange(has_asked_, true);
}

bool Habit::repays(Seconds compile_time) {
  const Seconds spent = std::max(least_time_, measured_time_) * static_cast<double>(passes_);
  return has_repaid_ |= spent >= compiles_to_repay * std::max(compile_time, least_compile_time);
}

void Habit::mark_steady_words(plan::Request& request) const {
  for (const Uniform& uniform : uniforms_)
    request.operands[uniform.operand].steady = uniform.steady;
}

}  // namespace quire::runtime
