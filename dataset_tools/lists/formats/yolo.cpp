#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "../names.hpp"
#include "formats.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {
namespace {

bool is_yaml(std::string_view file) { return extension_of(file) == ".yaml" || extension_of(file) == ".yml"; }

/// An empty mapping unless the file is a YOLO dataset's. Another tool's need not even be sound YAML.
YAML::Node read_data_yaml(const fs::path& path) {
  YAML::Node none(YAML::NodeType::Map);
  check_file_size(path, max_json_bytes);
  auto text = read_file(path);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  try {
    const auto document = YAML::Load(text);
    return document.IsMap() ? document : none;
  } catch (const YAML::Exception& error) {
    if (text.find("names:") == std::string::npos) return none;
    throw InputError("{} is damaged or not YAML: {}", path, error.what());
  }
}

/// `names` is a list, or a mapping from numbers.
std::map<int, std::string> names_in_yaml(const YAML::Node& document) {
  const auto text_of_name = [](const YAML::Node& name) {
    return name.IsNull() ? "null" : std::string(trim(name.Scalar()));
  };
  std::map<int, std::string> names;
  const auto listed = document["names"];
  if (!listed || !(listed.IsSequence() || listed.IsMap())) return names;
  for (const auto& item : listed) {
    const auto number = listed.IsMap() ? parse_number(item.first.Scalar()) : static_cast<double>(names.size());
    if (number && *number >= 0 && *number < max_classes) {
      names[static_cast<int>(*number)] = listed.IsMap() ? text_of_name(item.second) : text_of_name(item);
    }
  }
  return names;
}

/// The longest ending of a path from another machine that exists beside the YAML file or in the dataset, or "".
std::string find_yaml_path(std::string written, const fs::path& beside, const fs::path& root) {
  std::ranges::replace(written, '\\', '/');
  auto parts = split_words(written, "/");
  std::erase_if(parts, [](const std::string& part) { return part == "." || part == ".."; });
  for (; !parts.empty(); parts.erase(parts.begin())) {
    const auto ending = fmt::to_string(fmt::join(parts, "/"));
    for (const auto& path : {beside / ending, fs::path(ending)}) {
      if (std::error_code too_long; fs::exists(root / path, too_long)) return composed(path.native());
    }
  }
  return "";
}

/// Nothing unless the line is a class and at least four more numbers.
std::optional<std::vector<double>> numbers_of_line(std::string_view line) {
  std::vector<double> numbers;
  for (const auto& word : split_words(line, " \t,;")) {
    const auto number = parse_number(word);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  // Commas between spaces are decimal ones.
  const bool is_mixed =
      split_words(line, " \t").size() != numbers.size() && split_words(line, ",;").size() != numbers.size();
  if (numbers.size() < 5 || is_mixed || numbers[0] != std::floor(numbers[0]) || std::abs(numbers[0]) >= max_classes) {
    return std::nullopt;
  }
  return numbers;
}

/// After the class come the centre, width and height, or else the points of a polygon; and then perhaps a confidence.
Region region_of_line(std::vector<double> numbers, bool has_keypoints) {
  Region region;
  if (has_keypoints) numbers.resize(5);
  if (numbers.size() % 2 == 0) {
    region.score = numbers.back();
    numbers.pop_back();
  }
  const double x = numbers[1];
  const double y = numbers[2];
  region.corners = numbers.size() > 5 ? bounds_of_points(std::span(numbers).subspan(1))
                                      : Corners{x - (numbers[3] / 2), y - (numbers[4] / 2), x + (numbers[3] / 2),
                                                y + (numbers[4] / 2)};
  return region;
}

}  // namespace

bool may_name_yolo_classes(std::string_view file) {
  const auto name = lowercase(file_name_of(file));
  return is_yaml(name) || name == "classes.txt" || name.ends_with(".names") || name.ends_with(".labels");
}

std::optional<YoloClasses> read_yolo_classes(const fs::path& folder) {
  std::optional<YoloClasses> found;
  fs::path first_file;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    if (path.filename().native().starts_with('.') || !may_name_yolo_classes(path.native())) continue;
    YoloClasses classes;
    if (is_yaml(path.native())) {
      const auto document = read_data_yaml(path);
      classes = {names_in_yaml(document), document["kpt_shape"].IsDefined()};
    } else {
      for (const auto& name : split_words(read_text(path, max_settings_bytes), "\r\n")) {
        classes.names.emplace(classes.names.size(), name);
      }
    }
    if (classes.names.empty()) continue;
    for (auto& [number, name] : classes.names) name = composed(name);
    if (found && found->names != classes.names) {
      throw InputError("{} and {} name the classes differently; move one of them away", first_file, path);
    }
    classes.has_keypoints = classes.has_keypoints || (found && found->has_keypoints);
    found = classes;
    first_file = path;
  }
  return found;
}

