#include "wsol/records/provenance.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "wsol/core/error.hpp"

namespace wsol {
namespace {

constexpr std::size_t digest_digits = 16;
constexpr std::size_t most_stored_images = 5'000'000;

void add_flag_differences(const RecordedFlags& stored, const RecordedFlags& today, Differences& found) {
  auto either = stored;
  either.insert(today.begin(), today.end());
  for (const auto& [name, flag] : either) {
    const auto before = stored.contains(name) ? stored.at(name).value : "";
    const auto now = today.contains(name) ? today.at(name).value : "";
    if (stored.contains(name) && today.contains(name) ? before == now : flag.is_default) continue;
    found.push_back({name, before, now, fmt::format("--{} was '{}' and is now '{}'", name, before, now)});
  }
}

std::string identity_of(const StartingWeights& weights) {
  return weights.content ? hexadecimal(*weights.content) : weights.name;
}

bool are_other_weights(const StartingWeights& a, const StartingWeights& b) {
  if (a.settings && b.settings && a.settings != b.settings) return true;
  if (a.content && b.content) return a.content != b.content;
  return !a.name.empty() && !b.name.empty() && a.name != b.name;
}

}  // namespace

std::string hexadecimal(std::uint64_t digest) { return fmt::format("{:016x}", digest); }

std::uint64_t parse_hexadecimal(std::string_view text, std::string_view origin) {
  std::uint64_t digest = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), digest, 16);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw InputError("{} has the bad digest '{:.40}'", origin, text);
  }
  return digest;
}

ImageContents::ImageContents(std::vector<std::uint64_t> digests) {
  std::ranges::sort(digests);
  digests.erase(std::ranges::unique(digests).begin(), digests.end());
  sorted_ = std::make_shared<const std::vector<std::uint64_t>>(std::move(digests));
}

bool ImageContents::contains(std::uint64_t digest) const {
  return is_known() && std::ranges::binary_search(*sorted_, digest);
}

void ImageContents::add(const ImageContents& others) {
  if (!is_known() || !others.is_known()) return;
  auto both = *sorted_;
  both.insert(both.end(), others.sorted_->begin(), others.sorted_->end());
  *this = ImageContents(std::move(both));
}

std::string ImageContents::text() const {
  return fmt::format("{:016x}", fmt::join(std::views::take(*sorted_, most_stored_images), ""));
}

ImageContents ImageContents::parse(std::string_view text, std::string_view origin) {
  std::vector<std::uint64_t> digests;
  for (std::size_t start = 0; start < text.size(); start += digest_digits) {
    digests.push_back(parse_hexadecimal(text.substr(start, digest_digits), origin));
  }
  return ImageContents(std::move(digests));
}

std::string Stage::name() const {
  if (is_final()) return is_best ? "best" : "last";
  const auto steps = batches_done > 0 ? fmt::format(" and {} steps", batches_done) : "";
  return fmt::format("{}epoch {} of {}{}", is_best ? "best up to " : "", epochs_done, epochs, steps);
}

Differences differences(const ImagesUsed& stored, const ImagesUsed& today, const std::string& purpose) {
  Differences found;
  const auto compare = [&](const char* part, const Fingerprint& before, const Fingerprint& now) {
    if (!before || !now || before == now) return;
    found.push_back({fmt::format("{}_{}", purpose, part), hexadecimal(*before), hexadecimal(*now),
                     fmt::format("the {} {} have changed", purpose, part)});
  };
  compare("lists", stored.lists, today.lists);
  if (!found.empty() && stored.mask_rule != today.mask_rule) {
    found.back().description =
        fmt::format("the rule of the {} masks was {} and is now {}", purpose, stored.mask_rule, today.mask_rule);
  }
  compare("images", stored.images, today.images);
  return found;
}

Differences differences(const Provenance& stored, const Provenance& today) {
  Differences found;
  add_flag_differences(stored.flags, today.flags, found);
  std::ranges::move(differences(stored.trained_on, today.trained_on, "train"), std::back_inserter(found));
  std::ranges::move(differences(stored.chosen_on, today.chosen_on, "val"), std::back_inserter(found));
  if (stored.class_count && today.class_count && stored.class_count != today.class_count) {
    found.push_back({"class_count", fmt::to_string(*stored.class_count), fmt::to_string(*today.class_count),
                     "the classes have changed"});
  }
  if (are_other_weights(stored.starting_weights, today.starting_weights)) {
    found.push_back({"initial_weights", identity_of(stored.starting_weights), identity_of(today.starting_weights),
                     "the weights that training starts from have changed"});
  }
  return found;
}

std::string describe(const Differences& differences) {
  return fmt::to_string(fmt::join(std::views::transform(differences, &Difference::description), "; "));
}

Settings describe_training(const Provenance& provenance) {
  if (!provenance.stage) return {};
  auto lines = overlay({{"stage", provenance.stage->name()}}, provenance.course);
  for (const auto& [name, flag] : provenance.flags) lines[name] = flag.value;
  for (const auto& [name, digest] : {std::pair{"train_lists", provenance.trained_on.lists},
                                     {"train_images", provenance.trained_on.images},
                                     {"val_lists", provenance.chosen_on.lists},
                                     {"val_images", provenance.chosen_on.images},
                                     {"initial_weights", provenance.starting_weights.content}}) {
    if (digest) lines[name] = hexadecimal(*digest);
  }
  return lines;
}

}  // namespace wsol
