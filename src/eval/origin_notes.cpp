#include "origin_notes.hpp"

#include <fmt/format.h>

#include "wsol/eval/seen_images.hpp"

namespace wsol {
namespace {

bool uses_pretrained_dinov2(const Provenance& model, const Settings& source) {
  const auto names_it = [](const Settings& flags, const char* name) {
    return flags.contains(name) && flags.at(name).starts_with("dinov2");
  };
  return names_it(source, "architecture") || names_it(model.map_flags, "refine") ||
         names_it(model.map_flags, "self_fitted") ||
         (model.flag("architecture").starts_with("dinov2") && model.starting_weights.name != StartingWeights::seeded);
}

}  // namespace

std::vector<std::string> notes_on_origin(const Provenance& model, const Settings& source, const Split& scored) {
  std::vector<std::string> notes;
  std::int64_t seen = 0;
  for (std::int64_t image = 0; image < scored.size(); ++image) {
    if (use_of(model, scored, image) == ImageUse::trained_on) ++seen;
  }
  const bool is_probe = model.flag("wsol_method") == "probe";
  if (model.map_flags.contains("self_fitted")) {
    notes.emplace_back("The probe was fitted on the images that are scored, so this is not a held-out score");
  } else if (seen > 0) {
    notes.push_back(fmt::format("The {} on {} of the {} images that are scored, so this is not a held-out score",
                                is_probe ? "probe was fitted" : "model was trained", seen, scored.size()));
  } else if (is_probe && model.trained_on.contents.is_known()) {
    notes.push_back(fmt::format("The probe was fitted on {} {}, and saw none of the images that are scored",
                                model.flag("dataset_name"), model.trained_on.split));
  }
  if (uses_pretrained_dinov2(model, source)) {
    notes.emplace_back("DINOv2 was pretrained on data outside the benchmark, whose own networks saw only ImageNet");
  }
  return notes;
}

}  // namespace wsol
