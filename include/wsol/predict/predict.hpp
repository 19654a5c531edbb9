#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "wsol/core/settings.hpp"
#include "wsol/dist/communicator.hpp"
#include "wsol/shards/options.hpp"

namespace wsol {

/// A field for each flag of `wsol_dist predict`.
struct PredictOptions {
  std::filesystem::path checkpoint;  ///< Or a run folder.
  std::filesystem::path images;      ///< Empty means the split.
  DataOptions data;
  std::string split = "test";
  bool use_true_class = false;
  std::optional<double> threshold;  ///< By default the one that is best on val.
  std::filesystem::path output;
  std::filesystem::path save_scoremaps;
  std::filesystem::path save_overlays;
  std::string device = "auto";
  double timeout = 1800;

  /// The flags that the user gave. Roots among them say where the checkpoint's val split is now.
  Settings given;

  void add_flags(Flags& flags);
};

/// Writes a class and a box for each image as COCO JSON, which is the same on any number of ranks. Collective.
void predict(const PredictOptions& options, const Communicator& world);

}  // namespace wsol
