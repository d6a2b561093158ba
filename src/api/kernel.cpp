#include <algorithm>
#include <cstdlib>

#include "api/access.hpp"
#include "plan/dispatches.hpp"
#include "support/front_ends.hpp"

namespace quire {

using detail::Access;
using runtime::Call;
using runtime::Runtime;
using runtime::Task;

namespace {

bool sanitizes_all() {
#ifdef __EMSCRIPTEN__
  return false;
#else
  static const char* const setting = std::getenv("QUIRE_SANITIZE");
  return setting != nullptr && std::string_view(setting) == "1";
#endif
}

std::vector<Call> only(Call call) {
  std::vector<Call> calls;
  calls.push_back(std::move(call));
  return calls;
}

}  // namespace

Future<> detail::start_calls(const std::shared_ptr<Engine>& engine, std::vector<Call> calls,
                             Caller caller, HostArray ticks) {
  return Access::stoppable(Access::start(
      engine,
      [calls = std::move(calls), caller, ticks = std::move(ticks)](Runtime& runtime) mutable {
        return runtime::execute(runtime, calls, ticks, caller);
      }));
}

Call detail::Access::call(const Kernel& kernel, const std::vector<Binding>& bindings,
                          const RunOptions& options) {
  const auto view_on_device = [&](const AnyArray& array, std::string_view name) {
    if (state(array).engine != state(kernel).engine) {
      fail("the array for '{}' is on another device than the kernel", name);
    }
    return view(array);
  };
  Call call{state(kernel).object, {}, {}, options.progress};
  plan::Request& request = call.request;
  request.operands.reserve(bindings.size());
  call.arguments.reserve(bindings.size());
  for (const Binding& binding : bindings) {
    if (binding.kind_ == Binding::Kind::array && !binding.array_ && !binding.handle_)
      fail("a binding of kind 'array' needs an array");
    request.operands.push_back({binding.name_, binding.kind_});
    call.arguments.push_back({.host = binding.host_, .repacking = binding.repacking_});
    request.operands.back().handle = binding.handle_;
    request.operands.back().remarks = binding.remarks_;
    if (binding.texture_) {
      if (binding.texture_->engine != state(kernel).engine)
        fail("the texture for '{}' is on another device than the kernel",
             binding.name_.empty() ? "a binding" : binding.name_);
      call.arguments.back().texture = binding.texture_->object;
    }
    if (binding.array_) {
      call.arguments.back().view = view_on_device(
          *binding.array_, binding.name_.empty() ? "a binding" : std::string_view(binding.name_));
    }
  }
  for (const auto& [grid, wanted] :
       {std::pair(&options.over, &request.over), std::pair(&options.groups, &request.groups)}) {
    wanted->size = grid->size_;
    if (!grid->array_) continue;
    wanted->array.emplace();
    call.arguments.push_back({view_on_device(*grid->array_, "the grid")});
  }
  request.passes = options.passes;
  request.ping_pong = options.ping_pong;
  request.sanitize = options.sanitize || sanitizes_all();
  request.checked = options.checked || request.sanitize;
  return call;
}

Future<> detail::start_job(const Kernel& kernel, const std::vector<Binding>& bindings,
                           const RunOptions& options, Caller caller) {
  return start_calls(Access::state(kernel).engine, only(Access::call(kernel, bindings, options)),
                     caller);
}

bool detail::writes(const Kernel& kernel, const Resource& resource) {
  return plan::writes(Access::state(kernel).object->program(), resource);
}

std::vector<const Resource*> detail::in_order(const Kernel& kernel, std::size_t count) {
  return plan::in_order(Access::state(kernel).object->program(), count);
}

Future<> Kernel::run_async(const std::vector<Binding>& bindings, const RunOptions& options) const {
  return detail::start_job(*this, bindings, options, detail::Caller::goes_on);
}

Future<> Kernel::prepare_async(const std::vector<Binding>& bindings,
                               const RunOptions& options) const {
  return Access::stoppable(Access::start(
      state_->engine, [call = Access::call(*this, bindings, options)](Runtime& runtime) mutable {
        return runtime::build_ahead(runtime, call);
      }));
}

Future<Seconds> Kernel::time_async(const std::vector<Binding>& bindings,
                                   const RunOptions& options) const {
  return detail::start_timed(state_->engine, only(Access::call(*this, bindings, options)));
}

Future<std::string> Kernel::explain_async(const std::vector<Binding>& bindings,
                                          const RunOptions& options) const {
  const auto text = std::make_shared<std::string>();
  return Access::stoppable(Access::start(state_->engine,
                                         [text, call = Access::call(*this, bindings, options)](
                                             Runtime& runtime) mutable -> Task<> {
                                           *text = co_await runtime::explain(runtime, call);
                                         }))
      .transform([text] { return std::move(*text); });
}

Future<> Kernel::check_async(std::uint32_t pages) const {
  return Access::start(state_->engine, [kernel = state_->object, pages](Runtime& runtime) {
    const Capabilities& device = runtime.context.capabilities;
    if (pages == 0 || pages > device.bindings)
      fail("the number of pages must be from 1 to {}, not {}", device.bindings, pages);
    passes::Shape shape{.resources = {}, .layout = passes::Layout::box};
    for (const Resource& resource : kernel->program().resources()) {
      passes::ResourceShape& bound = shape.resources.emplace_back();
      if (!resource.array || pages == 1 || kernel->program().are_notes(shape.resources.size() - 1))
        continue;
      const u64 stride = resource.array->stride;
      const u64 page_bytes = plan::page_bytes_for(stride, device.page_bytes);
      if (device.page_tables) {
        bound.addressing.page_bytes = page_bytes;
      } else {
        bound.pages = pages;
        bound.page_shift = plan::paging_of(0, 0, stride, page_bytes).shift;
      }
      bound.split_header = resource.header_bytes > 0;
    }
    plan::check_slots(kernel->program(), shape, device,
                      [](u32) { return "it is taken to be indexed freely"; });
    return runtime::await_builds(runtime, {kernel->build(runtime.context, shape)});
  });
}

Device Kernel::device() const { return Access::device(state_->engine); }

const Reflection& Kernel::reflection() const { return state_->object->program().reflection(); }

const EntryPoint& Kernel::entry_point() const { return state_->object->program().entry_point(); }

const Resource& Kernel::resource(std::string_view name) const {
  return plan::resource_named(state_->object->program(), name);
}

}  // namespace quire
