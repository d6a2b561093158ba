#include "stores.hpp"

#include <nanobind/ndarray.h>

#include "loans.hpp"
#include "support/host_memory.hpp"

namespace quire::python {

struct Errands::Queue {
  struct Entry {
    std::size_t server;
    const char* method;
    u64 offset;
    HostArray piece;
    std::shared_ptr<std::atomic<bool>> done = std::make_shared<std::atomic<bool>>(false);
  };

  std::mutex mutex;
  std::deque<Entry> entries;
};

/// It holds nothing of Python's, since a job may end on any thread.
class Errands::Proxy final : public detail::Repacking {
 public:
  Proxy(Strided original, std::shared_ptr<Queue> queue, std::size_t server)
      : Repacking(std::move(original)), queue_(std::move(queue)), server_(server) {}

  [[nodiscard]] Errand pack(u64 offset, const HostArray& packed) const override {
    return ask({server_, "read", offset, packed});
  }
  [[nodiscard]] Errand unpack(u64 offset, const HostArray& packed) const override {
    return ask({server_, "write", offset, packed});
  }

 private:
  [[nodiscard]] Errand ask(Queue::Entry entry) const {
    const std::scoped_lock lock(queue_->mutex);
    return queue_->entries.emplace_back(std::move(entry)).done;
  }

  std::shared_ptr<Queue> queue_;
  std::size_t server_;
};

Outline::Outline(const Resource& resource, DType item, std::vector<u64> shape)
    : layout(layout_from(std::move(item), std::move(shape))),
      repacker(repacker_for(resource, layout)),
      remarks(remarks_on(resource, layout, repacker)),
      bytes(repacker ? repacker->bytes() : NdArray{layout}.extent().bytes) {}

Binding Errands::bind(const Stored& array, Binding::Kind kind) {
  if (!queue_) queue_ = std::make_shared<Queue>();
  const Outline& outline = array.outline;
  Strided original = original_of({outline.layout}, outline.repacker);
  original.space = array.space;
  servers_.push_back(array.server);
  return outline.remarks.attach_to(detail::Repacking::bind(
      {kind, HostArray{0, outline.bytes}},
      std::make_shared<Proxy>(std::move(original), queue_, servers_.size() - 1)));
}

bool Errands::serve() {
  if (failure_) std::rethrow_exception(failure_);
  std::deque<Queue::Entry> entries;
  {
    const std::scoped_lock lock(queue_->mutex);
    entries.swap(queue_->entries);
  }
  for (const Queue::Entry& entry : entries) {
    // A traceback may keep the piece for longer than the job does.
    const nb::capsule owner(new HostArray(entry.piece),
                            [](void* held) noexcept { delete static_cast<HostArray*>(held); });
    const std::span bytes = bytes_of(entry.piece);
    const nb::ndarray<nb::numpy, std::uint8_t> piece(bytes.data(), {bytes.size()}, owner);
    try {
      servers_[entry.server].attr(entry.method)(entry.offset, piece);
    } catch (const nb::python_error& error) {
      failure_ = std::make_exception_ptr(error);
      throw;
    }
    *entry.done = true;
  }
  return !entries.empty();
}

void bind_stores(nb::module_& m) {
  nb::class_<Outline>(m, "Outline")
      .def(nb::init<const Resource&, DType, std::vector<u64>>())
      .def_ro("bytes", &Outline::bytes)
      .def_prop_ro("is_identical", [](const Outline& self) { return !self.repacker; });
  nb::class_<Stored>(m, "Stored").def(nb::init<Outline, nb::object, u32>());
}

}  // namespace quire::python
