// `quire run` and `quire explain`.

#include <algorithm>
#include <list>

#include <fmt/ranges.h>

#include "arguments.hpp"
#include "convert/bind.hpp"
#include "data.hpp"
#include "handles.hpp"
#include "os/process.hpp"
#include "support/fail.hpp"
#include "support/textures.hpp"

namespace quire::cli {

namespace {

/// The memory behind each binding that the command line names.
class Job {
 public:
  /// Unless `saving`, no output file is touched.
  Job(const Arguments& arguments, bool saving)
      : Job(arguments, saving, read_kernel(arguments.kernel)) {}

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }

  [[nodiscard]] std::vector<Binding> bindings() const {
    std::vector<Binding> all = handles_.bindings();
    for (const auto& [name, memory] : memories_) {
      const Resource& resource = kernel_.resource(name);
      const Offer offer{
          .as_output = memory->only_zeros && resource.kind == Resource::Kind::read_write,
          .at_rest = true};
      all.emplace_back(name,
                       memory->remarks.attach_to(memory->data.bind(kind_for(resource, offer))));
    }
    return all;
  }

  void save() {
    for (const auto& [name, output] : outputs_) output.write(memories_.at(name)->data);
    handles_.write();
    // An output may replace an input.
    memories_.clear();
    for (const auto& [name, output] : outputs_) output.commit();
    handles_.commit();
  }

 private:
  struct Memory {
    Data data;
    /// Then it need not be uploaded.
    bool only_zeros = false;
    /// Whether resources of different types use it, which may see what the other takes for padding.
    bool has_two_types = false;
    /// Whether its file's numbers were.
    bool is_complex = false;
    detail::Remarks remarks{};
  };

  Job(const Arguments& arguments, bool saving, const std::string& source)
      : settings_(arguments, reflect(source, arguments.kernel)),
        kernel_(Device(device_options(arguments))
                    .compile(source, {arguments.entry, settings_.overrides, arguments.kernel,
                                      arguments.strict})),
        handles_(arguments, kernel_, rounded_) {
    check_array_flags(arguments);
    for (const auto& [name, text] : assignments("--shape", arguments.shape))
      shapes_[name] = parse_shape(text, "--shape " + name);
    load_inputs(arguments);
    for (const auto& [name, values] : settings_.by_resource) {
      detail::Remarks remarks;
      const auto bytes = std::make_shared<std::vector<std::byte>>(
          pack(kernel_.resource(name), values, &remarks.left_out));
      define(name, {.data = Data({*bytes, bytes}), .remarks = remarks});
    }
    for (const auto& [name, count] : for_arrays("--len", arguments.len)) {
      if (!kernel_.resource(name).array) fail("--len {}: it has a fixed size", name);
      define_zeros(name, parse_count(count, "--len " + name));
    }
    const Assignments aliases = for_arrays("--alias", arguments.alias);
    for (const auto& [name, file] : for_arrays("--out", arguments.out)) {
      const bool is_alias = std::ranges::count(aliases, name, &Assignment::first) > 0;
      if (!memories_.contains(name) && !is_alias) define_zeros(name, default_length(name));
    }
    for (const auto& [name, other] : aliases) alias(name, other);
    std::vector<std::filesystem::path> files;
    for (const auto& [name, file] : assignments("--out", arguments.out)) {
      if (!is_written(kernel_.resource(name)))
        fail("'{}' is read-only, so it cannot be an output", name);
      files.push_back(std::filesystem::weakly_canonical(std::filesystem::absolute(file)));
      if (file != "-" && std::ranges::count(files, files.back()) > 1)
        fail("two outputs are both '{}'", file);
      if (kernel_.resource(name).handle) {
        handles_.add_output(name, file, saving);
      } else {
        NdLayout layout =
            saved_layout(kernel_.resource(name), memories_.at(name)->data.bytes(), shapes_[name]);
        if (saving) add_output(name, file, std::move(layout), is_saved_complex(arguments, name));
      }
    }
    for (const auto& [name, memory] : memories_) {
      // An input file's own types may not hold what the kernel writes.
      const bool is_written = saving && kernel_.resource(name).kind == Resource::Kind::read_write;
      const auto holds_it = [&](const auto& output) {
        return memory->data.is_at(output.second.data());
      };
      if (memory->has_two_types || (is_written && std::ranges::none_of(outputs_, holds_it)))
        memory->data = memory->data.in_memory();
    }
  }

  [[nodiscard]] Assignments for_arrays(std::string_view flag,
                                       const std::vector<std::string>& words) const {
    Assignments taken = assignments(flag, words);
    std::erase_if(taken, [&](const Assignment& each) {
      return kernel_.resource(each.first).handle != nullptr;
    });
    return taken;
  }

  /// Those that say more about an array's --in or --out.
  void check_array_flags(const Arguments& arguments) const {
    const auto check = [&](std::string_view flag, const std::string& name, std::string_view other,
                           const std::vector<std::string>& its_words) {
      const Resource& resource = kernel_.resource(name);
      if (resource.handle) fail("{} {}: it is {}, not an array", flag, name, resource.type->name);
      if (std::ranges::count(assignments(other, its_words), name, &Assignment::first) == 0)
        fail("{} {}: it has no {}", flag, name, other);
    };
    for (const std::string& name : arguments.raw) check("--raw", name, "--in", arguments.in);
    for (const auto& [name, text] : assignments("--shape", arguments.shape))
      check("--shape", name, "--out", arguments.out);
    for (const std::string& name : arguments.complex) {
      check("--complex", name, "--out", arguments.out);
      if (holds_complex(kernel_.resource(name))) continue;
      fail("--complex {}: that needs vec2<f32> or vec2<f64>, and it is {}", name,
           kernel_.resource(name).type->name);
    }
  }

