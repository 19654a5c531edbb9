#include "classification.hpp"

#include <algorithm>
#include <cmath>

#include "wsol/core/error.hpp"
#include "wsol/core/progress.hpp"

namespace wsol {

Result score_classification(const Split& split, MapSource& source, const std::vector<ImageRange>& batches,
                            const Communicator& group) {
  std::int64_t right = 0;
  group.together([&] {
    Progress progress(fmt::format("Classifying {}", split.name()), split.size());
    source.begin(split, batches);
    for (const auto& [first, count] : batches) {
      const auto ranked = source.next().ranked_labels;
      if (ranked.empty())
        throw InputError("{} {} has no boxes or masks to score against", split.dataset(), split.name());
      for (std::int64_t place = 0; place < count; ++place) {
        if (!ranked[place].empty()) right += std::ranges::count(split.labels(first + place), ranked[place].front());
      }
      progress.advance(count * group.size());
    }
  });
  group.all_reduce(std::span(&right, 1));
  return {
      .dataset = split.dataset(),
      .split = split.name(),
      .images = split.size(),
      .is_official = split.is_official(),
      .fingerprint = split.fingerprint(),
      .localization = NAN,
      .classification = 100.0 * static_cast<double>(right) / static_cast<double>(split.size()),
      .notes = {fmt::format("Localization was not measured, since {} {} has no boxes or masks. With some added to its "
                            "lists, wsol_dist evaluate measures it with no retraining",
                            split.dataset(), split.name())},
      .source = source.description()};
}

}  // namespace wsol
