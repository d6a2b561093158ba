#include "compile/program.hpp"

#include <algorithm>

#include "compile/support.hpp"
#include "write/wgsl/writer.hpp"

namespace quire::compile {

Program::Program(std::string_view source, const CompileOptions& options, const Capabilities& device,
                 passes::Observer observer)
    : device_(device),
      observer_(std::move(observer)),
      lowered_(wgsl::lower(std::make_shared<ir::Source>(source, options.file),
                           {options.entry, options.overrides, options.strict,
                            /*needs_uniformity=*/device.dialect == Dialect::tint})) {
  if (observer_) observer_("lower", lowered_.module);
  check_support(lowered_, device);
  for (const std::string& used : entry_point().resources)
    resources_.push_back(*std::ranges::find(reflection().resources, used, &Resource::name));
  facts_ = passes::prepare(lowered_.module, device_, observer_);
}

ir::Module Program::specialized(const passes::Shape& shape) const {
  ir::Module module = lowered_.module.clone();
  passes::specialize(module, facts_, shape, device_, observer_);
  return module;
}

std::string Program::text(const passes::Shape& shape) const {
  return write::wgsl(specialized(shape), device_.dialect);
}

Shader Program::shader(const passes::Shape& shape) const {
  Shader shader{.wgsl = text(shape)};
  for (const passes::Slot& slot : slots(shape)) shader.slots.push_back({slot.kind});
  return shader;
}

}  // namespace quire::compile
