#include "wsol/shards/split_origin.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace wsol {

bool SplitOrigin::is_from_shards_alone() const {
  return std::ranges::count(std::array{lists.state, images.state, masks.state}, Source::State::gone) > 0;
}

Settings SplitOrigin::settings() const {
  using State = Source::State;
  Settings settings{{"read_from", "shards, compared with their sources"}};
  if (shards.state == State::unused) settings["read_from"] = "lists";
  if (is_from_shards_alone()) settings["read_from"] = "shards alone";
  const auto append = [&](const char* key, const char* word) {
    if (settings.contains(key)) settings[key] += ' ';
    settings[key] += word;
  };
  const auto add = [&](const Source& source, const char* name, const char* flag) {
    if (source.state == State::checked) settings[flag] = source.root;
    if (source.state == State::gone) append("not_compared", name);
  };
  add(lists, "lists", "metadata_root");
  add(images, "images", "data_root");
  add(masks, "masks", "mask_root");
  add(shards, "shards", "shard_root");
  if (!mask_rule.foreground.empty()) settings["mask_foreground"] = fmt::to_string(fmt::join(mask_rule.foreground, " "));
  if (!mask_rule.ignored.empty()) settings["mask_ignore"] = fmt::to_string(fmt::join(mask_rule.ignored, " "));
  return settings;
}

std::vector<std::filesystem::path> SplitOrigin::folders() const {
  std::vector<std::filesystem::path> present;
  for (const auto* source : {&lists, &images, &masks, &shards}) {
    std::error_code absent;
    if (std::filesystem::is_directory(source->folder, absent)) present.push_back(source->folder);
  }
  return present;
}

}  // namespace wsol
