#include "threshold_origin.hpp"

#include "wsol/core/error.hpp"
#include "wsol/eval/seen_images.hpp"
#include "wsol/eval/sources.hpp"

namespace wsol {
namespace {

/// What its maps give today. Nothing if they are a model's or refined, or are no longer all there.
std::optional<Result> score_again(const Result& origin, const Split& split, int threads, const Communicator& group) {
  if (!origin.source.contains("scoremap_root") || origin.source.contains("refine")) return std::nullopt;
  auto source = origin.source;
  source.erase("predictions");
  auto alike = options_of_rule(origin.rule);
  alike.bootstrap_resamples = 0;
  alike.threads = threads;
  try {
    return evaluate(split, *reopen_map_source(source), alike, group);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<std::string> check_threshold_origin(const DataOptions& data, const Settings& source, int side,
                                                  const EvalOptions& options, const Communicator& group) {
  const auto& origin = *options.thresholds_from;
  const auto stale = [&](std::string_view what) {
    return InputError("--thresholds_from is out of date: {} changed since it was scored; evaluate {} again", what,
                      origin.split);
  };
  const auto agrees_on = [&](const char* key) { return origin.source.at(key) == source.at(key); };
  const auto both_have = [&](const char* key) { return origin.source.contains(key) && source.contains(key); };
  if (both_have("checkpoint") && both_have("checkpoint_checksum") && agrees_on("checkpoint") &&
      !agrees_on("checkpoint_checksum")) {
    throw stale("the weights in " + source.at("checkpoint"));
  }
  // The result gets a note of its own for thresholds of another dataset.
  if (origin.dataset != canonical_dataset_name(data)) return std::nullopt;
  if (origin.split == "test") throw InputError("--thresholds_from is a result of test; name a result of val");
  std::optional<Split> today;
  try {
    today = read_split(data, {.name = origin.split, .side = origin.image_fingerprint ? side : 0}, group);
  } catch (const InputError& error) {
    return fmt::format("--thresholds_from could not be compared with today's {}: {}", origin.split, error.what());
  }
  const auto drawn = origin.settings.find("num_val_sample_per_class");
  const bool may_be_a_draw = (drawn != origin.settings.end() && drawn->second != "0") ||
                             origin.inputs.contains("selection") || origin.provenance.chosen_on.is_drawn_by_seed;
  if (may_be_a_draw && origin.outcomes.empty() && today->size() > origin.images) {
    return fmt::format("--thresholds_from could not be compared with today's {}, for want of its outcomes",
                       origin.split);
  }
  const auto scored = select_scored(*today, origin);
  if (!scored || (!may_be_a_draw && scored->size() != today->size())) {
    throw stale(fmt::format("the lists or masks of {} {}", origin.dataset, origin.split));
  }
  if (!differences(origin.scored_on(), images_used(*scored), origin.split).empty()) {
    throw stale(fmt::format("the images of {} {}", origin.dataset, origin.split));
  }
  if (const auto again = score_again(origin, *scored, options.threads, group);
      again && again->counts != origin.counts) {
    throw stale("the maps in " + origin.source.at("scoremap_root"));
  }
  return std::nullopt;
}

}  // namespace wsol
