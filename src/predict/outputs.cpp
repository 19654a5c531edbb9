#include "outputs.hpp"

#include "coco_writer.hpp"
#include "wsol/core/text.hpp"
#include "wsol/eval/outputs.hpp"

namespace wsol::prediction {
namespace {

constexpr const char* folder_mark = ".predicted";

void claim_folder(OutputGuard& guard, const std::string& flag, const fs::path& folder) {
  if (folder.empty()) return;
  guard.claim_place(flag, folder);
  const auto place = resolve_path(folder);
  if (fs::exists(place) && !(fs::is_directory(place) && (fs::is_empty(place) || is_output_folder(place)))) {
    throw InputError("{} {} holds something that predict did not write; name a new or an empty folder", flag, folder);
  }
}

}  // namespace

bool is_output_folder(const fs::path& folder) { return fs::exists(folder / folder_mark); }

void check_outputs(const PredictOptions& options, const fs::path& checkpoint) {
  if (const auto ending = lowercase(options.save_scoremaps.extension().string());
      ending == ".h5" || ending == ".hdf5") {
    throw InputError(
        "predict saves maps as .npy files in a folder; wsol_dist evaluate saves a split's in one HDF5 file");
  }
  OutputGuard guard;
  guard.add_input("--checkpoint", checkpoint);
  guard.add_input("--images", options.images);
  guard.claim_file("--output", options.output, is_prediction_file);
  claim_folder(guard, "--save_scoremaps", options.save_scoremaps);
  claim_folder(guard, "--save_overlays", options.save_overlays);
}

void make_output_folders(const PredictOptions& options) {
  for (const auto& folder : {options.save_scoremaps, options.save_overlays}) {
    if (!folder.empty())
      write_file(folder / folder_mark, "wsol_dist predict wrote this folder, and may write it again.\n");
  }
}

}  // namespace wsol::prediction
