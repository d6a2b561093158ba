// One source for a native program and for a browser: it awaits where it would block.

#include <coroutine>
#include <cstdio>
#include <future>

#include <quire/quire.hpp>

namespace {

constexpr auto source = R"(
@group(0) @binding(0) var<storage, read_write> numbers: array<u32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x < arrayLength(&numbers) { numbers[id.x] = 2 * id.x + 1; }
}
)";

/// Any coroutine type will do. This one carries the exit status.
struct Main {
  struct promise_type {
    Main get_return_object() { return {status.get_future()}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_value(int value) { status.set_value(value); }
    void unhandled_exception() { status.set_exception(std::current_exception()); }

    std::promise<int> status;
  };

  std::future<int> status;
};

Main sum_odd_numbers() {
  try {
    const quire::Device gpu = co_await quire::Device::open_async();
    const auto compiling = gpu.compile_async(source);
    const quire::Kernel odd = co_await compiling;
    const auto numbers = co_await gpu.array_async<std::uint32_t>(1000);
    const auto running = odd.run_async({numbers});
    co_await running;
    const std::uint32_t sum = co_await quire::sum_async(numbers);
    std::printf("the first 1000 odd numbers add up to %u\n", sum);
    co_return sum == 1000 * 1000 ? 0 : 1;
  } catch (const quire::Error& error) {
    std::printf("%s\n", error.what());
    co_return 1;
  }
}

}  // namespace

int main() {
  Main running = sum_odd_numbers();
#ifdef __EMSCRIPTEN__
  return 0;  // The page's event loop carries on from here.
#else
  return running.status.get();
#endif
}
