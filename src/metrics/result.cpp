#include "wsol/metrics/result.hpp"

#include <algorithm>

#include "packing.hpp"
#include "wsol/metrics/masks.hpp"

namespace wsol {
namespace {

void transfer_outcome(auto& archive, auto& image) {
  archive(image.id, image.label, image.predicted_label, image.label_rank, image.quality, image.evidence);
}

}  // namespace

const Score* Result::find_score(const std::string& name) const {
  const auto found = std::ranges::find(scores, name, &Score::name);
  return found == scores.end() ? nullptr : &*found;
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
