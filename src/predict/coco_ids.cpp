#include "coco_ids.hpp"

#include <map>

#include "wsol/core/delimited.hpp"
#include "wsol/core/json.hpp"

namespace wsol::prediction {
namespace {

/// For each of `count` keys its id in the file, or else the next above all there. Empty if there is no such file.
std::vector<nlohmann::ordered_json> read_ids(const fs::path& path, std::int64_t count,
                                             const std::function<std::string(std::int64_t)>& key_of) {
  if (!fs::exists(path)) return {};
  std::map<std::string, nlohmann::ordered_json> listed;
  std::int64_t greatest = 0;
  for (DelimitedFile file(path, "key,COCO_ID"); file.next();) {
    file.expect_fields(2, 2);
    const auto id = parse_json<nlohmann::ordered_json>(file.field(1), fmt::format("{}:{}", path, file.line()));
    if (id.is_number()) greatest = std::max(greatest, id.get<std::int64_t>());
    listed.emplace(file.field(0), id);
  }
  std::vector<nlohmann::ordered_json> ids(count);
  for (std::int64_t place = 0; place < count; ++place) {
    const auto found = listed.find(key_of(place));
    ids[place] = found != listed.end() ? found->second : nlohmann::ordered_json(++greatest);
  }
  return ids;
}

}  // namespace

CocoIds::CocoIds(const ImageSet& images, std::int64_t class_count) {
  const auto* split = images.split();
  if (split == nullptr) return;
  const auto lists = split->origin().lists.folder / split->name();
  images_ = read_ids(lists / "coco_image_ids.txt", split->size(),
                     [&](std::int64_t image) { return std::string(split->id(image)); });
  categories_ =
      read_ids(lists / "coco_category_ids.txt", class_count, [](std::int64_t label) { return std::to_string(label); });
}

nlohmann::ordered_json CocoIds::id_in(const Ids& ids, std::int64_t place) {
  return ids.empty() ? nlohmann::ordered_json(place + 1) : ids.at(place);
}

}  // namespace wsol::prediction
