// The rules for a job's textures and samplers.
#pragma once

#include "plan/job.hpp"

namespace quire::plan {

/// Throws unless the device can make such a texture, and fill it.
void check_shape(const TextureShape& shape, const Capabilities& device);

/// Whether host memory has the size and the numbers of that shape's first level. Raw bytes will do.
bool fits_level(const TextureShape& shape, u64 bytes, Element element);

/// Throws unless both are memory, both textures or both samplers of one sort.
void check_sort(const Resource& resource, const Operand& operand);

Job::Handle bind_handle(const Resource& resource, const Operand& operand,
                        const Capabilities& device);

bool swaps_textures(const Program& program, const PingPong& names);

/// Those that concern several of them, or one and an array.
void check_handles(const Program& program, const PingPong& names, Job& job);

/// Throws, naming the usage that an application's texture lacks or the format that is at fault.
void require_use(const Job::Handle& texture, Uses wanted, std::string_view purpose);

/// Whether two textures have a texel in common, as their bindings see them.
bool share_texels(const Job::Handle& a, const Job::Handle& b);

}  // namespace quire::plan
