#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "wsol/core/settings.hpp"
#include "wsol/dist/communicator.hpp"
#include "wsol/shards/options.hpp"
#include "wsol/train/refinement.hpp"

namespace wsol {

/// A field for each flag of `wsol_dist predict`.
struct PredictOptions {
  std::filesystem::path checkpoint;  ///< Or a run folder. Empty fits the probe to the images.
  std::filesystem::path images;      ///< Empty means the split.
  DataOptions data;
  std::string split = "test";
  bool use_true_class = false;
  std::optional<double> threshold;  ///< By default the one that is best on val.
  std::string instances = "largest";
  RefineOptions refinement;
  std::string architecture = "dinov2_small";  ///< This and the next two are the probe's.
  std::string pretrained_path;
  int eval_size = 0;
  std::filesystem::path output;
  std::filesystem::path save_scoremaps;
  std::filesystem::path save_overlays;
  std::filesystem::path save_masks;
  std::filesystem::path save_yolo;
  std::string device = "auto";
  double timeout = 1800;

  /// The flags that the user gave. Roots among them say where the checkpoint's val split is now.
  Settings given;

  void add_flags(Flags& flags);
};

/// Writes each image's classes and boxes as COCO JSON, which is the same on any number of ranks. It goes on from where
/// a stopped job of the same inputs was. Collective.
void predict(const PredictOptions& options, const Communicator& world);

}  // namespace wsol
