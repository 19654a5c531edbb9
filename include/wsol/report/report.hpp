#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "wsol/core/settings.hpp"
#include "wsol/eval/map_source.hpp"

namespace wsol {

class Flags;

struct ReportOptions {
  /// Its ending chooses the form: .html for the page, and .md, .csv or .tex for the paper's table alone. Empty means a
  /// page in or beside the only input, or report.html for several.
  std::filesystem::path output;
  int examples = 6;                     ///< How many best, worst and random images. 0 reads no image or checkpoint.
  std::filesystem::path save_overlays;  ///< A folder for those images as PNG files.
  int bootstrap_resamples = 1000;       ///< Of means and differences. 0 leaves their intervals out.
  std::int64_t seed = 0;
  /// Where these are empty, the roots that a result records are used.
  std::filesystem::path data_root;
  std::filesystem::path metadata_root;
  std::filesystem::path mask_root;
  std::filesystem::path shard_root;
  std::vector<std::string> python_maps;  ///< A folder or an HDF5 file for each result that was saved from Python.

  int threads = 1;
  /// reopen_model_source, passed in so that reports need no LibTorch.
  std::function<std::unique_ptr<MapSource>(const Settings& description, const std::string& dataset)> reopen_model;

  std::vector<std::string> columns = {"score"};
  std::string scores = "differences";  ///< Or "absolute".
  std::string relative_to = "CAM";
  bool brief = false;

  /// Binds a flag to each field, but for `threads` and `reopen_model`.
  void add_flags(Flags& flags);
  /// Only to the roots and `python_maps`.
  void add_root_flags(Flags& flags);
};

/// Reports on run folders, result files and sweep folders, and returns the file written. What cannot be shown for want
/// of images, lists or maps is explained on the page. Makes no collective call.
std::filesystem::path write_report(const std::vector<std::filesystem::path>& inputs, const ReportOptions& options);

}  // namespace wsol
