// Arrays to and from other libraries, by DLPack.

#include "calls.hpp"
#include "support/cuda.hpp"
#include "support/sharing.hpp"

namespace quire::python {

namespace {

/// DLPack's DLTensor.
struct Description {
  void* data = nullptr;
  std::int32_t device_type = 0;
  std::int32_t device_number = 0;
  std::int32_t axis_count = 0;
  std::uint8_t type_code = 0;
  std::uint8_t bits = 0;
  std::uint16_t lanes = 1;
  i64* shape = nullptr;
  /// In items. Null for row-major order.
  i64* strides = nullptr;
  u64 byte_offset = 0;
};

/// What a capsule holds before version 1.
struct Unversioned {
  static constexpr const char* name = "dltensor";
  static constexpr const char* used_name = "used_dltensor";

  Description description{};
  void* owner = nullptr;
  void (*release)(Unversioned*) = nullptr;
};

struct Versioned {
  static constexpr const char* name = "dltensor_versioned";
  static constexpr const char* used_name = "used_dltensor_versioned";
  static constexpr u64 read_only = 1;
  static constexpr u64 copied = 2;

  u32 major = 1;
  u32 minor = 0;
  void* owner = nullptr;
  void (*release)(Versioned*) = nullptr;
  u64 flags = 0;
  Description description{};
};

/// What a type's __dlpack_c_exchange_api__ holds.
struct Exchange {
  static constexpr const char* name = "dlpack_exchange_api";

  u32 major;
  u32 minor;
  const Exchange* older;
  std::array<void*, 4> conversions;
  int (*current_stream)(std::int32_t device_type, std::int32_t device_number, void** stream);
};

constexpr std::int32_t on_cuda = 2;

/// Where a library is queuing its work, or 0 if it does not say.
cuda::Stream current_stream(nb::handle exchange, std::int32_t ordinal) {
  if (PyCapsule_IsValid(exchange.ptr(), Exchange::name) == 0) return 0;
  const auto* table =
      static_cast<const Exchange*>(PyCapsule_GetPointer(exchange.ptr(), Exchange::name));
  void* stream = nullptr;
  if (table->major == 1 && table->current_stream(on_cuda, ordinal, &stream) != 0)
    throw nb::python_error();
  return sharing::to_handle(stream);
}

/// Another library's, whose memory stays for as long as this does.
class Tensor {
 public:
  explicit Tensor(nb::handle capsule) {
    if (const auto* const taken = take<Versioned>(capsule)) {
      if (taken->major != 1) fail("it is of version {} of DLPack, and quire knows 1", taken->major);
      description = taken->description;
      is_read_only = (taken->flags & Versioned::read_only) != 0;
    } else if (const auto* const old = take<Unversioned>(capsule)) {
      description = old->description;
    } else {
      fail("its __dlpack__ gave no unused capsule");
    }
    place = {sharing::to_handle(description.data) + description.byte_offset,
             divide_up(u64{description.bits} * description.lanes, 8),
             std::vector<Strided::Axis>(narrow<u32>(description.axis_count))};
    const auto item = static_cast<i64>(place.item_bytes);
    i64 packed = item;
    for (std::size_t i = place.axes.size(); i-- > 0; packed *= description.shape[i]) {
      place.axes[i] = {narrow<u64>(description.shape[i]),
                       description.strides != nullptr ? description.strides[i] * item : packed};
    }
  }

  Description description;
  Strided place;
  bool is_read_only = false;

 private:
  template <class Managed>
  const Managed* take(nb::handle capsule) {
    if (PyCapsule_IsValid(capsule.ptr(), Managed::name) == 0) return nullptr;
    auto* const managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::name));
    PyCapsule_SetName(capsule.ptr(), Managed::used_name);
    hold_.reset(managed, [](Managed* last) {
      if (last->release != nullptr) last->release(last);
    });
    return managed;
  }

  std::shared_ptr<void> hold_;
};

/// It has nothing of Python's, so any thread may release it, even once the interpreter has gone.
template <class Managed>
struct Exported {
  Managed managed;
  std::shared_ptr<const cuda::Share> share;
  std::vector<i64> shape;
  std::vector<i64> strides;
};

