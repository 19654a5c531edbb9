#include <algorithm>
#include <charconv>

#include "../names.hpp"
#include "json.hpp"

namespace wsol::listing {
namespace {

/// The file's path in an address such as /data/upload/1/x.jpg, /data/local-files/?d=a%20b/x.jpg or s3://x.jpg?key.
std::string path_in_address(std::string_view address) {
  if (const auto local = address.find("?d="); local != std::string_view::npos) address.remove_prefix(local + 3);
  address = address.substr(0, address.find('?'));
  std::string path;
  for (std::size_t i = 0; i < address.size(); ++i) {
    unsigned char byte = 0;
    const bool is_escape = address[i] == '%' && i + 2 < address.size() &&
                           std::from_chars(&address[i + 1], &address[i + 2] + 1, byte, 16).ptr == &address[i + 2] + 1;
    path += is_escape ? static_cast<char>(byte) : address[i];
    if (is_escape) i += 2;
  }
  return path;
}

const Json& member_of(const Json& object, const char* key) {
  static const Json none;
  return object.contains(key) ? object[key] : none;
}

/// In pixels. The file has percentages of the image's sides, and turns a rectangle about its first corner.
std::optional<Corners> bounds_of_result(const Json& value, ImageSize size) {
  const double across = size.width / 100.0;
  const double down = size.height / 100.0;
  std::vector<double> points;
  for (const auto& point : member_of(value, "points")) {
    if (!point.is_array() || point.size() != 2 || !number_of(point[0]) || !number_of(point[1])) return std::nullopt;
    points.insert(points.end(), {*number_of(point[0]) * across, *number_of(point[1]) * down});
  }
  if (!points.empty()) return bounds_of_points(points);
  const auto x = number_of(value, "x");
  const auto y = number_of(value, "y");
  const auto width = number_of(value, "width");
  const auto height = number_of(value, "height");
  if (!x || !y || !width || !height) return std::nullopt;
  const Corners box{*x * across, *y * down, (*x + *width) * across, (*y + *height) * down};
  return bounds_when_turned(box, number_of(value, "rotation").value_or(0), std::array{box[0], box[1]});
}

void add_results(const Json& results, Row& row, Omissions& omissions) {
  // A shape and its labels may be two results of one id.
  std::map<std::string, std::size_t> region_of_id;
  for (const auto& result : results) {
    const auto& value = member_of(result, "value");
    const auto type = text_of(result, "type");
    const auto& labels = member_of(value, type.c_str());
    const std::string label =
        labels.is_array() && !labels.empty() && labels[0].is_string() ? labels[0].get<std::string>() : "";
    const auto side = [&](const char* key) {
      return static_cast<int>(std::clamp<double>(number_of(result, key).value_or(0), 0, 1e9));
    };
    const ImageSize size{side("original_width"), side("original_height")};
    const bool is_shape = type.ends_with("labels") || type == "rectangle" || type == "polygon";
    const auto corners = is_shape ? bounds_of_result(value, size) : std::nullopt;
    if (!corners) {
      omissions.add("shapes that give no box", fmt::format("{} of {} in {}", type, row.names[0], row.source->path));
      continue;
    }
    row.size = size;
    const auto id = text_of(result, "id");
    const auto [place, is_new] =
        region_of_id.emplace(id.empty() ? std::to_string(row.regions.size()) : id, row.regions.size());
    if (is_new) row.regions.push_back({.corners = *corners});
    if (!label.empty()) row.regions[place->second].category = label;
  }
}

}  // namespace

Rows read_label_studio(const Json& tasks, Source& source, Omissions& omissions) {
  source.declares_classes = true;
  Rows rows;
  for (const auto& task : tasks) {
    std::string name;
    for (const auto& field : member_of(task, "data")) {
      const auto path = field.is_string() ? path_in_address(field.get<std::string>()) : "";
      if (name.empty() && has_image_extension(path)) name = path;
    }
    if (name.empty()) continue;
    // Its predictions are never read. Each person's annotation is a row, so that they must agree.
    for (const auto& annotation : member_of(task, "annotations")) {
      if (is_yes(text_of(annotation, "was_cancelled"))) continue;
      auto& row = rows.emplace_back(row_of(source, name, RegionKind::boxes));
      for (const char* key : {"split", "subset", "set"}) state_split(row, text_of(member_of(task, "data"), key));
      add_results(member_of(annotation, "result"), row, omissions);
    }
  }
  return rows;
}

}  // namespace wsol::listing
