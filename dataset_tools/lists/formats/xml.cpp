#include <algorithm>
#include <cmath>
#include <numbers>
#include <pugixml.hpp>

#include "../names.hpp"
#include "formats.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {
namespace {

constexpr std::int64_t max_xml_bytes = std::int64_t{256} << 20;

/// Stops at the first element that is nested too deeply.
struct NestingCheck : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override { return node.type() != pugi::node_element || depth() < max_nesting; }
};

/// None unless all are numbers.
std::vector<double> numbers_in(const std::vector<std::string>& texts) {
  std::vector<double> numbers;
  for (const auto& text : texts) {
    const auto number = parse_number(trim(text));
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

/// A child of a VOC object, or else one of the attributes that CVAT adds to it.
std::string_view voc_property(const pugi::xml_node& object, const char* name) {
  if (!object.child(name).empty()) return trim(object.child_value(name));
  for (const auto attribute : object.child("attributes").children("attribute")) {
    if (trim(attribute.child_value("name")) == name) return trim(attribute.child_value("value"));
  }
  return "";
}

std::optional<Corners> bounds_of_voc_object(const pugi::xml_node& object) {
  const auto children = [&](const char* parent, std::vector<std::string> names) {
    for (auto& name : names) name = object.child(parent).child_value(name.c_str());
    return numbers_in(names);
  };
  // roLabelImg's, with its angle in radians.
  if (const auto box = children("robndbox", {"cx", "cy", "w", "h", "angle"}); !box.empty()) {
    const Corners level{box[0] - (box[2] / 2), box[1] - (box[3] / 2), box[0] + (box[2] / 2), box[1] + (box[3] / 2)};
    return bounds_when_turned(level, box[4] * 180 / std::numbers::pi);
  }
  const auto box = children("bndbox", {"xmin", "ymin", "xmax", "ymax"});
  if (box.empty()) return std::nullopt;
  return bounds_when_turned({box[0], box[1], box[2], box[3]},
                            parse_number(voc_property(object, "rotation")).value_or(0));
}

/// The file's own name goes first, because `filename` is often out of date.
Row read_voc(const pugi::xml_node& root, Source& source, Omissions& omissions) {
  auto row = row_of_one_image(source);
  row.kind = RegionKind::boxes;
  row.names.emplace_back(trim(root.child_value("filename")));
  row.size = {root.child("size").child("width").text().as_int(), root.child("size").child("height").text().as_int()};
  const std::string_view database = trim(root.child("source").child_value("database"));
  for (const auto object : root.children("object")) {
    const auto is_set = [&](const char* name) { return is_yes(voc_property(object, name)); };
    if (const auto corners = bounds_of_voc_object(object)) {
      row.regions.push_back({.category = std::string(trim(object.child_value("name"))),
                             .corners = *corners,
                             .is_ignored = is_set("difficult") || is_set("ignore") || is_set("iscrowd"),
                             .counts_from_one = database.starts_with("The VOC20")});
    } else {
      omissions.add(unreadable_boxes, fmt::format("one in {}", source.path));
    }
  }
  return row;
}

std::optional<Corners> bounds_of_cvat_shape(const pugi::xml_node& shape) {
  const auto attributes = [&](std::vector<std::string> names) {
    for (auto& name : names) name = shape.attribute(name.c_str()).value();
    return numbers_in(names);
  };
  const double degrees = shape.attribute("rotation").as_double();
  if (const auto box = attributes({"xtl", "ytl", "xbr", "ybr"}); !box.empty()) {
    return bounds_when_turned({box[0], box[1], box[2], box[3]}, degrees);
  }
  // A brush's mask, which CVAT stores cut to its bounds.
  if (const auto mask = attributes({"left", "top", "width", "height"}); !mask.empty()) {
    return Corners{mask[0], mask[1], mask[0] + mask[2], mask[1] + mask[3]};
  }
  if (const auto ellipse = attributes({"cx", "cy", "rx", "ry"}); !ellipse.empty()) {
    const double cosine = std::cos(degrees * std::numbers::pi / 180);
    const double sine = std::sin(degrees * std::numbers::pi / 180);
    const double across = std::hypot(ellipse[2] * cosine, ellipse[3] * sine);
    const double down = std::hypot(ellipse[2] * sine, ellipse[3] * cosine);
    return Corners{ellipse[0] - across, ellipse[1] - down, ellipse[0] + across, ellipse[1] + down};
  }
  const auto points = numbers_in(split_words(shape.attribute("points").value(), ",;"));
  if (std::string_view(shape.name()) != "polygon" || points.size() < 6) return std::nullopt;
  return bounds_of_points(points);
}

Rows read_cvat(const pugi::xml_node& root, Source& source, Omissions& omissions) {
  source.declares_classes = true;
  Rows rows;
  for (const auto image : root.children("image")) {
    // A project's images lie in a folder for each subset, which their names leave out.
    const std::string subset = image.attribute("subset").value();
    const std::string name = image.attribute("name").value();
    auto& row = rows.emplace_back(
        row_of(source, subset.empty() ? name : fmt::format("{}/{}", subset, name), RegionKind::boxes));
    row.size = {image.attribute("width").as_int(), image.attribute("height").as_int()};
    state_split(row, subset);
    for (const auto shape : image.children()) {
      const std::string label(trim(shape.attribute("label").value()));
      const auto is_set = [&](const char* flag) {
        return is_yes(shape.find_child_by_attribute("attribute", "name", flag).child_value());
      };
      if (const auto corners = bounds_of_cvat_shape(shape)) {
        row.regions.push_back({.category = label,
                               .corners = *corners,
                               .is_ignored = is_set("difficult") || is_set("ignore") || is_set("iscrowd")});
      } else if (std::string_view(shape.name()) == "tag" && !split_of_name(label).empty() && subset.empty()) {
        source.doubt = fmt::format("tags images as '{}', where a split is a subset", label);
      } else {
        omissions.add("shapes that give no box", fmt::format("a {} of {} in {}", shape.name(), name, source.path));
      }
    }
  }
  return rows;
}

}  // namespace

Rows read_xml(Source& source, Omissions& omissions) {
  check_file_size(source.path, max_xml_bytes);
  const auto text = read_file(source.path);
  pugi::xml_document document;
  const auto result = document.load_buffer(text.data(), text.size());
  if (NestingCheck check; !document.traverse(check)) {
    throw InputError("{} is nested too deeply: the limit is {} levels", source.path, max_nesting);
  }
  const auto voc = document.child("annotation");
  const auto cvat = document.child("annotations");
  if (!result && !cvat.empty()) throw InputError("{} is damaged XML: {}", source.path, result.description());
  if (voc.empty()) return cvat.empty() ? Rows() : read_cvat(cvat, source, omissions);
  if (!result) omissions.add("VOC files that are damaged", fmt::format("{} ({})", source.path, result.description()));
  return {read_voc(result ? voc : pugi::xml_node(), source, omissions)};
}

}  // namespace wsol::listing