template <class Managed>
nb::object capsule_of(Exported<Managed> contents) {
  auto* const exported = new Exported<Managed>(std::move(contents));
  Managed& managed = exported->managed;
  managed.description.shape = exported->shape.data();
  managed.description.strides = exported->strides.data();
  managed.owner = exported;
  managed.release = [](Managed* last) { delete static_cast<Exported<Managed>*>(last->owner); };
  PyObject* const capsule = PyCapsule_New(&managed, Managed::name, [](PyObject* self) {
    // Whoever takes it renames it, and releases it in their own time.
    if (PyCapsule_IsValid(self, Managed::name) == 0) return;
    auto* const unused = static_cast<Managed*>(PyCapsule_GetPointer(self, Managed::name));
    unused->release(unused);
  });
  if (capsule != nullptr) return nb::steal(capsule);
  managed.release(&managed);
  throw nb::python_error();
}

nb::object share_with_cuda(const AnyArray& array, std::uint8_t type_code, std::uint8_t bits,
                           const std::vector<i64>& shape, const std::vector<i64>& strides,
                           bool is_versioned, bool is_copy, cuda::Stream next) {
  const int ordinal = unlocked([&] { return cuda::ordinal_of(array.device()); });
  const std::shared_ptr share = finished([&] { return cuda::share(array, next); });
  if (share->bytes != static_cast<u64>(shape.at(0) * strides.at(0)) * bits / 8)
    fail("another thread has changed its size");
  const Description description{.data = sharing::from_handle<void*>(share->address),
                                .device_type = on_cuda,
                                .device_number = ordinal,
                                .axis_count = narrow<std::int32_t>(shape.size()),
                                .type_code = type_code,
                                .bits = bits};
  if (!is_versioned) return capsule_of<Unversioned>({{description}, share, shape, strides});
  return capsule_of<Versioned>(
      {{.flags = is_copy ? Versioned::copied : 0, .description = description},
       share,
       shape,
       strides});
}

template <class Field>
auto of_each_axis(Field Strided::Axis::* field) {
  return [field](const Strided& self) {
    std::vector<Field> all;
    all.reserve(self.axes.size());
    for (const Strided::Axis& axis : self.axes) all.push_back(axis.*field);
    return all;
  };
}

}  // namespace

void bind_dlpack(nb::module_& m) {
  nb::class_<Strided>(m, "Strided")
      .def("__init__", [](Strided* self, u64 address,
                          u64 bytes) { new (self) Strided{address, 1, {{bytes, 1}}}; })
      .def_ro("address", &Strided::address)
      .def_prop_ro("shape", of_each_axis(&Strided::Axis::count))
      .def_prop_ro("strides", of_each_axis(&Strided::Axis::stride))
      .def("is_contiguous", &cuda::is_contiguous)
      .def("overlaps", &cuda::overlap)
      .def("overlaps_itself", &cuda::overlaps_itself);
  nb::class_<Tensor>(m, "Tensor")
      .def(nb::init<nb::handle>(), nb::arg("capsule").none())
      .def_ro("place", &Tensor::place)
      .def_ro("is_read_only", &Tensor::is_read_only)
      .def_prop_ro("device_type", [](const Tensor& self) { return self.description.device_type; })
      .def_prop_ro("item_type", [](const Tensor& self) {
        const Description& item = self.description;
        return std::tuple(item.type_code, item.bits, item.lanes);
      });

  m.def("cuda_ordinal", &cuda::ordinal_of, Unlocked());
  m.def("current_stream", &current_stream, nb::arg("exchange").none(), nb::arg("ordinal"));
  m.def("share_with_cuda", &share_with_cuda, Guarded());
  m.def("shared_at", &cuda::shared_at, Unlocked());
  m.def("shared_parts", &cuda::shared_parts, Unlocked());
  m.def("copy_from_cuda", blocking(&cuda::copy_in), Guarded());
  m.def("copy_to_cuda", blocking(&cuda::copy_out), Guarded());
}

}  // namespace quire::python
