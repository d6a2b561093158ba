// Finds a member of a .npz file, which is a zip archive.

#include <algorithm>
#include <cstring>
#include <vector>

#define MINIZ_NO_ZLIB_COMPATIBLE_NAMES
#include <miniz.h>
#include <zlib.h>

#include "npz.hpp"
#include "support/fail.hpp"

namespace quire::cli {

namespace {

class Archive {
 public:
  Archive(std::string name, Mapping file) : name_(std::move(name)), file_(std::move(file)) {
    if (file_.bytes.empty() ||
        mz_zip_reader_init_mem(&zip_, file_.bytes.data(), file_.bytes.size(), 0) == 0) {
      fail("{}: it is not a zip archive as a .npz file is, or it is cut off", name_);
    }
  }
  ~Archive() { mz_zip_reader_end(&zip_); }
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;

  mz_zip_archive_file_stat find(const std::optional<std::string>& wanted) {
    std::vector<std::string> names;
    mz_zip_archive_file_stat found{};
    bool is_found = false;
    for (mz_uint i = 0; i < mz_zip_reader_get_num_files(&zip_); ++i) {
      mz_zip_archive_file_stat member{};
      if (mz_zip_reader_file_stat(&zip_, i, &member) == 0) fail_for_damage();
      const std::string_view file = member.m_filename;
      if (!file.ends_with(".npy")) continue;
      names.emplace_back(file.substr(0, file.rfind('.')));
      // Of two with one name, the later has replaced the earlier.
      if (!wanted || *wanted == names.back() || *wanted == file) {
        found = member;
        is_found = true;
      }
    }
    if (names.empty()) fail("{}: it holds no arrays", name_);
    if (!is_found) fail("{}: it has no '{}', only {}", name_, *wanted, quoted_list(names));
    if (!wanted && names.size() > 1)
      fail("{0}: it holds {1}; name one, as in {0}:{2}", name_, quoted_list(names), names[0]);
    return found;
  }

  Mapping contents(const mz_zip_archive_file_stat& member) {
    if (member.m_is_supported == 0)
      fail("{}: '{}' is encrypted, or neither stored nor deflated", name_, member.m_filename);
    return member.m_method == MZ_DEFLATED ? inflated(member) : in_place(member);
  }

 private:
  [[noreturn]] void fail_for_damage() const { fail("{}: it is damaged", name_); }

  Mapping inflated(const mz_zip_archive_file_stat& member) {
    constexpr std::uint64_t best_ratio = 1032;
    if (member.m_uncomp_size / best_ratio > file_.bytes.size()) fail_for_damage();
    const Mapping copy = map_scratch(member.m_uncomp_size);
    const std::span to = copy.bytes;
    if (mz_zip_reader_extract_to_mem(&zip_, member.m_file_index, to.data(), to.size(), 0) == 0)
      fail_for_damage();
    return copy;
  }

  /// miniz would copy it, and does not say where it starts: after a header that ends in the lengths
  /// of a name and of an extra field, and after those two.
  [[nodiscard]] Mapping in_place(const mz_zip_archive_file_stat& member) const {
    constexpr std::uint64_t header_bytes = 30;
    std::array<std::uint16_t, 2> lengths{};
    const std::span header = part(member.m_local_header_ofs, header_bytes);
    std::memcpy(lengths.data(), header.last(sizeof lengths).data(), sizeof lengths);
    const std::span bytes = part(member.m_local_header_ofs + header_bytes + lengths[0] + lengths[1],
                                 member.m_uncomp_size);
    if (crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != member.m_crc32)
      fail_for_damage();
    return {bytes, file_.owner};
  }

  [[nodiscard]] std::span<std::byte> part(std::uint64_t offset, std::uint64_t bytes) const {
    if (offset > file_.bytes.size() || bytes > file_.bytes.size() - offset) fail_for_damage();
    return file_.bytes.subspan(offset, bytes);
  }

  std::string name_;
  Mapping file_;
  mz_zip_archive zip_{};
};

}  // namespace

Mapping map_member(const NpzName& name) {
  Archive archive(name.archive, map_input(name.archive));
  return archive.contents(archive.find(name.member));
}

}  // namespace quire::cli
