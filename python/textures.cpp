// Textures and samplers.

#include "calls.hpp"
#include "convert/images.hpp"
#include "loans.hpp"

namespace quire::python {

void bind_textures(nb::module_& m) {
  nb::class_<Texture>(m, "Texture")
      .def("size", &Texture::size)
      .def("layers", &Texture::layers)
      .def("levels", &Texture::levels)
      .def("format", &Texture::format)
      .def("level", &Texture::level)
      .def("layer", &Texture::layer)
      .def("layout", [](const Texture& self) { return layout_of(self); })
      .def("copy_from", blocking(&Texture::copy_from_async), Guarded())
      .def(
          "write",
          [](const Texture& self, nb::handle array, const DType& item) {
            await_writers(array);
            const Loan loan = borrow(array, item, false);
            finished([&] { return self.write_async(texels_for(self, loan)); });
          },
          Guarded())
      .def(
          "start_reading",
          [](const Texture& self, nb::handle into) {
            const HostArray memory = borrow_bytes(into, true);
            return pending(unlocked([&] { return self.read_async(memory); }));
          },
          Guarded());

  using Text = const std::string&;
  nb::class_<Sampler>(m, "Sampler")
      .def("__init__", [](Sampler* self, Text filter, Text address, Text compare, Text mip_filter,
                          Text address_v, Text address_w) {
        new (self) Sampler({filter, address, compare, mip_filter, address_v, address_w});
      });
}

}  // namespace quire::python
