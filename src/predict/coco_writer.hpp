#pragma once

#include <string>
#include <vector>

#include "coco_ids.hpp"
#include "finding.hpp"
#include "threshold.hpp"
#include "unfinished_work.hpp"

namespace wsol::prediction {

/// What the file says of itself.
struct Heading {
  Settings source;
  Provenance provenance;
  Threshold threshold;
  std::vector<std::string> class_names;
};

/// All of the file that comes before the images.
std::string coco_heading(const Heading& heading, const CocoIds& ids);

/// An image's entries, which may be joined with those of others.
std::string entries_of_finding(const CocoIds& ids, std::int64_t image, std::string_view name, ImageSize size,
                               const Finding& finding, bool with_masks);
std::string entry_of_unreadable(std::string_view name, const std::string& error);

struct CocoCounts {
  std::int64_t images = 0;
  std::int64_t boxes = 0;
  std::int64_t unreadable = 0;
};

/// Publishes the file, with one entry a line, from those of all batches.
CocoCounts write_coco(const fs::path& path, const std::string& heading, const UnfinishedWork& work,
                      std::int64_t batch_count);

}  // namespace wsol::prediction
