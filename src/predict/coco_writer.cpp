#include "coco_writer.hpp"

#include <cerrno>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "wsol/core/version.hpp"
#include "wsol/records/formats.hpp"
#include "wsol/records/output.hpp"

namespace wsol::prediction {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* description = "Predictions of wsol_dist";
constexpr std::array<const char*, section_count> section_names{"images", "annotations", "unreadable"};

std::string text_of(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

double rounded(double value, double parts) { return std::round(value * parts) / parts; }

Json info_of(const Heading& heading) {
  return {{"description", description},
          {"format_version", formats::predictions.version},
          {"threshold", heading.threshold.value},
          {"threshold_from", heading.threshold.is_given ? "flag" : "val"},
          {"threshold_note", heading.threshold.origin},
          {"source", heading.source},
          {"provenance", Json::parse(format_provenance(heading.provenance))},
          {"versions", versions()}};
}

}  // namespace

void add_finding(Entries& entries, const CocoIds& ids, std::int64_t image, std::string_view name, ImageSize size,
                 const Finding& finding) {
  const auto id = ids.of_image(image);
  entries[images] += ",\n" + text_of({{"id", id}, {"file_name", name}, {"width", size.width}, {"height", size.height}});
  if (!finding.box) return;
  const auto bbox = in_own_pixels(*finding.box, size);
  entries[annotations] += ",\n" + text_of({{"id", image + 1},
                                           {"image_id", id},
                                           {"category_id", ids.of_category(finding.label)},
                                           {"bbox", bbox},
                                           {"area", rounded(bbox[2] * bbox[3], 100)},
                                           {"iscrowd", 0},
                                           {"score", rounded(finding.confidence, 1e6)}});
}

void add_unreadable(Entries& entries, std::string_view name, const std::string& error) {
  entries[unreadable] += ",\n" + text_of({{"file_name", name}, {"error", error}});
}

CocoWriter::CocoWriter(fs::path path) : path_(std::move(path)) {
  check_writable("--output", path_);
  for (std::size_t section = 0; section < section_count; ++section) {
    part_paths_[section] = aside_name(path_);
    parts_[section].open(part_paths_[section], std::ios::binary | std::ios::in | std::ios::out | std::ios::trunc);
  }
}

CocoWriter::~CocoWriter() {
  std::error_code ignored;
  for (const auto& part : part_paths_) fs::remove(part, ignored);
}

void CocoWriter::append(Section section, std::string_view entries) {
  auto& part = parts_[section];
  if (!entries.empty() && part.tellp() == 0) entries.remove_prefix(1);  // The first has no comma before it.
  if (!(part << entries).flush()) throw Error("cannot write {}: {}", path_, std::strerror(errno));
}

void CocoWriter::finish(const Heading& heading, const CocoIds& ids) {
  auto categories = Json::array();
  for (const auto& name : heading.class_names)
    categories.push_back({{"id", ids.of_category(std::ssize(categories))}, {"name", name}});
  publish(path_, [&](const fs::path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    file << "{\"info\":" << text_of(info_of(heading)) << ",\n\"licenses\":[],\n\"categories\":" << text_of(categories);
    bool is_whole = true;
    for (std::size_t section = 0; section < section_count; ++section) {
      auto& part = parts_[section];
      const auto length = part.tellp();
      file << ",\n\"" << section_names[section] << "\":[";
      const auto start = file.tellp();
      if (length > 0) file << part.seekg(0).rdbuf();
      is_whole = is_whole && file.tellp() - start == length;  // Copying a buffer stops silently.
      file << ']';
    }
    file << "}\n";
    file.close();
    if (!file || !is_whole) throw Error("cannot write {}: {}", path_, std::strerror(errno));
  });
}

bool is_prediction_file(const fs::path& path) {
  return file_starts_with(path, fmt::format(R"({{"info":{{"description":"{}")", description));
}

}  // namespace wsol::prediction
