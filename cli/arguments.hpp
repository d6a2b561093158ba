// The command line, and what its words mean.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <quire/quire.hpp>

#include "convert/convert.hpp"

namespace quire::cli {

struct Arguments {
  std::string kernel;
  std::string entry;
  std::vector<std::string> in;
  std::vector<std::string> out;
  std::vector<std::string> len;
  std::vector<std::string> shape;
  std::vector<std::string> complex;
  std::vector<std::string> raw;
  std::vector<std::string> alias;
  std::vector<std::string> sampler;
  std::vector<std::string> set;
  std::vector<std::string> limit;
  std::string over;
  std::string groups;
  std::string ping_pong;
  std::string device;
  std::string backend;
  std::string page_size;
  std::string trace;
  std::uint32_t passes = 1;
  std::uint32_t pages = 1;
  double timeout = 0;
  bool checked = false;
  bool sanitize = false;
  bool strict = false;
  bool json = false;
};

using Assignment = std::pair<std::string, std::string>;
using Assignments = std::vector<Assignment>;

/// The NAME=VALUE words of a flag, in order. A name may come only once.
Assignments assignments(std::string_view flag, const std::vector<std::string>& words);

/// `what` is the word that `text` is part of.
std::uint64_t parse_count(std::string_view text, std::string_view what);
/// "640,480".
std::vector<std::int64_t> parse_size(std::string_view text, std::string_view what);
/// "480,640", for a count of elements that WGSL can index.
std::vector<std::uint64_t> parse_shape(std::string_view text, std::string_view what);
/// "linear,repeat".
SamplerOptions parse_sampler(std::string_view text, std::string_view what);

/// The mistakes that arrays and textures have in common.
[[noreturn]] void fail_for_second_source(const std::string& name);
[[noreturn]] void fail_for_alias(const std::string& name, const std::string& other);

/// Has the devices that are opened from now on write to the file of `--trace`.
void ask_for_trace(const Arguments& arguments);

DeviceOptions device_options(const Arguments& arguments);
RunOptions run_options(const Arguments& arguments);

/// `--set`, sorted into overrides and members of resources.
struct Settings {
  Settings(const Arguments& arguments, const Reflection& reflection);

  std::map<std::string, double> overrides;
  std::map<std::string, std::map<std::string, std::vector<Number>>> by_resource;
};

void run(const Arguments& arguments);
void explain(const Arguments& arguments);
/// Whether every entry point passed.
bool check(const Arguments& arguments);
void inspect(const Arguments& arguments);
void list_devices(const Arguments& arguments);

}  // namespace quire::cli
