#pragma once

#include <array>
#include <fstream>
#include <string>
#include <vector>

#include "coco_ids.hpp"
#include "finding.hpp"
#include "threshold.hpp"

namespace wsol::prediction {

/// COCO's arrays that grow with the images, and ours of those that could not be read.
enum Section : std::uint8_t { images, annotations, unreadable, section_count };

/// For each section, some of its entries as JSON, each after ",\n".
using Entries = std::array<std::string, section_count>;

/// Its box has the id `image` + 1.
void add_finding(Entries& entries, const CocoIds& ids, std::int64_t image, std::string_view name, ImageSize size,
                 const Finding& finding);
void add_unreadable(Entries& entries, std::string_view name, const std::string& error);

/// What the file says of itself.
struct Heading {
  Settings source;
  Provenance provenance;
  Threshold threshold;
  std::vector<std::string> class_names;
};

/// Keeps the entries on disk until the end, so that memory does not grow with them.
class CocoWriter {
 public:
  explicit CocoWriter(fs::path path);
  CocoWriter(const CocoWriter&) = delete;
  CocoWriter& operator=(const CocoWriter&) = delete;
  ~CocoWriter();

  void append(Section section, std::string_view entries);
  /// Publishes the file.
  void finish(const Heading& heading, const CocoIds& ids);

 private:
  fs::path path_;
  std::array<fs::path, section_count> part_paths_;
  std::array<std::fstream, section_count> parts_;
};

/// Whether a CocoWriter wrote it.
bool is_prediction_file(const fs::path& path);

}  // namespace wsol::prediction
