#include "formats.hpp"

#include <algorithm>

#include "wsol/core/json.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

using Json = nlohmann::json;

constexpr std::int64_t max_coco_bytes = std::int64_t{2} << 30;

/// Tools write ids and numbers as strings too.
std::string text_of(const Json& object, const char* key) {
  if (!object.contains(key) || object[key].is_null()) return "";
  return object[key].is_string() ? object[key].get<std::string>() : object[key].dump();
}

std::optional<double> number_of(const Json& value) {
  if (value.is_number()) return value.get<double>();
  return value.is_string() ? parse_number(trim(value.get<std::string>())) : std::nullopt;
}

std::string id_of(const Json& object, const char* key) {
  const auto text = text_of(object, key);
  return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;  // As pandas leaves a whole number.
}

std::optional<Corners> corners_of_bbox(const Json& bbox) {
  if (!bbox.is_array() || bbox.size() != 4) return std::nullopt;
  Corners corners{};
  for (int i = 0; i < 4; ++i) {
    const auto number = number_of(bbox[i]);
    if (!number) return std::nullopt;
    corners[i] = i < 2 ? *number : corners[i - 2] + *number;  // The last two are the width and the height.
  }
  return corners;
}

/// Python writes NaN and Infinity, which are not JSON. Each becomes an empty string, and so an unreadable number.
void blank_non_numbers(std::string& text) {
  bool is_in_string = false;
  for (std::size_t position = 0; position < text.size(); ++position) {
    if (text[position] == '"') is_in_string = !is_in_string;
    if (text[position] == '\\') ++position;
    if (is_in_string || position >= text.size()) continue;
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (text[position] != word.front() || text.compare(position, word.size(), word) != 0) continue;
      text.replace(position, word.size(), fmt::format("{:>{}}", R"("")", word.size()));
    }
  }
}

/// Takes each record as the parser finishes it, since a whole file's tree would need gigabytes.
class CocoReader {
 public:
  explicit CocoReader(fs::path path) : path_(std::move(path)) {}

  /// Returns whether the parser is to keep what it has just read.
  bool take(int depth, Json::parse_event_t event, const Json& parsed) {
    if (event == Json::parse_event_t::key && depth == 1) section_ = parsed.get<std::string>();
    if (event == Json::parse_event_t::key) return parsed != "segmentation";
    if (event != Json::parse_event_t::object_end || depth > 2) return true;
    if (depth < 2) return depth == 0;
    if (section_ == "categories") categories_[id_of(parsed, "id")] = trim(text_of(parsed, "name"));
    if (section_ == "images") add_image(parsed);
    if (section_ == "annotations") add_object(parsed);
    return false;
  }

  Annotations finish(Omissions& omissions) && {
    if (!has_boxes_ || images_.empty()) return {};  // Captions, or the list of a test set's images.
    if (repeated_id_) throw InputError("{}: two images have the id {}", path_, *repeated_id_);
    for (const auto& object : objects_) {
      const auto image = place_of_id_.find(object.image_id);
      if (image == place_of_id_.end()) {
        omissions.add("boxes of an image id that their file does not list",
                      fmt::format("{} in {}", object.image_id, path_));
        continue;
      }
      auto& annotated = images_[image->second];
      const auto omit = [&](const char* cause) {
        omissions.add(cause, fmt::format("one of {} in {}", annotated.names[0], path_));
      };
      if (object.is_crowd) {
        omit("boxes of crowds");
      } else if (!object.corners) {
        omit(unreadable_boxes);
      } else if (!categories_.empty() && !categories_.contains(object.category_id)) {
        omit("boxes of a category that their file does not list");
      } else {
        const auto& category = categories_.empty() ? object.category_id : categories_.at(object.category_id);
        annotated.objects.push_back({category, *object.corners, object.score});
      }
    }
    return std::move(images_);
  }

 private:
  struct Object {
    std::string image_id;
    std::string category_id;
    std::optional<Corners> corners;
    std::optional<double> score;
    bool is_crowd = false;
  };

  void add_image(const Json& image) {
    const auto side = [&](const char* key) {
      return static_cast<int>(std::clamp<double>(number_of(image.value(key, Json())).value_or(0), 0, 1e9));
    };
    const auto name = text_of(image, image.contains("file_name") ? "file_name" : "coco_url");
    if (!place_of_id_.emplace(id_of(image, "id"), images_.size()).second) repeated_id_ = id_of(image, "id");
    images_.push_back({.names = {name}, .origin = path_, .size = {side("width"), side("height")}});
  }

  void add_object(const Json& object) {
    has_boxes_ = has_boxes_ || object.contains("bbox");
    const auto crowd = text_of(object, "iscrowd");
    objects_.push_back({id_of(object, "image_id"), id_of(object, "category_id"),
                        corners_of_bbox(object.value("bbox", Json())), number_of(object.value("score", Json())),
                        crowd == "1" || crowd == "true"});
  }

  fs::path path_;
  std::string section_;
  std::map<std::string, std::string> categories_;
  Annotations images_;
  std::map<std::string, std::size_t> place_of_id_;
  std::optional<std::string> repeated_id_;
  std::vector<Object> objects_;
  bool has_boxes_ = false;
};

}  // namespace

Annotations read_coco(const fs::path& path, Omissions& omissions) {
  auto text = read_text(path, max_coco_bytes);
  check_json_limits(text, path.string(), max_coco_bytes);
  // Another tool's file need not even be sound JSON.
  if (text.find("\"images\"") == std::string::npos && text.find("\"annotations\"") == std::string::npos) return {};
  blank_non_numbers(text);
  CocoReader reader(path);
  parse_json(text, path.string(), max_coco_bytes, [&](int depth, Json::parse_event_t event, const Json& parsed) {
    return reader.take(depth, event, parsed);
  });
  return std::move(reader).finish(omissions);
}

}  // namespace wsol
