#pragma once

#include "backend/backend.hpp"

namespace quire::backend::native {

/// While lavapipe is busy, a submit blocks, and so does making or freeing a pipeline. A thread that
/// is blocked can heed neither a time-out nor Ctrl-C, so this holds such calls until it is idle.
/// The backend of a GPU comes back as it is.
std::shared_ptr<Backend> one_at_a_time(std::shared_ptr<Backend> backend);

}  // namespace quire::backend::native
