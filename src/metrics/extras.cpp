#include "wsol/metrics/extras.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "segmentation.hpp"
#include "wsol/core/error.hpp"

namespace wsol {

std::optional<Extra> find_extra(std::string_view title) {
  const auto* found = std::ranges::find(extra_names, title, &ExtraName::title);
  return found == extra_names.end() ? std::nullopt : std::optional(static_cast<Extra>(found - extra_names.begin()));
}

Extras::Extras(const std::vector<std::string>& words) {
  for (const auto& word : words) {
    const auto* found = std::ranges::find(extra_names, word, &ExtraName::word);
    if (found == extra_names.end()) {
      throw InputError("--scores has {:?}; expected some of {}", word,
                       fmt::join(std::views::transform(extra_names, &ExtraName::word), ", "));
    }
    chosen_ |= 1U << static_cast<unsigned>(found - extra_names.begin());
  }
}

std::vector<Extra> Extras::all() const {
  std::vector<Extra> chosen;
  for (int place = 0; place < std::ssize(extra_names); ++place) {
    if (has(static_cast<Extra>(place))) chosen.push_back(static_cast<Extra>(place));
  }
  return chosen;
}

bool Extras::has_seeds() const { return std::ranges::any_of(all(), is_seed_miou); }

void Extras::check(std::optional<double> fixed_threshold) const {
  if (fixed_threshold && has_seeds()) seed_threshold_index(*fixed_threshold);
}

}  // namespace wsol
