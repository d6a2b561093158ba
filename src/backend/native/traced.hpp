// Writes all that a backend is asked to do into the trace.
#pragma once

#include "backend/backend.hpp"

namespace quire::backend::native {

/// Gives the backend itself unless a trace is asked for. Throws if its file cannot be written.
std::shared_ptr<Backend> traced(std::shared_ptr<Backend> backend);

}  // namespace quire::backend::native
