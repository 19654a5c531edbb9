#include "coco_writer.hpp"

#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "wsol/core/text.hpp"
#include "wsol/core/version.hpp"
#include "wsol/records/formats.hpp"

namespace wsol::prediction {
namespace {

using Json = nlohmann::ordered_json;

/// COCO's arrays that grow with the images, and ours of those that could not be read. Until the file is written, an
/// entry is a line that starts with its array's first letter.
constexpr std::array sections{std::pair{"images", &CocoCounts::images}, std::pair{"annotations", &CocoCounts::boxes},
                              std::pair{"unreadable", &CocoCounts::unreadable}};

std::string text_of(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string entry_in(std::string_view section, const Json& value) { return section.front() + text_of(value) + '\n'; }

double rounded(double value, double parts) { return std::round(value * parts) / parts; }

/// COCO's compressed runs: down the columns, from a run of background. From the fourth on, each is given as its
/// difference from the run before last, in groups of 5 bits from the lowest, with a sixth that says if more follow.
std::string encoded_runs(const std::vector<std::uint8_t>& mask, ImageSize size) {
  std::vector<std::int64_t> runs{0};
  for (int x = 0; x < size.width; ++x) {
    for (int y = 0; y < size.height; ++y) {
      const bool is_in_object = runs.size() % 2 == 0;
      if ((mask[(std::size_t{1} * y * size.width) + x] != 0) != is_in_object) runs.push_back(0);
      ++runs.back();
    }
  }
  std::string text;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    auto rest = runs[run] - (run > 2 ? runs[run - 2] : 0);
    for (bool has_more = true; has_more;) {
      const auto bits = rest & 31;
      rest >>= 5;
      has_more = rest != (bits >= 16 ? -1 : 0);
      text += static_cast<char>('0' + bits + (has_more ? 32 : 0));
    }
  }
  return text;
}

}  // namespace

std::string coco_heading(const Heading& heading, const CocoIds& ids) {
  const auto& threshold = heading.threshold;
  const Json info{{"description", predictions_description},
                  {"format_version", formats::predictions.version},
                  {"threshold", threshold.value ? Json(*threshold.value) : Json()},
                  {"threshold_from", threshold.kind},
                  {"threshold_note", threshold.origin},
                  {"upright", heading.source.contains("images")},
                  {"source", heading.source},
                  {"provenance", Json::parse(format_provenance(heading.provenance))},
                  {"versions", versions()}};
  auto categories = Json::array();
  for (const auto& name : heading.class_names)
    categories.push_back({{"id", ids.of_category(std::ssize(categories))}, {"name", name}});
  return fmt::format("{{\"info\":{},\n\"licenses\":[],\n\"categories\":{}", text_of(info), text_of(categories));
}

std::string entries_of_finding(const CocoIds& ids, std::int64_t image, std::string_view name, ImageSize size,
                               const Finding& finding, bool with_masks) {
  const auto id = ids.of_image(image);
  auto entries = entry_in("images", {{"id", id}, {"file_name", name}, {"width", size.width}, {"height", size.height}});
  for (const auto& instance : finding.instances) {
    const auto bbox = in_own_pixels(instance.region.box, size);
    Json annotation{{"image_id", id},
                    {"category_id", ids.of_category(instance.label)},
                    {"bbox", bbox},
                    {"area", rounded(bbox[2] * bbox[3], 100)},
                    {"iscrowd", 0},
                    {"score", rounded(instance.score, 1e6)},
                    {"quality", rounded(instance.region.quality, 1e4)}};
    if (with_masks) {
      const auto mask = mask_of(instance.region, finding.maps[instance.map], size);
      annotation["area"] = std::ranges::count(mask, 255);
      annotation["segmentation"] = {{"size", {size.height, size.width}}, {"counts", encoded_runs(mask, size)}};
    }
    entries += entry_in("annotations", annotation);
  }
  return entries;
}

std::string entry_of_unreadable(std::string_view name, const std::string& error) {
  return entry_in("unreadable", {{"file_name", name}, {"error", error}});
}

CocoCounts write_coco(const fs::path& path, const std::string& heading, const UnfinishedWork& work,
                      std::int64_t batch_count) {
  CocoCounts counts;
  publish(path, [&](const fs::path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    file << heading;
    for (const auto& [name, count] : sections) {
      file << ",\n\"" << name << "\":[";
      for (std::int64_t batch = 0; batch < batch_count; ++batch) {
        for (const auto& line : split_words(work.entries_of(batch), "\n")) {
          if (line.front() != *name) continue;
          file << (++(counts.*count) == 1 ? "\n{" : ",\n{");
          if (count == &CocoCounts::boxes) file << "\"id\":" << counts.boxes << ',';
          file << std::string_view(line).substr(2);
        }
      }
      file << ']';
    }
    file << "}\n";
    file.close();
    if (!file) throw Error("cannot write {}: {}", path, std::strerror(errno));
  });
  return counts;
}

}  // namespace wsol::prediction
