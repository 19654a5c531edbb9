#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace wsol {

/// Flag names, without dashes, and their values as text: what config files, checkpoints and trials store.
using Settings = std::map<std::string, std::string>;

/// What a flag decides. Resuming, averaging seeds and a sweep's identity all follow from this.
enum class FlagRole {
  experiment,  ///< The weights that training gives.
  data,        ///< Which images and truth are used.
  scoring,     ///< How maps are taken from given weights, and scored.
  execution    ///< Only where and how a job runs, or what else it writes.
};

struct RecordedFlag {
  std::string value;
  FlagRole role = FlagRole::experiment;
  bool is_default = false;  ///< If so, it agrees with a record from before the flag existed.
};
using RecordedFlags = std::map<std::string, RecordedFlag>;

/// Reads `name = value` lines. A line starting with # or ; is a comment. Under `[section]` a name is `section.name`.
/// Errors name `origin` and the line.
Settings parse_settings(std::string_view text, std::string_view origin);
Settings read_settings(const std::filesystem::path& path);
std::string format_settings(const Settings& settings);

/// All of `preferred`, and what it leaves out from `fallback`.
Settings overlay(Settings preferred, const Settings& fallback);

}  // namespace wsol
