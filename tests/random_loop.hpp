// Counted loops in every form, each as WGSL and as C++ that does the same.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "support/numbers.hpp"

namespace quire::test {

class RandomLoop {
 public:
  /// What an invocation is given, as the bits of the counter's type.
  struct Range {
    u32 first;
    u32 bound;
    u32 step;
    u32 offset;
  };
  /// What an invocation leaves: words that its loop reads and writes, and then its variables.
  struct State {
    std::array<u32, 8> own{};
    u32 sum = 0;
    u32 counter = 0;
    u32 walker = 0;
    u32 hidden = 0;
    u32 tally = 0;

    bool operator==(const State&) const = default;
  };

  /// An invocation's part of `cells`. Its counter starts in the middle.
  using Cells = std::array<u32, 20>;
  struct Outcome : State {
    Cells cells{};
    Range range{};

    u32* cell(u32 counter) {
      return counter - range.first + 9 < 19 ? &cells[counter - range.first + 9] : nullptr;
    }
  };

  explicit RandomLoop(u32 seed) : random_(seed) {
    for (u32& word : table_) word = pick(80);
    for (u32 count = 1 + pick(3); count > 0; --count) body_.push_back(statement());
  }

  /// Bound as `table`. Some of its words are out of range as indices into it.
  [[nodiscard]] const std::array<u32, 64>& table() const { return table_; }

