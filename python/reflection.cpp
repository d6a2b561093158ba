// What a kernel declares, and how its types look to NumPy.

#include "calls.hpp"
#include "loans.hpp"
#include "support/host_memory.hpp"

namespace quire::python {

namespace {

void bind_declarations(nb::module_& m) {
  nb::enum_<Scalar> scalar(m, "Scalar");
  for (int i = 0; i <= static_cast<int>(Scalar::f64); ++i)
    scalar.value(i == 1 ? "boolean" : std::string(name_of(static_cast<Scalar>(i))).c_str(),
                 static_cast<Scalar>(i));

  nb::class_<Type> type(m, "Type", "A WGSL type and its memory layout.");
  nb::class_<Type::Member>(type, "Member")
      .def_ro("name", &Type::Member::name)
      .def_ro("offset", &Type::Member::offset)
      .def_ro("type", &Type::Member::type)
      .def("__repr__", showing({"name", "offset", "type"}));
  type.def_ro("name", &Type::name)
      .def_prop_ro("kind", named(&Type::kind))
      .def_prop_ro("scalar", named(&Type::scalar))
      .def_ro("bytes", &Type::bytes)
      .def_ro("alignment", &Type::alignment)
      .def_prop_ro("element",
                   [](const Type& self) {
                     return self.element ? std::optional(*self.element) : std::nullopt;
                   })
      .def_ro("count", &Type::count)
      .def_ro("stride", &Type::stride)
      .def_ro("members", &Type::members)
      .def("__repr__", showing({"name", "bytes", "alignment"}))
      .def("__str__", [](const Type& self) { return describe(self); });

  nb::class_<Resource>(m, "Resource")
      .def_ro("name", &Resource::name)
      .def_ro("group", &Resource::group)
      .def_ro("binding", &Resource::binding)
      .def_prop_ro("kind", named(&Resource::kind))
      .def_ro("type", &Resource::type)
      .def_prop_ro("array",
                   [](const Resource& self) {
                     return self.array ? std::optional(*self.array) : std::nullopt;
                   })
      .def_ro("header_bytes", &Resource::header_bytes);
  nb::class_<Override>(m, "Override")
      .def_ro("name", &Override::name)
      .def_ro("id", &Override::id)
      .def_prop_ro("scalar", named(&Override::scalar))
      .def_ro("value", &Override::value)
      .def("__repr__", showing({"name", "id", "scalar", "value"}));
  nb::class_<EntryPoint>(m, "EntryPoint")
      .def_ro("name", &EntryPoint::name)
      .def_ro("workgroup_size", &EntryPoint::workgroup_size)
      .def_ro("workgroup_bytes", &EntryPoint::workgroup_bytes)
      .def_ro("resources", &EntryPoint::resources)
      .def_ro("overrides", &EntryPoint::overrides)
      .def("__repr__",
           showing({"name", "workgroup_size", "workgroup_bytes", "resources", "overrides"}));
  nb::class_<Reflection>(m, "Reflection")
      .def_ro("entry_points", &Reflection::entry_points)
      .def_ro("resources", &Reflection::resources)
      .def_ro("overrides", &Reflection::overrides);
  m.def("reflect", &reflect);
}

void bind_layouts(nb::module_& m) {
  nb::class_<DType> dtype(m, "DType");
  nb::class_<DType::Field>(m, "Field")
      .def(nb::init<std::string, u64, std::vector<u64>, DType>())
      .def_ro("name", &DType::Field::name)
      .def_ro("shape", &DType::Field::shape)
      .def_ro("type", &DType::Field::type);
  dtype.def(nb::init<Scalar, bool, u64, std::vector<DType::Field>>())
      .def_ro("scalar", &DType::scalar)
      .def_ro("fields", &DType::fields);
  nb::class_<NdLayout>(m, "NdLayout")
      .def_ro("item", &NdLayout::item)
      .def_ro("shape", &NdLayout::shape);
  m.def("layout_of",
        [](const Resource& resource, u64 bytes) { return layout_of(resource, bytes); });
  m.def(
      "packed_bytes",
      [](const Resource& resource, nb::handle array, const DType& item) {
        const auto repacker = repacker_for(resource, borrow(array, item, false).layout);
        return repacker ? std::optional(repacker->bytes()) : std::nullopt;
      },
      Guarded(), "What a copy in the WGSL layout takes, or None if the array needs none.");
  m.def(
      "repack",
      [](const Resource& resource, nb::handle array, const DType& item, nb::handle packed,
         bool to_wgsl) {
        const Loan loan = borrow(array, item, false);
        const HostArray copy = borrow_bytes(packed);
        const Converter converter(resource, loan.layout);
        unlocked([&] {
          if (!to_wgsl) return converter.from_wgsl(bytes_of(copy), loan.first);
          converter.to_wgsl(loan.first, bytes_of(copy));
        });
      },
      Guarded());
}

}  // namespace

void bind_reflection(nb::module_& m) {
  bind_declarations(m);
  bind_layouts(m);
}

}  // namespace quire::python
