#include "runtime/job/prepared.hpp"

#include <algorithm>

#include "runtime/job/summaries.hpp"
#include "support/trace.hpp"

namespace quire::runtime {

namespace {

/// Enough for the steps of a long sequence. Entries for arrays that are gone only take room.
constexpr std::size_t most_prepared = 512;

void describe_operand(plan::Operand& operand, const Argument& argument) {
  if (!operand.on_device()) {
    operand.element = argument.host.element;
    // An array in another layout is a space of its own.
    operand.memory = argument.repacking ? reinterpret_cast<std::uintptr_t>(argument.repacking.get())
                                        : argument.host.space;
    operand.address = argument.host.address;
    operand.bytes = argument.host.bytes;
    operand.original = argument.repacking ? &argument.repacking->original() : nullptr;
    if (operand.kind == Binding::Kind::uniform) operand.value = bytes_of(argument.host);
    return;
  }
  if (operand.handle) {
    operand.memory = argument.texture ? argument.texture->identity : 0;
    return;
  }
  const Storage& storage = *argument.view.storage;
  operand.uses = storage.uses();
  operand.mirroring = storage.mirroring;
  operand.element = argument.view.element;
  operand.memory = storage.identity();
  operand.address = argument.view.window.offset;
  operand.bytes = argument.view.bytes();
  operand.page_bytes = storage.page_bytes();
  operand.capacity_bytes = storage.capacity_bytes();
  operand.joined_bytes = storage.joined_bytes();
  if (!operand.remarks || operand.remarks->triple_scalar_bytes == 0) return;
  const u32 scalar_bytes = operand.remarks->triple_scalar_bytes;
  operand.triples = {scalar_bytes, static_cast<u32>(operand.address % (u64{3} * scalar_bytes))};
  operand.address = (operand.address - operand.triples.skipped_bytes) / 3 * 4;
  operand.bytes = operand.bytes / 3 * 4;
}

/// A plan depends on where host memory is only if some of it overlaps.
bool stands_apart(const plan::Operand& operand, const plan::Request& request) {
  return operand.original == nullptr &&
         std::ranges::none_of(request.operands, [&](const plan::Operand& other) {
           return &other != &operand && other.overlaps(operand);
         });
}

enum class Key : std::uint8_t { of_sizes, of_plan };

/// That of a plan has all that it depends on, but for free memory and its assumptions. It is empty
/// for a job that is not worth keeping.
std::string key_of(const plan::Request& request, Key kind) {
  if (kind == Key::of_plan && request.part) return {};
  std::string key;
  key.reserve(256);
  const auto add = [&](std::initializer_list<u64> words, std::string_view text) {
    key.append(reinterpret_cast<const char*>(words.begin()), words.size() * sizeof(u64));
    key.append(text).push_back('\0');
  };
  const auto add_operand = [&](const plan::Operand& operand) {
    const bool is_placed = kind == Key::of_plan && operand.on_device();
    add({is_placed ? operand.memory : 0, is_placed ? operand.address : 0, operand.bytes,
         operand.element.bytes | static_cast<u64>(operand.element.scalar) << 32 |
             static_cast<u64>(operand.kind) << 40},
        operand.name);
    if (operand.element.record != nullptr)
      add({reinterpret_cast<std::uintptr_t>(operand.element.record)}, "r");
    if (const auto& remarks = operand.remarks) {
      add({remarks->has_bytes_for_floats ? 1U : 0U, remarks->has_other_floats ? 1U : 0U,
           remarks->left_out.size(), operand.triples.scalar_bytes, operand.triples.skipped_bytes},
          remarks->misplaced);
      for (const std::string& member : remarks->left_out) add({}, member);
    }
    if (!operand.handle) return;
    const auto& [sampling, shape, part, uses] = *operand.handle;
    const auto [filter, between_levels, address, compare] = sampling.value_or(Sampling{});
    add({reinterpret_cast<std::uintptr_t>(shape.format), shape.axes, shape.size[0], shape.size[1],
         shape.size[2], part.first_level, part.levels, part.first_layer, part.layers, filter,
         between_levels, address[0], address[1], address[2], compare},
        "h");
  };
  for (const plan::Operand& operand : request.operands) {
    if (kind == Key::of_plan && !operand.on_device() && !stands_apart(operand, request)) return {};
    add_operand(operand);
  }
  for (const plan::GridRequest* grid : {&request.over, &request.groups}) {
    if (grid->size) {
      const auto [x, y, z] = *grid->size;
      add({static_cast<u64>(x), static_cast<u64>(y), static_cast<u64>(z)}, "");
    }
    if (grid->array) add_operand(*grid->array);
    key.push_back(grid->size ? '+' : grid->array ? '*' : '-');
  }
  add({kind == Key::of_plan ? request.passes : 0, request.checked ? 1U : 0U},
      request.ping_pong.from);
  return key + request.ping_pong.to;
}

u64 count_dispatches(const plan::Plan& plan) {
  const auto in_a_round = std::ranges::count_if(plan.round(0), [](const plan::Step& step) {
    return std::holds_alternative<plan::step::Dispatch>(step);
  });
  return static_cast<u64>(in_a_round) * plan.rounds();
}

/// Only SPIR-V can keep the bits of its results the same.
bool can_tailor(const Call& call, const Capabilities& device) {
  return device.takes_spirv() && call.kernel->author() == Pipelines::Author::user;
}

std::shared_ptr<Habit> habit_of(const Call& call, const Capabilities& device) {
  if (!can_tailor(call, device)) return nullptr;
  Pipelines& kernel = *call.kernel;
  if (kernel.habits.size() >= most_prepared) kernel.habits.clear();
  std::shared_ptr<Habit>& habit = kernel.habits[key_of(call.request, Key::of_sizes)];
  if (!habit) habit = std::make_shared<Habit>(call.request);
  return habit;
}

/// Gives whether the call has only now become so.
bool tailor_if_due(Call& call, Habit* habit) {
  const Pipelines& kernel = *call.kernel;
  const bool is_due = habit != nullptr && !call.request.tailored &&
                      kernel.forced.tailored.value_or(habit->repays(kernel.tailoring_cost()));
  call.request.tailored |= is_due;
  return is_due;
}

/// Fills in the sizes and places of the call's operands as they are now, and plans it.
Task<plan::Plan> plan_call(Runtime& runtime, Call& call, Capabilities device, u64 free_bytes,
                           Earlier earlier) {
  describe(call);
  const auto attempt = [&] {
    const trace::Span span("plan", call.kernel->program().entry_point().name);
    return plan::plan_job(call.kernel->program(), call.request, device, free_bytes,
                          call.kernel->forced);
  };
  std::optional<plan::SummariesWanted> wanted;
  try {
    co_return attempt();
  } catch (const plan::SummariesWanted& thrown) {
    wanted = thrown;
  }
  std::vector<const plan::Job*> jobs;
  for (const std::shared_ptr<Prepared>& one : earlier) jobs.push_back(&one->plan.job);
  std::vector summaries = co_await summarize(runtime, call, *wanted, jobs);
  call.request.summaries = std::make_shared<std::vector<plan::Summary>>(std::move(summaries));
  co_return attempt();
}

/// With enough passes, the first job of its size is long enough by itself.
Task<plan::Plan> plan_and_tailor(Runtime& runtime, Call& call, Capabilities device, u64 free_bytes,
                                 Earlier earlier, Habit* habit) {
  if (habit != nullptr) habit->mark_steady_words(call.request);
  plan::Plan plan = co_await plan_call(runtime, call, device, free_bytes, earlier);
  if (habit != nullptr) habit->note_fills(plan::fills_of(call.kernel->program(), plan.job, device));
  if (!tailor_if_due(call, habit)) co_return plan;
  co_return co_await plan_call(runtime, call, device, free_bytes, earlier);
}

Task<std::shared_ptr<Prepared>> build(Runtime& runtime, Call& call, Capabilities device,
                                      u64 free_bytes, Earlier earlier, Habit* habit) {
  plan::Plan plan = co_await plan_and_tailor(runtime, call, device, free_bytes, earlier, habit);
  const auto prepared = std::make_shared<Prepared>(Prepared{std::move(plan)});
  for (const passes::Shape& shape : prepared->plan.shaders)
    prepared->builds.push_back(call.kernel->build(runtime.context, shape));
  prepared->dispatches = count_dispatches(prepared->plan);
  for (const plan::Scratch& scratch : prepared->plan.scratch)
    prepared->scratch_bytes += plan::buffer_bytes_for(scratch.bytes);
  for (const plan::TextureScratch& texture : prepared->plan.textures)
    prepared->scratch_bytes += texture.shape.bytes();
  call.kernel->warn(runtime.context, prepared->plan.warnings);
  co_return prepared;
}

/// Not if it was made to suit the memory that was free, or what was in an array.
bool is_worth_keeping(const plan::Plan& plan) {
  return !plan.trip && !plan.job.summaries &&
         std::ranges::none_of(plan.scratch, &plan::Scratch::is_spilled);
}

bool still_serves(const Prepared& kept, const plan::Request& request, u64 free_bytes) {
  const auto holds = [&](const plan::Assumption& one) { return one.holds_for(request); };
  return kept.plan.job.tailored == request.tailored && kept.scratch_bytes <= free_bytes &&
         std::ranges::all_of(kept.plan.assumptions, holds) &&
         std::ranges::none_of(kept.builds, has_failed);
}

/// Keeps it under `key`, if that is worth while.
std::shared_ptr<Prepared> keep(Call& call, std::string key, std::shared_ptr<Prepared> prepared,
                               std::shared_ptr<Habit> habit) {
  auto& kept = call.kernel->prepared;
  if (habit && !prepared->plan.job.tailored) habit->has_general_shaders = true;
  prepared->habit = std::move(habit);
  if (key.empty() || !is_worth_keeping(prepared->plan)) return prepared;
  if (kept.size() >= most_prepared) kept.clear();
  return kept.insert_or_assign(std::move(key), std::move(prepared)).first->second;
}

/// For the time that its tailored shaders take to build.
Task<std::shared_ptr<Prepared>> untailored(Runtime& runtime, Call& call, Earlier earlier,
                                           std::string key, std::shared_ptr<Habit> habit) {
  call.request.tailored = false;
  if (!key.empty()) key += '\0';
  const auto& kept = call.kernel->prepared;
  const u64 free_bytes = runtime.pool.free_bytes();
  if (const auto found = kept.find(key);
      found != kept.end() && still_serves(*found->second, call.request, free_bytes))
    co_return found->second;
  auto built =
      co_await build(runtime, call, runtime.context.capabilities, free_bytes, earlier, nullptr);
  co_return keep(call, std::move(key), std::move(built), std::move(habit));
}

/// Copies, since a job that does not run must change nothing. They are by kernel and sizes.
using ImaginedHabits = decltype(Pipelines::habits);

Habit* habit_if_it_ran(Call& call, const Capabilities& device, ImaginedHabits& imagined) {
  describe(call);
  if (!can_tailor(call, device)) return nullptr;
  const std::string key = key_of(call.request, Key::of_sizes);
  std::shared_ptr<Habit>& habit =
      imagined[fmt::format("{} {}", reinterpret_cast<std::uintptr_t>(call.kernel.get()), key)];
  if (!habit) {
    const auto& habits = call.kernel->habits;
    const auto found = habits.find(key);
    habit = std::make_shared<Habit>(found != habits.end() ? *found->second : Habit(call.request));
  }
  habit->count(call.request);
  return habit.get();
}

Task<plan::Plan> plan_if_it_ran(Runtime& runtime, Call& call, Earlier earlier,
                                ImaginedHabits& imagined) {
  const Capabilities& device = runtime.context.capabilities;
  Habit* const habit = habit_if_it_ran(call, device, imagined);
  return plan_and_tailor(runtime, call, device, runtime.pool.free_bytes(), earlier, habit);
}

}  // namespace

void describe(Call& call) {
  if ((call.request.sanitize || call.kernel->forced.sanitized) &&
      !call.kernel->program().is_sanitized())
    call.kernel = std::shared_ptr(call.kernel->sanitized());
  for (std::size_t i = 0; i < call.request.operands.size(); ++i)
    describe_operand(call.request.operands[i], call.arguments[i]);
  for (plan::GridRequest* grid : {&call.request.over, &call.request.groups}) {
    if (grid->array) describe_operand(*grid->array, call.arguments.back());
  }
}

Task<std::shared_ptr<Prepared>> prepare(Runtime& runtime, Call& call, Earlier earlier,
                                        bool wants_best) {
  describe(call);
  const Capabilities& device = runtime.context.capabilities;
  std::string key = key_of(call.request, Key::of_plan);
  auto& kept = call.kernel->prepared;
  const auto found = kept.find(key);
  const std::shared_ptr<Habit> habit =
      found != kept.end() ? found->second->habit : habit_of(call, device);
  if (habit) habit->count(call.request);
  tailor_if_due(call, habit.get());
  const u64 free_bytes = runtime.pool.free_bytes();
  std::shared_ptr<Prepared> prepared = found != kept.end() ? found->second : nullptr;
  if (!prepared || !still_serves(*prepared, call.request, free_bytes)) {
    prepared = co_await build(runtime, call, device, free_bytes, earlier, habit.get());
    keep(call, key, prepared, habit);
  }
  if (prepared->is_built() || wants_best || !call.request.tailored || !habit->has_general_shaders ||
      call.kernel->forced.tailored) {
    co_return prepared;
  }
  co_return co_await untailored(runtime, call, earlier, std::move(key), habit);
}

Task<std::shared_ptr<Prepared>> prepare_with_pages(Runtime& runtime, Call& call, u64 page_bytes) {
  Capabilities device = runtime.context.capabilities;
  device.page_bytes = page_bytes;
  device.allocation_bytes = 0;
  // Another program may have taken what the limit allows, and then the job may have to stream.
  co_await runtime.pool.give_back_idle();
  const u64 free_bytes =
      std::min(runtime.pool.free_bytes(), runtime.context.backend->spare_bytes());
  std::shared_ptr<Prepared> prepared =
      co_await build(runtime, call, device, free_bytes, {}, nullptr);
  co_await runtime.context.scheduler.until([&] { return prepared->is_built(); });
  prepared->check_builds();
  co_return prepared;
}

Task<> await_builds(Runtime& runtime, std::vector<Build> builds) {
  const Prepared all{.plan = {}, .builds = std::move(builds)};
  co_await runtime.context.scheduler.step_aside([&] { return all.is_built(); });
  all.check_builds();
}

Task<> build_ahead(Runtime& runtime, Call& call) {
  const Capabilities& device = runtime.context.capabilities;
  ImaginedHabits imagined;
  Habit* const counted = habit_if_it_ran(call, device, imagined);
  const auto prepared =
      co_await build(runtime, call, device, runtime.pool.free_bytes(), {}, counted);
  co_await await_builds(runtime, prepared->builds);
}

Task<std::string> explain(Runtime& runtime, Call& call) {
  ImaginedHabits imagined;
  const plan::Plan plan = co_await plan_if_it_ran(runtime, call, {}, imagined);
  co_return plan::explain(call.kernel->program(), plan);
}

Task<> explain_steps(Runtime& runtime, std::span<Call> calls, std::string& text) {
  ImaginedHabits imagined;
  std::vector<std::shared_ptr<Prepared>> earlier;
  for (Call& call : calls) {
    plan::Plan plan = co_await plan_if_it_ran(runtime, call, earlier, imagined);
    text += fmt::format("{}=== Step {} of the sequence ===\n{}", earlier.empty() ? "" : "\n",
                        earlier.size(), plan::explain(call.kernel->program(), plan));
    earlier.push_back(std::make_shared<Prepared>(Prepared{std::move(plan)}));
  }
}

}  // namespace quire::runtime
