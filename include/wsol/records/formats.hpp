#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "wsol/core/files.hpp"

namespace wsol {

/// A kind of stored file, and the version that is written. Earlier ones are read (migrations.hpp).
struct Format {
  const char* name;
  int version;

  /// Throws an InputError that names `origin` if `found` is a later version.
  void check(double found, std::string_view origin) const;
  /// Checks a JSON file's `format_version`, and hands it to `decode`. Any fault is an InputError, which ends with
  /// `remedy` if a member is missing or of another type.
  void read(const fs::path& path, std::string_view remedy,
            const std::function<void(const nlohmann::json&)>& decode) const;
};

/// docs/reference/ specifies each.
namespace formats {
inline constexpr Format checkpoint{"checkpoint", 2};
inline constexpr Format evaluator{"evaluator", 2};
inline constexpr Format map_folder{"saved maps", 2};
inline constexpr Format map_stack{"saved maps", 1};
inline constexpr Format outcomes{"outcomes", 2};
inline constexpr Format predictions{"predictions", 2};
inline constexpr Format progress{"progress", 1};
inline constexpr Format repeats{"repeats", 1};
inline constexpr Format result{"result", 1};
inline constexpr Format sweep{"sweep", 2};
inline constexpr Format sweep_summary{"sweep summary", 1};
inline constexpr Format trial{"trial", 3};
}  // namespace formats

/// The `info.description` with which a file of `wsol_dist predict` starts.
inline constexpr const char* predictions_description = "Predictions of wsol_dist";
bool is_prediction_file(const fs::path& path);

}  // namespace wsol
