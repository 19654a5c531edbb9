#include "division.hpp"

#include <cmath>
#include <set>

#include "wsol/core/random.hpp"

namespace wsol {

Division divide(Photos photos, bool needs_truth, Omissions& omissions) {
  Division division;
  for (auto& photo : photos) {
    const auto split = photo.split.empty() ? "train" : photo.split;
    if (needs_truth && split != "train" && !photo.has_truth) {
      omissions.add(fmt::format("{} images with no truth", split),
                    fmt::format("{}, which has no box or mask of its class", photo.id));
      continue;
    }
    auto& of_class = division[split][photo.class_name];
    of_class.push_back(std::move(photo));
  }
  return division;
}

std::vector<std::string> hold_out(Division& division, const Shares& shares) {
  std::vector<std::pair<std::string, double>> lacking;
  if (!division.contains("train")) return {};
  if (!division.contains("test")) lacking.emplace_back("test", shares.test);
  if (!division.contains("val")) lacking.emplace_back("val", shares.val);
  for (auto& [name, photos] : division["train"]) {
    std::vector<std::int64_t> eligible;
    for (const auto place : RandomStream(shares.seed, "hold out " + name).permutation(std::ssize(photos))) {
      if (photos[place].has_truth) eligible.push_back(place);
    }
    std::set<std::string> moved;
    for (const auto& [split, share] : lacking) {
      constexpr double rounding_error = 1e-9;
      auto wanted = std::lround(std::ceil((share * static_cast<double>(photos.size())) - rounding_error));
      for (; wanted > 0 && !eligible.empty() && moved.size() + 1 < photos.size(); --wanted) {
        division[split][name].push_back(photos[eligible.back()]);
        moved.insert(photos[eligible.back()].id);
        eligible.pop_back();
      }
    }
    std::erase_if(photos, [&](const Photo& photo) { return moved.contains(photo.id); });
  }
  std::vector<std::string> made;
  for (const auto& [split, share] : lacking) {
    if (division.contains(split)) made.push_back(split);
  }
  return made;
}

}  // namespace wsol
