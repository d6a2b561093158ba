#include <cstdio>

#include <CLI/CLI.hpp>

#include "arguments.hpp"
#include "files.hpp"

namespace {

using quire::cli::Arguments;

void add_repeatable(CLI::App& command, const char* flag, std::vector<std::string>& words,
                    const char* form, const char* help) {
  command.add_option(flag, words, help)->type_name(form)->allow_extra_args(false);
}

CLI::App& add_kernel_command(CLI::App& app, const char* name, const char* help,
                             Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("kernel", arguments.kernel, "The WGSL source")
      ->type_name("KERNEL.wgsl")
      ->required();
  return command;
}

void add_compile_options(CLI::App& command, Arguments& arguments) {
  command.add_flag("--strict", arguments.strict,
                   "Take only the specification's WGSL, and let no fault off with a warning");
  command.add_option("--entry", arguments.entry, "The entry point, where there are several")
      ->type_name("NAME");
  add_repeatable(command, "--set", arguments.set, "NAME=VALUE",
                 "An override, a uniform, or a member: width=64, p.dt=0.1, p.shift=1,2,3");
  command
      .add_option("--device", arguments.device,
                  "Part of an adapter's name, or its index in 'quire devices'")
      ->type_name("NAME|INDEX");
  command
      .add_option("--backend", arguments.backend,
                  "The default is Vulkan, wherever it can drive the adapter")
      ->type_name("vulkan|webgpu");
  command
      .add_option("--page-size", arguments.page_size, "The most that a page may hold: 4096, 64M")
      ->type_name("BYTES");
  add_repeatable(command, "--limit", arguments.limit, "LIMIT=N",
                 "Act as a smaller device: workgroups=N, storage-buffers=N or memory=BYTES");
  command.add_option("--trace", arguments.trace, "Write a time line that Perfetto opens")
      ->type_name("FILE");
}

void add_job_options(CLI::App& command, Arguments& arguments) {
  add_repeatable(command, "--in", arguments.in, "NAME=FILE",
                 "Contents before the run: .npy, FILE.npz[:MEMBER], .png for a texture, or else "
                 "raw bytes in the WGSL layout");
  add_repeatable(command, "--raw", arguments.raw, "NAME",
                 "Its --in file is raw bytes, whatever it looks like");
  add_repeatable(command, "--out", arguments.out, "NAME=FILE",
                 "Saved after the run, in the kernel's own types; '-' prints it");
  add_repeatable(command, "--shape", arguments.shape, "NAME=N,N,...",
                 "How an --out array's elements are saved, the slowest axis first: 480,640. It "
                 "gives the length too, if nothing else does");
  add_repeatable(command, "--complex", arguments.complex, "NAME",
                 "An --out array of vec2 is saved as complex numbers, as it is if it was read so");
  add_repeatable(command, "--len", arguments.len, "NAME=N",
                 "Elements, as zeros, of a runtime-sized array without --in. An --out defaults to "
                 "the length of the first --in array. A texture takes W[,H[,D]], and defaults to "
                 "the size of the first --in image");
  add_repeatable(command, "--alias", arguments.alias, "NAME=OTHER",
                 "NAME is the same memory as OTHER");
  add_repeatable(command, "--sampler", arguments.sampler, "NAME=WORDS",
                 "A sampler, in WebGPU's words: s=nearest, s=linear,repeat or s=linear,less");
  command
      .add_option("--over", arguments.over,
                  "Invocations. The default is the length of the first read_write runtime-sized "
                  "array, or else the size of the first writable texture")
      ->type_name("X[,Y[,Z]]");
  command.add_option("--groups", arguments.groups, "Workgroups, in place of --over")
      ->type_name("X[,Y[,Z]]");
  command.add_option("--passes", arguments.passes, "Repeat the dispatch")->type_name("N");
  command
      .add_option("--ping-pong", arguments.ping_pong,
                  "Two bindings that trade memory after each pass; the result is in OUT")
      ->type_name("IN,OUT");
  command.add_flag("--checked", arguments.checked, "Fail at an access out of range, and say where");
  command.add_flag("--sanitize", arguments.sanitize,
                   "Also fail at a race, any index out of range, or a division by zero");
  command
      .add_option("--timeout", arguments.timeout,
                  "Give up if the device finishes nothing for this long")
      ->type_name("SECONDS");
  add_compile_options(command, arguments);
  command.footer("Example: quire " + command.get_name() +
                 " add.wgsl --in x=x.npy --in y=y.npy --out z=z.npy");
}

int dispatch(int argc, char** argv) {
  namespace cli = quire::cli;
  Arguments arguments;
  int status = 0;
  CLI::App app("Runs ordinary WGSL compute kernels over arrays of any size.", "quire");
  app.set_version_flag("--version", QUIRE_VERSION);
  // Or on Windows a path that starts with a slash would be an option.
  app.allow_windows_style_options(false);
  app.require_subcommand(1);
  app.parse_complete_callback([&] { cli::ask_for_trace(arguments); });

  add_job_options(
      *add_kernel_command(app, "run", "Run a kernel over files", arguments).callback([&] {
        cli::run(arguments);
      }),
      arguments);
  add_job_options(*add_kernel_command(
                       app, "explain",
                       "As run, but print the plan, its reasons and the generated WGSL", arguments)
                       .callback([&] { cli::explain(arguments); }),
                  arguments);

  CLI::App& check = add_kernel_command(
      app, "check", "Build the pipeline of every compute entry point", arguments);
  check
      .add_option("--pages", arguments.pages,
                  "As if each runtime-sized array had N pages, and were indexed freely")
      ->type_name("N");
  add_compile_options(*check.callback([&] { status = cli::check(arguments) ? 0 : 1; }), arguments);

  for (CLI::App* command :
       {add_kernel_command(app, "inspect",
                           "List entry points, overrides, bindings and their layouts", arguments)
            .callback([&] { cli::inspect(arguments); }),
        app.add_subcommand("devices", "List the adapters, the best first")->callback([&] {
          cli::list_devices(arguments);
        })}) {
    command->add_flag("--json", arguments.json, "Print JSON");
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const int status = dispatch(argc, argv);
    quire::cli::flush_standard_output();
    return status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "quire: %s\n", error.what());
    return 1;
  }
}
