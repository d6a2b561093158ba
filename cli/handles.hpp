// The textures and samplers that the command line names.
#pragma once

#include <list>

#include "arguments.hpp"
#include "images.hpp"

namespace quire::cli {

class Handles {
 public:
  /// Takes the flags that name a texture or a sampler, but for `--out`'s files. `rounded` gains
  /// the name of each input that had to be.
  Handles(const Arguments& arguments, const Kernel& kernel, std::vector<std::string>& rounded);

  [[nodiscard]] std::vector<Binding> bindings() const;

  /// Unless `saving`, it is only checked.
  void add_output(const std::string& name, const std::string& file, bool saving);
  /// All that can fail, before any old file is replaced.
  void write();
  void commit() const;

 private:
  [[nodiscard]] Assignments for_textures(std::string_view flag,
                                         const std::vector<std::string>& words) const;
  [[nodiscard]] TextureRequest request_for(const std::string& name) const;
  [[nodiscard]] std::vector<std::int64_t> default_size(const std::string& name) const;
  void define(const std::string& name, const Texture& texture);
  void define_samplers(const Arguments& arguments);

  Kernel kernel_;
  /// Pairs of textures that need one format.
  Assignments twins_;
  /// In the order of `--in`.
  std::vector<std::string> inputs_;
  std::map<std::string, Texture> textures_;
  std::map<std::string, Sampler> samplers_;
  std::list<ImageOutput> outputs_;
};

}  // namespace quire::cli
