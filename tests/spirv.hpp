// SPIRV-Tools as the judge of what the SPIR-V writer makes.
#pragma once

#include <spirv-tools/libspirv.hpp>

#include "shaders.hpp"

namespace quire::test {

/// Has every feature, and all that `floats` says.
inline Capabilities vulkan_device(const Capabilities::Floats& floats) {
  Capabilities device = ample_device(Dialect::spirv);
  device.features.atomic64 = true;
  device.floats = floats;
  return device;
}

inline Shader spirv_for(std::string_view source, const CompileOptions& options,
                        const Capabilities& device, std::string_view shape) {
  const compile::Program program(
      source, options, device,
      [](std::string_view /*pass*/, const ir::Module& module) { ir::validate(module); });
  return program.shader(shape_for(program, shape));
}

/// Empty if it is valid for Vulkan 1.2.
inline std::string faults_in(const Shader& shader) {
  std::string faults;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                               const char* message) { faults += message; });
  spvtools::ValidatorOptions options;
  options.SetUniformBufferStandardLayout(true);
  const bool is_valid = tools.Validate(shader.spirv.data(), shader.spirv.size(), options);
  return is_valid ? "" : "invalid SPIR-V: " + faults;
}

/// In three shapes, each for another kind of device.
inline std::string faults_in_spirv(std::string_view source, const CompileOptions& options = {}) {
  const Capabilities plain = vulkan_device({});
  const Capabilities newest = vulkan_device({true, true, {true, true, true}, true});
  Capabilities older = vulkan_device({.atomic_add = true, .keep_special = {false, true, true}});
  older.push_bytes = 0;
  return faults_in(spirv_for(source, options, plain, "interior merged repeated box tailored")) +
         faults_in(spirv_for(source, options, newest, "table checked indirect")) +
         faults_in(spirv_for(source, options, older, "straddling table merged"));
}

}  // namespace quire::test
