// quire runs ordinary WGSL compute kernels over arrays of any size.
//
// Every call that can wait has a form ending in `_async`, which returns a Future. The plain form
// waits for that future, and is not available in a browser.
#pragma once

#include <quire/array.hpp>
#include <quire/binding.hpp>
#include <quire/device.hpp>
#include <quire/element.hpp>
#include <quire/error.hpp>
#include <quire/future.hpp>
#include <quire/kernel.hpp>
#include <quire/mirror.hpp>
#include <quire/primitives.hpp>
#include <quire/record.hpp>
#include <quire/reflection.hpp>
#include <quire/texture.hpp>
