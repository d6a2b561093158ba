// Files that would otherwise pass for raw bytes.
#pragma once

#include <span>
#include <string>

namespace quire::cli {

/// What such a file is called, as "a .csv file", if its name alone tells. Otherwise it is empty.
std::string foreign_format(const std::string& file);
/// The same, if its name or its first bytes leave no doubt.
std::string foreign_format(const std::string& file, std::span<const std::byte> contents);

}  // namespace quire::cli
