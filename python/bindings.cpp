#include "bindings.hpp"

#include "calls.hpp"
#include "convert/device_arrays.hpp"
#include "loans.hpp"
#include "support/front_ends.hpp"
#include "support/textures.hpp"

namespace quire::python {

namespace {

/// What is needed of the package. It is never released.
struct Package {
  nb::handle array, texture, sampler, out, raw_bytes, numpy_array, numpy_scalar, described;
  nb::handle core, elements;
};

const Package& package() {
  // Not by a static's initializer, whose lock must not be held while an import gives up the GIL.
  static std::optional<Package> found;
  if (found) return *found;
  const auto get = [](const char* module, const char* name) {
    return nb::object(nb::module_::import_(module).attr(name)).release();
  };
  return found.emplace(
      Package{get("quire", "Array"), get("quire", "Texture"), get("quire", "Sampler"),
              get("quire", "out"), get("quire._foreign", "RawBytes"), get("numpy", "ndarray"),
              get("numpy", "generic"), get("quire._layout", "described"),
              PyUnicode_InternFromString("_core"), PyUnicode_InternFromString("_elements")});
}

bool is_a(nb::handle value, nb::handle type) {
  return PyObject_TypeCheck(value.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr())) != 0;
}

bool is_plain(nb::handle value) {
  const Package& known = package();
  PyObject* const object = value.ptr();
  if (is_a(value, known.array) || is_a(value, known.numpy_array)) return true;
  if (is_a(value, known.out)) return is_a(value.attr("array"), known.numpy_array);
  return PyFloat_Check(object) || PyLong_Check(object) || PyDict_Check(object) ||
         PyList_Check(object) || PyTuple_Check(object) || is_a(value, known.numpy_scalar) ||
         is_a(value, known.texture) || is_a(value, known.sampler);
}

bool are_plain(nb::handle bindings) {
  if (!PyDict_CheckExact(bindings.ptr())) return false;
  // NOLINTNEXTLINE(readability-use-anyofallof): a dict is no range
  for (const auto [name, value] : nb::borrow<nb::dict>(bindings)) {
    if (!PyUnicode_Check(name.ptr()) || !is_plain(value)) return false;
  }
  return true;
}

Number number_of(nb::handle number) {
  if (PyFloat_Check(number.ptr())) return PyFloat_AsDouble(number.ptr());
  int overflow = 0;
  const i64 small = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
  if (overflow == 0) return small;
  if (u64 large = 0; nb::try_cast(number, large)) return large;
  // Only a float member can take it.
  const double real = PyLong_AsDouble(number.ptr());
  if (PyErr_Occurred() == nullptr) return real;
  PyErr_Clear();
  fail("an integer of over 308 digits fits in no member");
}

std::string_view name_in(nb::handle text) {
  std::string_view name;
  if (!nb::try_cast(text, name)) fail("the name {} is not text", nb::repr(text).c_str());
  return name;
}

Value value_of(const std::string& path, nb::handle given) {
  if (PyFloat_Check(given.ptr()) || PyLong_Check(given.ptr())) return {{number_of(given)}};
  Value value;
  if (PyList_Check(given.ptr()) || PyTuple_Check(given.ptr())) {
    for (const nb::handle part : given)
      value.parts.push_back(value_of(path_to(path, std::to_string(value.parts.size())), part));
  } else if (PyDict_CheckExact(given.ptr())) {
    value.names.emplace();
    for (const auto [key, part] : nb::borrow<nb::dict>(given)) {
      const std::string& name = value.names->emplace_back(name_in(nb::str(key)));
      value.parts.push_back(value_of(path_to(path, name), part));
    }
  } else {
    return value_of(path, nb::module_::import_("quire._layout").attr("plain")(path, given));
  }
  return value;
}

/// Only NumPy can read some numbers, such as a long double.
bool is_memory(const Resource& resource, const DType& item) {
  return resource.kind != Resource::Kind::uniform || item.scalar != Scalar::none ||
         !item.fields.empty();
}

Binding bind_device_array(const Resource& resource, nb::handle array) {
  const Package& known = package();
  if (const nb::object elements = nb::getattr(array, known.elements); !elements.is_none())
    return nb::cast<const AnyArray&>(elements);
  const auto& rows = nb::cast<const AnyArray&>(nb::getattr(array, known.core));
  if (std::optional binding = bind_rows(resource, rows)) return std::move(*binding);
  return bind_rows(resource, rows,
                   layout_from(nb::cast<DType>(known.described(array.attr("dtype"))),
                               nb::cast<std::vector<u64>>(array.attr("shape"))));
}

/// For what is in no host memory.
Binding bind_other(const Resource& resource, nb::handle value) {
  const Package& known = package();
  if (is_a(value, known.array)) return bind_device_array(resource, value);
  if (is_a(value, known.texture)) return nb::cast<const Texture&>(nb::getattr(value, known.core));
  if (is_a(value, known.sampler)) return nb::cast<const Sampler&>(nb::getattr(value, known.core));
  const nb::str sort = nb::steal<nb::str>(PyType_GetName(Py_TYPE(value.ptr())));
  check_takes_value(resource, sort.c_str(), "a NumPy array");
  return bind_value(resource, value_of(resource.name, value));
}

struct InMemory {
  const Resource* resource;
  nb::object array;
  DType item;
  bool as_output;
};

/// Loans come after all waiting, which they would make endless, and before any is bound, so that an
/// array which this job writes is known not to be at rest.
void add_in_memory(std::vector<Binding>& bindings, const Kernel& kernel,
                   const std::vector<InMemory>& arrays, bool kept) {
  std::vector<Loan> loans;
  loans.reserve(arrays.size());
  for (const InMemory& one : arrays)
    loans.push_back(borrow(one.array, one.item, is_written(*one.resource)));
  for (std::size_t i = 0; i < loans.size(); ++i) {
    const Resource& resource = *arrays[i].resource;
    const Offer offer{arrays[i].as_output,
                      loans[i].read_only,
                      kept,
                      !is_being_written(loans[i].extent()),
                      !detail::writes(kernel, resource),
                      is_a(arrays[i].array, package().raw_bytes)};
    bindings.emplace_back(resource.name,
                          unlocked([&] { return bind_array(resource, loans[i], offer); }));
  }
}

}  // namespace

