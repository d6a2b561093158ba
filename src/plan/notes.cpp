#include "plan/notes.hpp"

#include <bit>
#include <cmath>

#include "support/formats.hpp"

namespace quire::plan {

namespace {

using Site = Notes::Site;
using Id = std::array<u32, 3>;

/// Of the whole job, even if only a part of it runs.
double all_groups(const Job& job) { return Job{.groups = job.groups}.grid().volume(); }

std::string text_of_id(const Program& program, const Job& job, Id id) {
  const auto [width, height, depth] = program.entry_point().workgroup_size;
  const bool is_flat =
      height * depth == 1 && (job.is_line() || !job.groups) && (id[1] | id[2]) == 0;
  return is_flat ? fmt::to_string(id[0]) : fmt::format("({}, {}, {})", id[0], id[1], id[2]);
}

/// The fewest digits that give the same f16.
std::string text_of_half(float value) {
  for (int digits = 1; digits < 5; ++digits) {
    const double scale =
        std::pow(10.0, digits - 1 - std::floor(std::log10(std::abs(double{value}))));
    const auto shorter = static_cast<float>(std::round(value * scale) / scale);
    if (std::isnormal(value) && Half(shorter) == Half(value)) return fmt::format("{}", shorter);
  }
  return fmt::format("{:.5}", value);
}

/// It takes the words that it needs.
std::string text_of_value(const ir::Type& type, std::span<const u32>& words) {
  if (!type.is(ir::Type::Kind::scalar)) {
    const char* const brackets = !type.members.empty() ? "{}" : type.is_numeric() ? "()" : "[]";
    std::string text(1, brackets[0]);
    for (u32 i = 0; i < type.part_count(); ++i) {
      if (i > 0) text += ", ";
      if (!type.members.empty()) text += type.members[i].name + ": ";
      text += text_of_value(*type.part(i), words);
    }
    return text + brackets[1];
  }
  const u32 word = words[0];
  const u64 wide = type.bytes == 8 ? u64{words[1]} << 32 | word : word;
  words = words.subspan(type.bytes == 8 ? 2 : 1);
  switch (type.scalar) {
    case ir::Scalar::boolean: return word != 0 ? "true" : "false";
    case ir::Scalar::i32: return fmt::to_string(static_cast<std::int32_t>(word));
    case ir::Scalar::i64: return fmt::to_string(static_cast<i64>(wide));
    case ir::Scalar::f16: return text_of_half(std::bit_cast<float>(word));
    case ir::Scalar::f32: return fmt::format("{}", std::bit_cast<float>(word));
    case ir::Scalar::f64: return fmt::format("{}", std::bit_cast<double>(wide));
    default: return fmt::to_string(wide);
  }
}

/// Such as "[3].at".
std::string path_to_leaf(const ir::Type* type, u64 leaf) {
  std::string path;
  while (!type->is_plain()) {
    u32 part = 0;
    if (type->members.empty()) {
      path += fmt::format("[{}]", leaf / passes::leaves_in(*type->element));
      leaf %= passes::leaves_in(*type->element);
    } else {
      for (; part + 1 < type->part_count() && leaf >= passes::leaves_in(*type->part(part)); ++part)
        leaf -= passes::leaves_in(*type->part(part));
      path += "." + type->members[part].name;
    }
    type = type->part(part);
  }
  return path;
}

std::string text_of_race(const Program& program, const Job& job, const Notes::Header& header) {
  const Site& site = program.notes().sites[header.site];
  const Site& other = program.notes().sites[header.other_site];
  const auto verb = [](const Site& one) {
    return one.kind == Site::Kind::write ? "writes" : "reads";
  };
  bool is_one_workgroup = true;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const u32 width = program.entry_point().workgroup_size[axis];
    is_one_workgroup &= header.invocation[axis] / width == header.other[axis] / width;
  }
  const bool is_storage = std::ranges::count(program.resources(), site.text, &Resource::name) > 0;
  return fmt::format("a race on {}{}: invocation {} {} it here, and invocation {} {} it at {}, {}",
                     site.text, path_to_leaf(site.types[0], header.index[0]),
                     text_of_id(program, job, header.invocation), verb(site),
                     text_of_id(program, job, header.other), verb(other),
                     program.source().locate(other.span),
                     !is_one_workgroup ? "in another workgroup"
                     : is_storage      ? "with no storageBarrier between"
                                       : "with no workgroupBarrier between");
}

}  // namespace

u64 line_bytes(const Program& program, const Job& job) {
  const auto [x, y, z] = program.entry_point().workgroup_size;
  const double invocations = all_groups(job) * (x * y * z);
  const u64 buckets = 1 + std::bit_width(static_cast<u32>(std::min<double>(invocations, u32_max)));
  return 4 * buckets * Notes::lines_a_bucket * program.notes().line_words;
}

u64 groups_at_once(const Program& program, const Job& job) {
  const Notes& notes = program.notes();
  const bool is_over = job.groups && all_groups(job) > notes.pool;
  return is_over && notes.workgroup_leaves > 0 ? notes.pool : 0;
}

Job::Bound bind_notes(const Program& program, const Job& job) {
  const Notes& notes = program.notes();
  // A part of a job takes its turns where the whole job would.
  const double groups = all_groups(job);
  u64 leaves = notes.workgroup_leaves * static_cast<u64>(std::min<double>(notes.pool, groups));
  for (const auto [resource, header_leaves, element_leaves] : notes.watched)
    leaves += header_leaves + element_leaves * job.bound[resource].length;
  const u64 words = std::max<u64>(leaves * Notes::words_a_leaf + line_bytes(program, job) / 4, 1);
  if (words >= u32_max) {
    fail("the job writes to arrays of {} scalars and vectors, over the sanitizer's limit of {}",
         leaves, u32_max / Notes::words_a_leaf);
  }
  return {{.name = program.resources().back().name,
           .kind = Binding::Kind::out,
           .memory = ~u64{0},
           .bytes = sizeof(Notes::Header) + 4 * words},
          no_operand,
          static_cast<u32>(words),
          /*written=*/true};
}

std::string text_of_line(const Program& program, const Job& job, std::span<const u32> line) {
  const Site& site = program.notes().sites.at(line[0]);
  std::string text = fmt::format("{}, invocation {}: ", program.source().locate_line(site.span),
                                 text_of_id(program, job, {line[1], line[2], line[3]}));
  line = line.subspan(Notes::line_heading_words);
  auto type = site.types.begin();
  for (const char c : site.text)
    c != ir::place_of_value ? text += c : text += text_of_value(**type++, line);
  return text;
}

Error error_in(const Program& program, const Job& job, const Notes::Header& header) {
  const Site& site = program.notes().sites.at(header.site);
  const std::string where = "in invocation " + text_of_id(program, job, header.invocation);
  const std::string message =
      site.kind == Site::Kind::assertion  ? "the assertion failed " + where
      : site.kind == Site::Kind::division ? "an integer is divided by zero " + where
      : site.kind == Site::Kind::index
          ? fmt::format("index {} is out of range for '{:.60}', which has {} elements, {}",
                        std::bit_cast<i64>(header.index), site.text, site.types[0]->count, where)
          : text_of_race(program, job, header);
  return as_kind(Error::Kind::job, program.source().error(site.span, message));
}

}  // namespace quire::plan
