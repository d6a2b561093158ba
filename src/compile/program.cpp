#include "compile/program.hpp"

#include <algorithm>

#include "compile/support.hpp"
#include "write/wgsl/writer.hpp"

namespace quire::compile {

Program::Program(std::string_view source, const CompileOptions& options, const Capabilities& device,
                 passes::Observer observer)
    : dialect_(device.dialect),
      observer_(std::move(observer)),
      lowered_(wgsl::lower(std::make_shared<ir::Source>(source, options.file),
                           {options.entry, options.overrides, options.strict,
                            /*needs_uniformity=*/device.dialect == Dialect::tint})) {
  if (observer_) observer_("lower", lowered_.module);
  check_support(lowered_, device);
  for (const std::string& used : entry_point().resources)
    resources_.push_back(*std::ranges::find(reflection().resources, used, &Resource::name));
  facts_ = passes::prepare(lowered_.module, dialect_, observer_);
}

std::string Program::shader(const passes::Shape& shape) const {
  ir::Module module = lowered_.module.clone();
  passes::specialize(module, facts_, shape, dialect_, observer_);
  return write::wgsl(module, dialect_);
}

}  // namespace quire::compile
