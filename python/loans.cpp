#include "loans.hpp"

#include <atomic>
#include <list>

#include "support/host_memory.hpp"

namespace quire::python {

namespace {

using Flag = std::shared_ptr<std::atomic<bool>>;

struct Entry {
  Py_buffer view{};
  /// Empty unless it is to be written.
  HostArray written{};
  Flag over = std::make_shared<std::atomic<bool>>(false);
};

std::list<Entry> entries;

}  // namespace

NdLayout layout_from(DType item, std::vector<u64> shape, std::vector<i64> strides) {
  if (const u64 half = bytes_of(item.scalar); item.bytes == 2 * half && half > 0) {
    item.bytes = half;
    if (strides.size() == shape.size()) strides.push_back(static_cast<i64>(half));
    shape.push_back(2);
  }
  return {std::move(item), std::move(shape), std::move(strides)};
}

Loan borrow(nb::handle array, DType item, bool to_write) {
  std::list<Entry> added(1);
  Entry& entry = added.front();
  if (PyObject_GetBuffer(array.ptr(), &entry.view, PyBUF_STRIDES) != 0) throw nb::python_error();
  entries.splice(entries.end(), added);
  const Py_buffer& view = entry.view;
  item.bytes = static_cast<u64>(view.itemsize);
  Loan loan{{layout_from(std::move(item), {view.shape, view.shape + view.ndim},
                         {view.strides, view.strides + view.ndim}),
             static_cast<std::byte*>(view.buf)},
            view.readonly != 0};
  if (to_write) entry.written = loan.extent();
  loan.owner =
      std::shared_ptr<const void>(view.buf, [over = entry.over](const void*) { *over = true; });
  return loan;
}

HostArray borrow_bytes(nb::handle array, bool to_write) {
  return borrow(array, {}, to_write).extent();
}

HostArray borrow_elements(nb::handle array, Element element, bool to_write) {
  HostArray memory = borrow_bytes(array, to_write);
  memory.element = element;
  return memory;
}

bool is_being_written(const HostArray& memory) {
  return std::ranges::any_of(
      entries, [&](const Entry& entry) { return !*entry.over && overlap(entry.written, memory); });
}

std::function<bool()> end_of_writing(const HostArray& memory) {
  std::vector<Flag> flags;
  for (const Entry& entry : entries) {
    if (overlap(entry.written, memory)) flags.push_back(entry.over);
  }
  return [flags = std::move(flags)] {
    return std::ranges::all_of(flags, [](const Flag& over) { return over->load(); });
  };
}

bool return_loans() {
  // Taken out first, since releasing an array can run any Python code, and so another call.
  std::list<Entry> over;
  for (auto next = entries.begin(); next != entries.end();) {
    const auto entry = next++;
    if (*entry->over) over.splice(over.end(), entries, entry);
  }
  for (Entry& entry : over) PyBuffer_Release(&entry.view);
  return !entries.empty();
}

void return_all_loans() {
  for (const Entry& entry : entries) *entry.over = true;
  return_loans();
}

}  // namespace quire::python
