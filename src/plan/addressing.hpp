// How a shader finds a binding's bytes in the pages that hold them.
#pragma once

#include "plan/home.hpp"
#include "plan/pages.hpp"

namespace quire::plan {

/// The size of the pages of the job's own copy of a runtime-sized array.
u64 scratch_page_bytes(const Program& program, u32 r, const Capabilities& device);

/// WebGPU binds no less than a type takes, and ping-pong binds one memory to two types.
u64 least_binding_bytes(const Program& program, const Job& job, u32 resource);

/// The bytes that a kernel may reach of a resource. An empty array still has a first element.
u64 extent_of(const Program& program, const Job& job, u32 resource);

/// Whether a device array can be reached by address as it lies.
bool can_address(const Program& program, const Job& job, u32 resource);

Paging paging_at(const Program& program, const Job& job, u32 resource, const Home& home,
                 const Capabilities& device);

}  // namespace quire::plan
