// The part of CUDA's driver that quire calls. It is loaded when a tensor first needs it, and is
// declared here so that quire builds without CUDA.
#pragma once

#include <array>

#include "support/numbers.hpp"

namespace quire::backend::cuda {

/// Of a context, a stream, an event, or whatever else the driver makes.
using Handle = void*;
using Uuid = std::array<std::uint8_t, 16>;

enum class Status : int { success = 0, out_of_memory = 2, not_ready = 600 };

inline constexpr u64 default_stream = 1;
inline constexpr u32 untimed_event = 2;
inline constexpr u32 dedicated_memory = 1;
inline constexpr int relaxed_capture = 2;

/// A union in CUDA, of which Linux uses only this.
struct alignas(8) FileHandle {
  int descriptor = -1;
  std::array<u32, 3> unused{};
};

struct MemoryImport {
  /// An opaque file descriptor.
  int type = 1;
  FileHandle file{};
  u64 bytes = 0;
  u32 flags = 0;
  std::array<u32, 16> reserved{};
};

struct MappedRange {
  u64 offset = 0;
  u64 bytes = 0;
  u32 flags = 0;
  std::array<u32, 16> reserved{};
};

struct SemaphoreImport {
  /// A timeline's file descriptor.
  int type = 9;
  FileHandle file{};
  u32 flags = 0;
  std::array<u32, 16> reserved{};
};

/// To signal or to wait for. The rest is for other kinds of semaphore.
struct SemaphoreValue {
  u64 value = 0;
  std::array<u32, 33> unused{};
};

static_assert(sizeof(MemoryImport) == 104 && sizeof(MappedRange) == 88 &&
              sizeof(SemaphoreImport) == 96 && sizeof(SemaphoreValue) == 144);

/// Throws for any status but success.
void require(Status status, const char* function);

template <class... Args>
struct Function {
  void operator()(Args... arguments) const { require(attempt(arguments...), name); }

  const char* name;
  Status (*attempt)(Args...) = nullptr;
};

struct Driver {
  Function<Status, const char**> describe{"cuGetErrorString"};
  Function<u32> initialize{"cuInit"};
  Function<int*> count_devices{"cuDeviceGetCount"};
  Function<int*, int> get_device{"cuDeviceGet"};
  Function<Uuid*, int> get_uuid{"cuDeviceGetUuid_v2"};

  Function<Handle*, int> retain_context{"cuDevicePrimaryCtxRetain"};
  Function<Handle> push_context{"cuCtxPushCurrent_v2"};
  Function<Handle*> pop_context{"cuCtxPopCurrent_v2"};
  Function<int*> exchange_capture_mode{"cuThreadExchangeStreamCaptureMode"};
  Function<> synchronize_context{"cuCtxSynchronize"};
  /// A driver before CUDA 12.5 lacks these two.
  Function<Handle, Handle> record_context{"cuCtxRecordEvent"};
  Function<Handle, Handle> hold_context{"cuCtxWaitEvent"};

  Function<Handle, Handle, u32> hold_stream{"cuStreamWaitEvent"};
  Function<Handle*, u32> create_event{"cuEventCreate"};
  Function<Handle> destroy_event{"cuEventDestroy_v2"};
  Function<Handle, Handle> record_event{"cuEventRecord"};
  Function<Handle> query_event{"cuEventQuery"};

  Function<Handle*, const MemoryImport*> import_memory{"cuImportExternalMemory"};
  Function<Handle> destroy_memory{"cuDestroyExternalMemory"};
  Function<u64*, Handle, const MappedRange*> map_memory{"cuExternalMemoryGetMappedBuffer"};
  Function<u64> unmap_memory{"cuMemFree_v2"};
  Function<Handle*, const SemaphoreImport*> import_semaphore{"cuImportExternalSemaphore"};
  Function<Handle> destroy_semaphore{"cuDestroyExternalSemaphore"};
  Function<const Handle*, const SemaphoreValue*, u32, Handle> signal{
      "cuSignalExternalSemaphoresAsync"};
  Function<const Handle*, const SemaphoreValue*, u32, Handle> wait{"cuWaitExternalSemaphoresAsync"};

  Function<u64, u64, std::size_t, Handle> copy{"cuMemcpyDtoDAsync_v2"};
  Function<Handle*, const void*> load_module{"cuModuleLoadData"};
  Function<Handle> unload_module{"cuModuleUnload"};
  Function<Handle*, Handle, const char*> find_kernel{"cuModuleGetFunction"};
  Function<Handle, u32, u32, u32, u32, u32, u32, u32, Handle, void**, void**> launch{
      "cuLaunchKernel"};
};

/// Throws if the machine has none.
const Driver& driver();

}  // namespace quire::backend::cuda