  std::string source() {
    const std::string type = counter_is_signed_ ? "i32" : "u32";
    const std::string compared = test_is_signed_ ? "i32" : "u32";
    const std::string step =
        fixed_step_
            ? fmt::format("bitcast<{}>({}u)", type, *fixed_step_)
            : fmt::format("{}({})", type, one_of({"ranges[me].z", "range.z", "step_of(me)"}));
    const std::string update = subtracts_     ? "i -= " + step
                               : pick(2) == 0 ? "i += " + step
                                              : "i = " + step + " + i";
    const std::string position =
        fmt::format("{}(i{})", compared, has_offset_ ? " + " + type + "(range.w)" : "");
    const std::string bound = fmt::format("{}({})", compared, one_of({"ranges[me].y", "range.y"}));
    return fmt::format(R"(
struct State {{ own: array<u32, 8>, sum: u32, counter: u32, walker: u32, hidden: u32, tally: atomic<u32> }}
@group(0) @binding(0) var<storage, read> ranges: array<vec4u>;
@group(0) @binding(1) var<storage, read> table: array<u32>;
@group(0) @binding(2) var<storage, read_write> states: array<State>;
@group(0) @binding(3) var<storage, read_write> cells: array<u32>;
var<private> sum: u32;
var<private> hidden: u32;
fn step_of(me: u32) -> u32 {{ return ranges[me].z; }}
fn at(k: u32) -> u32 {{ if k % 5 == 0 {{ return 9; }} return table[k % 64]; }}
fn own(me: u32, k: u32) -> u32 {{ return states[me].own[k % 8]; }}
fn set_own(me: u32, k: u32, value: u32) {{ states[me].own[k % 8] = value; }}
fn with_hidden(k: u32) -> u32 {{ return table[(k + hidden) % 64]; }}
fn bump(p: ptr<function, u32>) {{ *p += 3; }}
fn run(me: u32) {{
  var range = ranges[me];
  var i = {}(range.x);
  var walker = 0u;
  let middle = 20 * me + 9;
  {}
  states[me].counter = u32(i);
  states[me].walker = walker;
}}
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
  if id.x >= arrayLength(&states) {{ return; }}
  _ = table[0] + arrayLength(&cells);
  run(id.x);
  states[id.x].sum = sum;
  states[id.x].hidden = hidden;
}})",
                       type, loop(position, bound, update));
  }

  /// One for which the loop ends soon, often at an edge of its type, and what the loop leaves.
  std::pair<Range, Outcome> example() {
    for (;;) {
      Range range{.step = fixed_step_.value_or(any_step()),
                  .offset = has_offset_ ? near_edge() : 0};
      const u32 length = (subtracts_ ? 0 - range.step : range.step) * pick(21);
      const u32 start = pick(2) == 0 ? near_edge() : near_edge() - length;
      range.first = start - range.offset;
      range.bound = pick(8) == 0 ? near_edge() : start + length + pick(3) - 1;
      if (const std::optional state = run(range)) return {range, *state};
    }
  }

 private:
  enum class Form : std::uint8_t { for_, while_, test_after_update, break_if, return_ };
  enum class Flow : std::uint8_t { next, continue_, break_, return_ };
  struct Statement {
    std::string text;
    /// It is given the counter, which the text calls `k`.
    std::function<Flow(Outcome&, u32)> run;
  };

  /// Each is at the place of its opposite with the lowest bit flipped.
  static constexpr std::array comparisons{"<", ">=", ">", "<=", "!=", "=="};
  static constexpr std::array mirrored{">", "<=", "<", ">=", "!=", "=="};
  static constexpr u32 most_turns = 70;

  u32 pick(u32 count) { return static_cast<u32>(random_() % count); }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[pick(static_cast<u32>(choices.size()))];
  }
  u32 near_edge() {
    const u32 edge = one_of({0U, 0U, 1U << 31, 40U});
    return edge + pick(19) - 9;
  }
  u32 any_step() {
    const u32 size = one_of({1U, 1U, 1U, 2U, 3U, 256U, 0U, 0x2492'4925U, 0x5555'5556U, 1U << 31});
    return pick(3) == 0 ? 0 - size : size;
  }
  [[nodiscard]] u32 word(u32 index) const { return index < table_.size() ? table_[index] : 0; }

  std::string condition(const std::string& position, const std::string& bound, bool to_go_on) {
    const bool negated = pick(4) == 0;
    const u32 which = comparison_ ^ (to_go_on == negated ? 1 : 0);
    std::string text = pick(2) == 0 ? fmt::format("({} {} {})", position, comparisons[which], bound)
                                    : fmt::format("({} {} {})", bound, mirrored[which], position);
    if (negated) text.insert(0, "!");
    if (has_second_term_) text += to_go_on ? " && sum % 23 != 22" : " || sum % 23 == 22";
    return text;
  }

  std::string loop(const std::string& position, const std::string& bound,
                   const std::string& update) {
    std::string body = "let k = u32(i);";
    for (const Statement& statement : body_) body += "\n    " + statement.text;
    const std::string test = condition(position, bound, form_ <= Form::while_);
    switch (form_) {
      case Form::for_: return fmt::format("for (; {}; {}) {{ {} }}", test, update, body);
      case Form::while_: return fmt::format("while {} {{ {} {}; }}", test, body, update);
      case Form::test_after_update:
        return fmt::format("loop {{ {}; if {} {{ break; }} {} }}", update, test, body);
      case Form::break_if:
        return fmt::format("loop {{ {} continuing {{ {}; break if {}; }} }}", body, update, test);
      default:
        return fmt::format("for (;; {}) {{ if {} {{ hidden += u32(i) + table[i]; return; }} {} }}",
                           update, test, body);
    }
  }

  Statement statement() {
    const auto plain = [](std::string text, const std::function<void(Outcome&, u32)>& work) {
      return Statement{std::move(text), [work](Outcome& s, u32 k) {
                         work(s, k);
                         return Flow::next;
                       }};
    };
    switch (pick(23)) {
      case 0:
        return plain("sum = sum * 31 + k;", [](Outcome& s, u32 k) { s.sum = s.sum * 31 + k; });
      case 1:
        return plain("sum = sum * 31 + table[table[k % 64]];",
                     [this](Outcome& s, u32 k) { s.sum = s.sum * 31 + word(word(k % 64)); });
      case 2:
        return plain("sum = sum * 7 + table[i];",
                     [this](Outcome& s, u32 k) { s.sum = s.sum * 7 + word(k); });
      case 3:
        return plain(
            "states[me].own[k % 8] += states[me].own[(k + 7) % 8] + table[k % 64];",
            [this](Outcome& s, u32 k) { s.own[k % 8] += s.own[(k + 7) % 8] + word(k % 64); });
      case 4:
        return plain(
            "set_own(me, k + 1, own(me, k) * 3 + own(me, 0) + at(k));", [this](Outcome& s, u32 k) {
              s.own[(k + 1) % 8] = s.own[k % 8] * 3 + s.own[0] + (k % 5 == 0 ? 9 : word(k % 64));
            });
      case 5:
        return plain("sum += table[walker]; walker += 2; sum ^= table[walker];",
                     [this](Outcome& s, u32) {
                       s.sum = (s.sum + word(s.walker)) ^ word(s.walker + 2);
                       s.walker += 2;
                     });
      case 6:
        return plain("if k % 3 == 1 { walker++; sum += table[k % 61]; } sum += table[walker];",
                     [this](Outcome& s, u32 k) {
                       s.walker += k % 3 == 1 ? 1 : 0;
                       s.sum += (k % 3 == 1 ? word(k % 61) : 0) + word(s.walker);
                     });
      case 7:
        return plain("bump(&walker); sum += table[walker];", [this](Outcome& s, u32) {
          s.walker += 3;
          s.sum += word(s.walker);
        });
      case 8:
        return plain("hidden += with_hidden(k);",
                     [this](Outcome& s, u32 k) { s.hidden += word((k + s.hidden) % 64); });
      case 9:
        return plain("sum += atomicAdd(&states[me].tally, table[k % 64]) * 3;",
                     [this](Outcome& s, u32 k) {
                       s.sum += 3 * std::exchange(s.tally, s.tally + word(k % 64));
                     });
      case 10:
        return plain("{ var j = k % 64; if sum % 2 == 0 { j /= 2; } sum += table[j] / (k % 4); }",
                     [this](Outcome& s, u32 k) {
                       s.sum += word(k % 64 / (s.sum % 2 == 0 ? 2 : 1)) / std::max(k % 4, 1U);
                     });
      case 11:
        return plain("for (var j = 0u; j < 2; j++) { sum = sum * 5 + table[k % 32 * 2 + j]; }",
                     [this](Outcome& s, u32 k) {
                       for (u32 j = 0; j < 2; ++j) s.sum = s.sum * 5 + word(k % 32 * 2 + j);
                     });
      case 12:
        return plain("switch k % 4 { case 0: { break; } default: { sum += table[k % 64]; } }",
                     [this](Outcome& s, u32 k) { s.sum += k % 4 == 0 ? 0 : word(k % 64); });
      case 13:
        return {"if table[k % 64] < 4 { break; }",
                [this](Outcome&, u32 k) { return word(k % 64) < 4 ? Flow::break_ : Flow::next; }};
      case 14:
        return {"if table[k % 63] > 76 { return; }",
                [this](Outcome&, u32 k) { return word(k % 63) > 76 ? Flow::return_ : Flow::next; }};
      case 15:
        return plain("sum = sum * 3 + table[range.y % 70 - (k - range.x) * 2];",
                     [this](Outcome& s, u32 k) {
                       s.sum = s.sum * 3 + word(s.range.bound % 70 - (k - s.range.first) * 2);
                     });
      case 16:
        return plain(
            "sum = sum * 3 + table[(i32(k - range.x) << (range.y % 3)) + i32(range.x % 70) - 3];",
            [this](Outcome& s, u32 k) {
              s.sum = s.sum * 3 +
                      word(((k - s.range.first) << s.range.bound % 3) + s.range.first % 70 - 3);
            });
      case 17:
        return plain("sum = sum * 3 + table[(range.y % 4) * 0x24924925u * (k - range.x) + 20];",
                     [this](Outcome& s, u32 k) {
                       s.sum = s.sum * 3 +
                               word(s.range.bound % 4 * 0x2492'4925U * (k - s.range.first) + 20);
                     });
      case 18:
      case 19:
      case 20: return update_cell(pick(3) == 0 ? 1 : 0);
      default:
        return {"if k % 7 == 3 { sum++; continue; } sum += table[k % 59];",
                [this](Outcome& s, u32 k) {
                  s.sum += k % 7 == 3 ? 1 : word(k % 59);
                  return k % 7 == 3 ? Flow::continue_ : Flow::next;
                }};
    }
  }

  /// It reads the counter's own cell, and writes the one that is `ahead` of that.
  static Statement update_cell(u32 ahead) {
    return {fmt::format("if k - range.x + 9 < 19 {{ sum += cells[k + (middle - range.x)] % 5 + 1; "
                        "cells[k + (middle - range.x){}] += sum; }}",
                        ahead == 0 ? "" : " + 1"),
            [ahead](Outcome& s, u32 k) {
              if (u32* cell = s.cell(k)) {
                s.sum += *cell % 5 + 1;
                cell[ahead] += s.sum;
              }
              return Flow::next;
            }};
  }

  [[nodiscard]] bool passes(const Range& range, u32 counter, const Outcome& state) const {
    const auto number = [&](u32 bits) {
      return test_is_signed_ ? i64{static_cast<std::int32_t>(bits)} : i64{bits};
    };
    const i64 a = number(counter + range.offset);
    const i64 b = number(range.bound);
    const std::array results{(a < b), a >= b, (a > b), a <= b, a != b};
    return results[comparison_] && !(has_second_term_ && state.sum % 23 == 22);
  }

  [[nodiscard]] std::optional<Outcome> run(const Range& range) const {
    Outcome state;
    state.range = range;
    u32 counter = range.first;
    const auto update = [&] { counter += subtracts_ ? 0 - range.step : range.step; };
    const auto ended = [&](Flow flow) {
      state.counter = flow == Flow::break_ ? counter : 0;
      if (flow != Flow::break_) state.walker = 0;
      return state;
    };
    for (u32 turn = 0; turn < most_turns; ++turn) {
      if (form_ == Form::test_after_update) update();
      if (form_ != Form::break_if && !passes(range, counter, state)) {
        if (form_ == Form::return_) state.hidden += counter + word(counter);
        return ended(form_ == Form::return_ ? Flow::return_ : Flow::break_);
      }
      Flow flow = Flow::next;
      for (std::size_t i = 0; i < body_.size() && flow == Flow::next; ++i)
        flow = body_[i].run(state, counter);
      if (flow >= Flow::break_) return ended(flow);
      if (form_ != Form::test_after_update && (form_ != Form::while_ || flow == Flow::next))
        update();
      if (form_ == Form::break_if && !passes(range, counter, state)) return ended(Flow::break_);
    }
    return std::nullopt;
  }

  std::mt19937 random_;
  Form form_ = static_cast<Form>(pick(5));
  u32 comparison_ = pick(5);
  bool counter_is_signed_ = pick(2) == 0;
  bool test_is_signed_ = counter_is_signed_ != (pick(5) == 0);
  bool subtracts_ = pick(2) == 0;
  bool has_offset_ = pick(4) == 0;
  bool has_second_term_ = pick(5) == 0;
  std::optional<u32> fixed_step_ = pick(3) == 0 ? std::optional(any_step()) : std::nullopt;
  std::array<u32, 64> table_{};
  std::vector<Statement> body_;
};

}  // namespace quire::test
