#include "wsol/metrics/result.hpp"

#include <algorithm>

#include "packing.hpp"
#include "segmentation.hpp"
#include "wsol/metrics/masks.hpp"

namespace wsol {
namespace {

void transfer_outcome(auto& archive, auto& image) {
  archive(image.id, image.label, image.predicted_label, image.label_rank, image.quality, image.evidence);
  if (archive.version() < 2) return;
  archive(image.error_kind, image.object_area, image.games, image.whole.corloc, image.whole.seeds);
}

}  // namespace

const Score* Result::find_score(const std::string& name) const {
  const auto found = std::ranges::find(scores, name, &Score::name);
  return found == scores.end() ? nullptr : &*found;
}

std::vector<std::uint32_t> Result::image_of_each_outcome() const {
  std::vector<std::uint32_t> places(outcomes.size());
  for (std::size_t place = 1; place < outcomes.size(); ++place) {
    places[place] = places[place - 1] + (outcomes[place].id == outcomes[place - 1].id ? 0 : 1);
  }
  return places;
}

ImagesUsed Result::scored_on() const { return {split, fingerprint, image_fingerprint, mask_rule_in(inputs)}; }

Settings mask_rule_in(Settings inputs) {
  std::erase_if(inputs,
                [](const auto& entry) { return entry.first != "mask_foreground" && entry.first != "mask_ignore"; });
  return inputs;
}

bool fits_rule(const Evidence& evidence, const Rule& rule) {
  return rule.has_masks ? std::ssize(evidence) == 2 * bin_count(rule) : !evidence.empty() && evidence.size() <= 256;
}

bool fits_result(const std::vector<ImageOutcome>& outcomes, const Result& result) {
  const bool has_corloc = result.find_score(extra_names[static_cast<int>(Extra::corloc)].title) != nullptr;
  std::int64_t images = 0;
  for (std::size_t place = 0; place < outcomes.size(); ++place) {
    const auto& outcome = outcomes[place];
    const bool is_first = place == 0 || outcome.id != outcomes[place - 1].id;
    images += int{is_first};
    if (!fits_rule(outcome.evidence, result.rule) || outcome.error_kind >= std::ssize(error_kinds) ||
        !fits_classes(outcome.whole.seeds, result.class_count) ||
        (has_corloc && is_first && !fits_rule(outcome.whole.corloc, {}))) {
      return false;
    }
  }
  return std::ssize(outcomes) == result.samples() && images == result.images;
}

std::string describe_images(const Result& result) {
  return fmt::format("{} images{}", result.images,
                     result.pairs > 0 ? fmt::format(" with {} pairs of image and class", result.pairs) : "");
}

std::string pack_outcomes(const std::vector<ImageOutcome>& outcomes) {
  packing::Writer writer(packed_outcomes_signature, formats::outcomes);
  for (const auto& image : outcomes) transfer_outcome(writer, image);
  return std::move(writer).finish();
}

std::vector<ImageOutcome> unpack_outcomes(std::string_view bytes, const std::string& origin) {
  packing::Reader reader(bytes, packed_outcomes_signature, formats::outcomes, origin);
  std::vector<ImageOutcome> outcomes;
  while (!reader.is_at_end()) transfer_outcome(reader, outcomes.emplace_back());
  return outcomes;
}

}  // namespace wsol
