// Between textures and n-dimensional arrays, whose shape is ([slices,] height, width[, channels]).
#pragma once

#include "convert/bind.hpp"

namespace quire {

/// How many lengths its size has, with layers for a third.
std::size_t length_count(const Resource& texture);

/// Of the first level. A compressed format has blocks for texels, and their bytes for channels.
NdLayout layout_of(const Texture& texture);

/// An array with three channels gains an opaque alpha, which is not given back.
Binding bind_image(const Resource& resource, const NdArray& array, Offer offer);

/// For `write`: the array's own memory, or else a copy that is taken now.
HostArray texels_for(const Texture& texture, const NdArray& array);

}  // namespace quire
