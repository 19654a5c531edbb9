#include "history.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "names.hpp"
#include "wsol/core/settings.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {

std::string more_exposed(const std::string& one, const std::string& other) {
  return std::ranges::find(split_names, other) < std::ranges::find(split_names, one) ? other : one;
}

History::History(const fs::path& folder) {
  std::set<std::string> listed;
  for (const char* split : split_names) {
    if (!has_lists(folder / split)) continue;
    listed.insert(split);
    const auto truth = folder / split / "localization.txt";
    if (std::string_view(split) != "train" && fs::exists(truth) && !fs::is_empty(truth)) had_truth_ = true;
    for (DelimitedFile file(folder / split / "image_ids.txt", "id"); file.next();) {
      by_id_.emplace(composed(file.field(0)), split);
    }
  }
  if (listed.empty()) return;  // Deleting the lists starts anew.

  if (fs::exists(folder / images_file)) {
    for (DelimitedFile file(folder / images_file, "checksum,split,id"); file.next();) {
      file.expect_fields(3, 3);
      std::uint64_t content = 0;
      const auto digits = file.field(0);
      if (std::from_chars(digits.begin(), digits.end(), content, 16).ptr != digits.end()) {
        throw file.fault("expected checksum,split,id; delete the file if it is damaged");
      }
      by_content_[content] = {std::string(file.field(2)), std::string(file.field(1))};
    }
    // The lists may have been edited since. An id that has had several contents does not say which was moved.
    std::unordered_map<std::string, int> contents_of_id;
    for (const auto& [content, entry] : by_content_) ++contents_of_id[entry.id];
    for (auto& [content, entry] : by_content_) {
      if (const auto now = by_id_.find(entry.id); now != by_id_.end() && contents_of_id.at(entry.id) == 1) {
        entry.split = now->second;
      }
    }
  }
  if (fs::exists(folder / shares_file)) {
    auto stored = read_settings(folder / shares_file);
    shares_ = {parse_number(stored["val_share"]), parse_number(stored["test_share"]), parse_number(stored["seed"])};
  } else if (had_truth_ && listed.contains("train") && listed.size() == 2) {
    (listed.contains("val") ? shares_.test : shares_.val) = 0;
  }
}

std::string History::split_of(const Photo& photo) const {
  if (const auto known = by_content_.find(photo.content); known != by_content_.end()) return known->second.split;
  const auto listed = by_id_.find(composed(photo.id));
  return listed == by_id_.end() ? "" : listed->second;
}

void History::forget_images() {
  by_content_.clear();
  by_id_.clear();
}

void History::remember(const Photos& photos, const Shares& shares) {
  for (const auto& photo : photos) by_content_[photo.content] = {composed(photo.id), photo.split};
  shares_ = shares;
}

void History::write(const fs::path& folder) const {
  auto next = by_content_.begin();
  write_rows(folder / images_file, std::ssize(by_content_), [&](std::int64_t /*row*/) {
    const auto& [content, entry] = *next++;
    return delimited_line({fmt::format("{:016x}", content), entry.split, entry.id});
  });
  write_file(folder / shares_file, format_settings({{"val_share", fmt::to_string(*shares_.val)},
                                                    {"test_share", fmt::to_string(*shares_.test)},
                                                    {"seed", fmt::to_string(*shares_.seed)}}));
}

}  // namespace wsol::listing
