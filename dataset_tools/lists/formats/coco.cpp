#include <algorithm>
#include <unordered_map>

#include "../names.hpp"
#include "json.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {
namespace {

std::string id_of(const Json& object, const char* key) {
  const auto text = text_of(object, key);
  return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;  // As pandas leaves a whole number.
}

/// As the file has it, a number or a string.
std::string id_as_json(const Json& object, const char* key) {
  return object.contains(key) && object[key].is_string() ? object[key].dump() : id_of(object, key);
}

/// CVAT keeps its own members apart, under `attributes`.
std::string attribute_of(const Json& object, const char* key) {
  const auto own = text_of(object, key);
  return own.empty() && object.contains("attributes") ? text_of(object["attributes"], key) : own;
}

std::optional<Corners> corners_of_object(const Json& object) {
  if (!object.contains("bbox") || !object["bbox"].is_array()) return std::nullopt;
  std::vector<double> box;
  for (const auto& value : object["bbox"]) {
    const auto number = number_of(value);
    if (!number) return std::nullopt;
    box.push_back(*number);
  }
  const auto is_mode = [mode = id_of(object, "bbox_mode")](const char* number, const char* name) {
    return mode == number || mode.ends_with(name);  // Detectron2's BoxMode.
  };
  if (box.size() == 5 && is_mode("4", "XYWHA_ABS")) {
    const Corners level{box[0] - (box[2] / 2), box[1] - (box[3] / 2), box[0] + (box[2] / 2), box[1] + (box[3] / 2)};
    return bounds_when_turned(level, -box[4]);
  }
  if (box.size() != 4) return std::nullopt;
  if (is_mode("0", "XYXY_ABS")) return Corners{box[0], box[1], box[2], box[3]};
  if (object.contains("bbox_mode") && !is_mode("1", "XYWH_ABS")) return std::nullopt;
  const auto rotation = parse_number(attribute_of(object, "rotation")).value_or(0);
  return bounds_when_turned({box[0], box[1], box[0] + box[2], box[1] + box[3]}, rotation);
}

/// Takes each record as the parser finishes it, since a whole file's tree would need gigabytes.
class CocoReader {
 public:
  explicit CocoReader(Source& source) : source_(source) {}

  /// Returns whether the parser is to keep what it has just read.
  bool take(int depth, Json::parse_event_t event, const Json& parsed) {
    if (event == Json::parse_event_t::key && depth == 1) {
      section_ = parsed.get<std::string>();
      doubt_if_split(section_);
    }
    if (event == Json::parse_event_t::key)
      return !parsed.is_string() || parsed.get_ref<const std::string&>() != "segmentation";
    if (event != Json::parse_event_t::object_end || depth > 2) return true;
    if (depth == 1 && section_ == "info" && text_of(parsed, "description").starts_with("Predictions of wsol_dist")) {
      source_.is_prediction = true;
      source_.is_upright = parsed.value("upright", Json()) == true;
    }
    if (depth < 2) return depth == 0;
    if (section_ == "categories") {
      categories_[id_of(parsed, "id")] = {std::string(trim(text_of(parsed, "name"))), id_as_json(parsed, "id")};
    }
    if (section_ == "images") add_image(parsed);
    if (section_ == "annotations") add_object(parsed);
    return false;
  }

  Rows finish(Omissions& omissions) && {
    // Captions, or the list of a test set's images.
    if (!has_boxes_ || rows_.empty()) return std::move(rows_);
    if (repeated_id_) throw InputError("{}: two images have the id {}", source_.path, *repeated_id_);
    source_.declares_classes = true;
    for (auto& row : rows_) row.kind = RegionKind::boxes;
    for (auto& [image_id, region, is_readable] : objects_) {
      const auto image = place_of_id_.find(image_id);
      if (image == place_of_id_.end()) {
        omissions.add("boxes of an image id that their file does not list",
                      fmt::format("{} in {}", image_id, source_.path));
        continue;
      }
      auto& row = rows_[image->second];
      const auto omit = [&](const char* cause) {
        omissions.add(cause, fmt::format("one of {} in {}", row.names[0], source_.path));
      };
      if (!is_readable && !region.is_ignored) {
        omit(unreadable_boxes);
      } else if (!categories_.empty() && !categories_.contains(region.category)) {
        omit("boxes of a category that their file does not list");
      } else {
        if (!categories_.empty()) std::tie(region.category, region.category_id) = categories_.at(region.category);
        row.regions.push_back(std::move(region));
      }
    }
    return std::move(rows_);
  }

 private:
  struct Object {
    std::string image_id;
    Region region;  ///< Its category is still a number.
    bool is_readable = false;
  };

  void add_image(const Json& image) {
    const auto side = [&](const char* key) {
      return static_cast<int>(std::clamp<double>(number_of(image, key).value_or(0), 0, 1e9));
    };
    const char* name_key = image.contains("file_name")  ? "file_name"
                           : image.contains("filename") ? "filename"
                                                        : "coco_url";
    if (!place_of_id_.emplace(id_of(image, "id"), rows_.size()).second) repeated_id_ = id_of(image, "id");
    auto& row = rows_.emplace_back(row_of(source_, text_of(image, name_key), RegionKind::none));
    row.size = {side("width"), side("height")};
    row.coco_id = id_as_json(image, "id");
    for (const char* key : {"split", "subset", "set"}) {
      if (image.contains(key)) state_split(row, text_of(image, key));
    }
    if (rows_.size() > 1 || row.split_weight == Weight::stated) return;
    for (const auto& member : image.items()) doubt_if_split(member.key());
  }

  void doubt_if_split(const std::string& key) {
    if (hints_at_split(key) || !split_in_name(key).empty()) source_.doubt = fmt::format("has the member '{}'", key);
  }

  void add_object(const Json& object) {
    has_boxes_ = has_boxes_ || object.contains("bbox");
    const auto corners = corners_of_object(object);
    const auto is_set = [&](const char* key) { return is_yes(attribute_of(object, key)); };
    Region region{.category = id_of(object, "category_id"),
                  .corners = corners.value_or(Corners()),
                  .score = number_of(object, "score"),
                  .category_id = id_as_json(object, "category_id"),
                  .is_ignored = is_set("iscrowd") || is_set("ignore") || is_set("difficult")};
    if (region.score && *region.score < 1) source_.is_prediction = true;
    objects_.push_back({id_of(object, "image_id"), std::move(region), corners.has_value()});
  }

  Source& source_;
  std::string section_;
  std::map<std::string, std::pair<std::string, std::string>> categories_;  ///< The name, and the id as JSON.
  Rows rows_;
  std::unordered_map<std::string, std::size_t> place_of_id_;
  std::optional<std::string> repeated_id_;
  std::vector<Object> objects_;
  bool has_boxes_ = false;
};

}  // namespace

Rows read_coco(const std::string& text, Source& source, Omissions& omissions) {
  CocoReader reader(source);
  parse_json(
      text, source.path.string(), max_annotation_json_bytes,
      [&](int depth, Json::parse_event_t event, const Json& parsed) { return reader.take(depth, event, parsed); });
  return std::move(reader).finish(omissions);
}

}  // namespace wsol::listing
