#include "module.hpp"

NB_MODULE(_core, m) {
  // A process keeps its shared devices to the end.
  nanobind::set_leak_warnings(false);
  quire::python::bind_calls(m);
  quire::python::bind_reflection(m);
  quire::python::bind_arrays(m);
  quire::python::bind_textures(m);
  quire::python::bind_stores(m);
  quire::python::bind_bindings(m);
  quire::python::bind_jobs(m);
  quire::python::bind_parts(m);
  quire::python::bind_device(m);
  quire::python::bind_primitives(m);
  quire::python::bind_dlpack(m);
}
