// What there is of zip.cpp in a build without miniz.

#include "npz.hpp"
#include "support/fail.hpp"

namespace quire::cli {

Mapping map_member(const NpzName& name) {
  fail("{}: quire was built with QUIRE_NPZ=OFF; save the array as .npy", name.archive);
}

}  // namespace quire::cli