  [[nodiscard]] bool is_saved_complex(const Arguments& arguments, const std::string& name) const {
    return std::ranges::count(arguments.complex, name) > 0 ||
           (memories_.at(name)->is_complex && holds_complex(kernel_.resource(name)));
  }

  [[nodiscard]] std::optional<std::uint64_t> default_length(const std::string& name) const {
    const auto shape = shapes_.find(name);
    return shape == shapes_.end() ? first_length_ : count_of(shape->second);
  }

  void load_inputs(const Arguments& arguments) {
    for (const auto& [name, file] : for_arrays("--in", arguments.in)) {
      const Resource& resource = kernel_.resource(name);
      const bool is_raw = std::ranges::count(arguments.raw, name) > 0;
      const Input input = is_raw ? Input{Data(map_input(file))} : load(resource, file);
      const Data& data = input.data;
      define(
          name,
          {.data = data, .is_complex = input.is_complex, .remarks = {.left_out = data.left_out()}});
      if (input.is_rounded) rounded_.push_back(name);
      // Not the library's warning, since there they would be taken as bytes.
      if (input.has_bytes_for_floats) {
        fmt::print(stderr,
                   "quire: warning: '{}' holds floats, so each uint8 of '{}' becomes one from 0 to "
                   "255; if they are the floats' bytes, save them as a raw file\n",
                   name, file);
      }
      if (resource.array && !first_length_ && data.bytes() >= resource.header_bytes) {
        first_length_ = (data.bytes() - resource.header_bytes) / resource.array->stride;
      }
    }
    if (!rounded_.empty()) {
      fmt::print(stderr, "quire: note: values for '{}' were rounded to the kernel's precision\n",
                 fmt::join(rounded_, "', '"));
    }
  }

  void define(const std::string& name, const std::shared_ptr<Memory>& memory) {
    if (!memories_.emplace(name, memory).second) fail_for_second_source(name);
  }
  void define(const std::string& name, Memory memory) {
    define(name, std::make_shared<Memory>(std::move(memory)));
  }

  void define_zeros(const std::string& name, std::optional<std::uint64_t> length) {
    const Resource& resource = kernel_.resource(name);
    if (!resource.array) return define(name, {Data(map_zeros(resource.type->bytes)), true});
    if (!length) fail("the length of '{0}' is not known; give --len {0}=N", name);
    if (*length > UINT32_MAX)
      fail("--len {}: {} elements are over WGSL's limit of {}", name, *length, UINT32_MAX);
    const u64 bytes = saturated_product(*length, resource.array->stride);
    if (bytes >> 63 != 0) fail("--len {}: that is more bytes than any memory holds", name);
    define(name, {Data(map_zeros(resource.header_bytes + bytes)), true});
  }

  void alias(const std::string& name, const std::string& other) {
    if (kernel_.resource(other).handle)
      fail("--alias {0}={1}: '{1}' is {2}, and '{0}' is not", name, other,
           kernel_.resource(other).type->name);
    const auto found = memories_.find(kernel_.resource(other).name);
    if (found == memories_.end()) fail_for_alias(name, other);
    found->second->only_zeros = false;
    found->second->has_two_types |=
        kernel_.resource(name).type->name != kernel_.resource(other).type->name;
    define(kernel_.resource(name).name, found->second);
  }

  void add_output(const std::string& name, const std::string& file, NdLayout layout,
                  bool as_complex) {
    Memory& memory = *memories_.at(name);
    outputs_.emplace_back(name, Output(kernel_.resource(name), file, memory.data.bytes(),
                                       std::move(layout), as_complex));
    const Data& output = outputs_.back().second.data();
    if (output.bytes() != memory.data.bytes() || (memory.has_two_types && output.is_converted()))
      return;
    if (!memory.only_zeros) memory.data.copy_to(output);
    memory.data = output;
  }

  Settings settings_;
  Kernel kernel_;
  /// The inputs whose values had to be.
  std::vector<std::string> rounded_;
  Handles handles_;
  std::optional<std::uint64_t> first_length_;
  std::map<std::string, std::vector<std::uint64_t>> shapes_;
  std::map<std::string, std::shared_ptr<Memory>> memories_;
  std::list<std::pair<std::string, Output>> outputs_;
};

/// A percentage on the terminal, once a job has gone on for a moment.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (shown_) std::fputs("\r           \r", stderr);
  }

  void show(double fraction) {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_ < std::chrono::milliseconds(200)) return;
    fmt::print(stderr, "\rquire: {:3.0f}%", 100 * fraction);
    last_ = now;
    shown_ = true;
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  bool shown_ = false;
};

}  // namespace

void run(const Arguments& arguments) {
  RunOptions options = run_options(arguments);
  Job job(arguments, true);
  {
    Progress progress;
    if (os::is_terminal(stderr))
      options.progress = [&](double fraction) { progress.show(fraction); };
    job.kernel().run(job.bindings(), options);
  }
  job.save();
}

void explain(const Arguments& arguments) {
  const RunOptions options = run_options(arguments);
  const Job job(arguments, false);
  fmt::print("{}", job.kernel().explain(job.bindings(), options));
}

}  // namespace quire::cli
