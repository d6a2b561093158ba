#include "backend/web/promise.hpp"

#include <map>

#include <emscripten/bind.h>

namespace quire::backend::web {

namespace {

struct Waiting {
  const void* owner;
  std::function<void(val, std::string)> done;
};

std::map<double, Waiting>& waiting() {
  static std::map<double, Waiting> all;
  return all;
}

void settle(double ticket, val value, std::string reason) {
  if (auto entry = waiting().extract(ticket))
    entry.mapped().done(std::move(value), std::move(reason));
}

}  // namespace

EMSCRIPTEN_BINDINGS(quire_promise) { emscripten::function("quireSettle", &settle); }

void when_settled(const val& promise, const void* owner,
                  std::function<void(val, std::string)> done) {
  static double last_ticket = 0;
  waiting().emplace(++last_ticket, Waiting{owner, std::move(done)});
  glue().call<void>("watch", promise, last_ticket);
}

void forget(const void* owner) {
  std::erase_if(waiting(), [&](const auto& entry) { return entry.second.owner == owner; });
}

}  // namespace quire::backend::web