Bindings bindings_of(const Kernel& kernel, const Given& given, bool kept) {
  const Package& known = package();
  Bindings bindings;
  bindings.all.reserve(given.size());
  std::vector<InMemory> in_memory;
  for (const auto [name, held] : given) {
    const Resource& resource = kernel.resource(name_in(name));
    const bool as_output = is_a(held, known.out);
    nb::object value = as_output ? nb::object(held.attr("array")) : nb::borrow(held);
    if (is_a(value, known.numpy_array)) {
      auto item = nb::cast<DType>(known.described(value.attr("dtype")));
      if (is_memory(resource, item)) {
        if (resource.kind == Resource::Kind::uniform) await_writers(value);
        in_memory.push_back({&resource, std::move(value), std::move(item), as_output});
        continue;
      }
    }
    if (nb::isinstance<Stored>(value)) {
      const Binding::Kind kind = kind_for(resource, {.as_output = as_output, .kept = kept});
      bindings.all.emplace_back(resource.name,
                                bindings.errands.bind(nb::cast<const Stored&>(value), kind));
    } else {
      bindings.all.emplace_back(resource.name, bind_other(resource, value));
    }
  }
  add_in_memory(bindings.all, kernel, in_memory, kept);
  return bindings;
}

void bind_bindings(nb::module_& m) {
  m.def("are_plain", &are_plain, nb::arg().none(), Guarded(),
        "Whether it is a dict of what the calls take as it is.");
}

}  // namespace quire::python