NamedSplits read_yolo_splits(const fs::path& root, const std::vector<std::string>& files) {
  std::map<std::string, std::set<std::string>> splits_of_path;
  for (const auto& file : files) {
    if (!is_yaml(file)) continue;
    const auto document = read_data_yaml(root / file);
    const auto base = document["path"] ? document["path"].Scalar() : "";
    for (const auto& member : document) {
      const auto split = split_of_name(member.first.Scalar());
      if (split.empty()) continue;
      std::vector<std::string> paths{member.second.Scalar()};
      if (member.second.IsSequence()) {
        for (const auto& item : member.second) paths.push_back(item.Scalar());
      }
      for (const auto& written : paths) {
        if (written.empty()) continue;
        const auto path = find_yaml_path(fmt::format("{}/{}", base, written), fs::path(file).parent_path(), root);
        if (!path.empty()) splits_of_path[path].insert(split);
      }
    }
  }
  // Small examples give one folder for both train and val, which divides nothing.
  NamedSplits named;
  for (const auto& [path, splits] : splits_of_path) {
    if (splits.size() == 1) named[path] = *splits.begin();
    if (splits.size() == 2 && !splits.contains("train")) named[path] = "test";
  }
  return named;
}

Rows read_yolo(Source& source, bool is_named_as_image, const std::function<const YoloClasses&()>& classes,
               Omissions& omissions) {
  std::vector<std::pair<std::int64_t, std::vector<double>>> labels;
  std::vector<std::int64_t> other_lines;
  for (DelimitedFile file(source.path, '\n'); file.next();) {
    auto numbers = numbers_of_line(file.field(0));
    if (!is_named_as_image && labels.empty() && (!numbers || std::ranges::max(std::span(*numbers).subspan(1, 4)) > 1)) {
      return {};
    }
    if (numbers) labels.emplace_back(file.line(), std::move(*numbers));
    if (!numbers) other_lines.push_back(file.line());
  }
  if (labels.empty() && (!other_lines.empty() || !is_named_as_image)) return {};

  auto row = row_of_one_image(source);
  row.kind = RegionKind::boxes;
  row.is_relative = true;
  source.declares_classes = true;
  if (!source.gives_truth) return {row};
  const auto place = [&](std::int64_t line) { return fmt::format("{}:{}", source.path, line); };
  for (const auto line : other_lines) omissions.add(unreadable_boxes, place(line));
  const auto& [names, has_keypoints] = classes();
  for (const auto& [line, numbers] : labels) {
    const int label = static_cast<int>(numbers.front());
    auto region = region_of_line(numbers, has_keypoints);
    if (label < 0 || (!names.empty() && !names.contains(label))) {
      omissions.add("boxes of a class number that has no name", place(line));
    } else if (std::ranges::max(region.corners) > 2) {
      omissions.add("YOLO boxes that are not in fractions of the image", place(line));
    } else if (region.score && (*region.score < 0 || *region.score > 1)) {
      throw InputError(
          "{}: the last number, {:g}, is no confidence from 0 to 1. If it is an angle, export the boxes with four "
          "corners each, as YOLO OBB has them; if it is a track's id, remove it",
          place(line), *region.score);
    } else {
      region.category_id = std::to_string(label);
      region.category = names.empty() ? region.category_id : names.at(label);
      row.regions.push_back(std::move(region));
    }
  }
  return {row};
}

}  // namespace wsol::listing
