#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "wsol/core/settings.hpp"
#include "wsol/eval/map_source.hpp"
#include "wsol/metrics/normalize.hpp"

namespace wsol {

class Flags;

/// The sources of score maps that need no model.
struct SourceOptions {
  std::filesystem::path scoremap_root;  ///< A folder of .npy or .png files, or one HDF5 file.
  std::string baseline;                 ///< "center".
  std::string normalize;                ///< One of normalization_names; empty takes stored maps as they are.
  std::filesystem::path predictions;    ///< A CSV of ids and ranked labels.
  double ivr_percentile = default_ivr_percentile;

  /// Binds a flag to each field.
  void add_flags(Flags& flags);
  bool names_a_source() const { return !scoremap_root.empty() || !baseline.empty(); }
  std::optional<Normalization> normalization() const { return parse_normalization(normalize); }
  MapOptions map_options() const { return {normalization(), ivr_percentile}; }
};

/// Throws an InputError unless the options name exactly one source. Files are first read by `check` or `begin`.
std::unique_ptr<MapSource> open_map_source(const SourceOptions& options);

/// The source that has this MapSource::description(), or null if that is a model's.
std::unique_ptr<MapSource> reopen_map_source(const Settings& description);

}  // namespace wsol
