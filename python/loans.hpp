// NumPy's memory, while calls use it. A call may end on a thread that has no GIL, so it only marks
// its loans as over, and a later call returns them. All that is here needs the GIL.
#pragma once

#include "convert/bind.hpp"
#include "module.hpp"

namespace quire::python {

struct Loan : NdArray {
  bool read_only = false;
};

/// A complex number is described by its float and its own size, and becomes an axis of two.
NdLayout layout_from(DType item, std::vector<u64> shape, std::vector<i64> strides = {});

/// The array stays alive, and cannot be resized, for as long as the result's `owner` does.
Loan borrow(nb::handle array, DType item, bool to_write);
/// Of a contiguous array.
HostArray borrow_bytes(nb::handle array, bool to_write = false);
HostArray borrow_elements(nb::handle array, Element element, bool to_write = false);

/// Whether any of the memory is on loan to be written.
bool is_being_written(const HostArray& memory);

/// Gives a test of whether those loans are over.
std::function<bool()> end_of_writing(const HostArray& memory);

/// Returns the loans that are over, and gives whether any is left.
bool return_loans();
/// After a fork, where no call goes on.
void return_all_loans();

}  // namespace quire::python
