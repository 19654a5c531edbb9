#include "formats.hpp"

#include <algorithm>
#include <cmath>

#include "wsol/core/limits.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

/// A YAML value, without its quotes or a comment after it.
std::string yaml_scalar(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('"') && !text.starts_with('\'')) return std::string(trim(text.substr(0, text.find(" #"))));
  std::string value;
  const char quote = text.front();
  for (std::size_t i = 1; i < text.size(); ++i) {
    const bool is_escape = quote == '\'' ? text.substr(i).starts_with("''") : text[i] == '\\' && i + 1 < text.size();
    if (text[i] == quote && !is_escape) break;
    value += text[is_escape ? ++i : i];
  }
  return value;
}

/// The items of [a, 'b, c'] or {0: a, 1: b}, which may span lines.
std::vector<std::string> yaml_flow_items(std::string_view text) {
  std::vector<std::string> items(1);
  char quote = 0;
  for (std::size_t i = 1; i < text.size(); ++i) {
    const char letter = text[i];
    const auto so_far = trim(items.back());
    if (quote != 0) {
      if (letter == quote) quote = 0;
    } else if (letter == ']' || letter == '}') {
      break;
    } else if (letter == ',') {
      items.emplace_back();
      continue;
    } else if (letter == '#' && text[i - 1] == ' ') {
      i = std::min(text.find('\n', i), text.size());
      continue;
    } else if ((letter == '"' || letter == '\'') &&
               (so_far.empty() || so_far.ends_with(':') || text[i - 1] == letter)) {
      quote = letter;
    }
    items.back() += letter;
  }
  if (trim(items.back()).empty()) items.pop_back();
  return items;
}

/// Only the top-level key `names` is read, as a list or as a mapping from numbers.
std::map<int, std::string> names_in_yaml(const std::string& text) {
  constexpr std::string_view key = "\nnames:";
  const auto lines = '\n' + text;
  const auto start = lines.find(key);
  if (start == std::string::npos) return {};
  const auto value = trim(std::string_view(lines).substr(start + key.size()));
  const bool is_flow = value.starts_with('[') || value.starts_with('{');
  std::map<int, std::string> names;
  for (const auto& item : is_flow ? yaml_flow_items(value) : split_words(value, "\r\n")) {
    const int place = static_cast<int>(names.size());
    const auto colon = item.find(':');
    const auto number = colon == std::string::npos ? std::nullopt : parse_number(yaml_scalar(item.substr(0, colon)));
    if (value.starts_with('[')) {
      names[place] = yaml_scalar(item);
    } else if (item.starts_with("- ")) {
      names[place] = yaml_scalar(item.substr(2));
    } else if (number && *number >= 0 && *number < max_classes) {
      names[static_cast<int>(*number)] = yaml_scalar(item.substr(colon + 1));
    } else if (!item.starts_with('#')) {
      break;  // The next key.
    }
  }
  return names;
}

/// Nothing unless the line is a class and at least four more numbers.
std::optional<std::vector<double>> numbers_of_line(const std::string& line) {
  std::vector<double> numbers;
  for (const auto& word : split_words(line, " \t")) {
    const auto number = parse_number(word);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  if (numbers.size() < 5 || numbers[0] != std::floor(numbers[0]) || std::abs(numbers[0]) >= max_classes)
    return std::nullopt;
  return numbers;
}

/// After the class come the centre, width and height, or else the points of a polygon; and then perhaps a confidence.
AnnotatedObject object_of_line(std::vector<double> numbers, bool has_keypoints) {
  AnnotatedObject object;
  if (has_keypoints) numbers.resize(5);
  if (numbers.size() % 2 == 0) {
    object.score = numbers.back();
    numbers.pop_back();
  }
  const double x = numbers[1];
  const double y = numbers[2];
  if (numbers.size() == 5) {
    object.corners = {x - (numbers[3] / 2), y - (numbers[4] / 2), x + (numbers[3] / 2), y + (numbers[4] / 2)};
    return object;
  }
  object.corners = {x, y, x, y};
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    const auto axis = (i - 1) % 2;
    object.corners[axis] = std::min(object.corners[axis], numbers[i]);
    object.corners[axis + 2] = std::max(object.corners[axis + 2], numbers[i]);
  }
  return object;
}

}  // namespace

std::optional<YoloClasses> read_yolo_classes(const fs::path& folder) {
  std::optional<YoloClasses> found;
  fs::path first_file;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    const auto ending = path.extension();
    const bool is_yaml = ending == ".yaml" || ending == ".yml";
    const bool is_list = path.filename() == "classes.txt" || ending == ".names" || ending == ".labels";
    if (path.filename().native().starts_with('.') || (!is_yaml && !is_list)) continue;
    const auto text = read_text(path, max_settings_bytes);
    YoloClasses classes;
    if (is_yaml) {
      classes = {names_in_yaml(text), text.find("kpt_shape:") != std::string::npos};
    } else {
      for (const auto& name : split_words(text, "\r\n")) classes.names.emplace(classes.names.size(), name);
    }
    if (classes.names.empty()) continue;
    if (found && found->names != classes.names) {
      throw InputError("{} and {} name the classes differently; move one of them away", first_file, path);
    }
    classes.has_keypoints = classes.has_keypoints || (found && found->has_keypoints);
    found = classes;
    first_file = path;
  }
  return found;
}

Annotations read_yolo(const fs::path& path, const std::string& name, const YoloClasses& classes, Omissions& omissions) {
  constexpr std::uintmax_t largest_label_file = std::uintmax_t{16} << 20U;
  if (fs::file_size(path) > largest_label_file) return {};
  if (read_file(path).find('\0') != std::string::npos) {
    omissions.add("text files that are UTF-16 or binary, and not UTF-8", name);
    return {};
  }
  const auto lines = split_words(read_text(path), "\r\n");
  const auto is_label = [](const std::string& line) { return numbers_of_line(line).has_value(); };
  if (!lines.empty() && std::ranges::none_of(lines, is_label)) return {};

  AnnotatedImage image{.names = {fs::path(name).replace_extension()}, .origin = path, .is_relative = true};
  for (const auto& line : lines) {
    const auto example = [&] { return fmt::format("'{:.60}' in {}", line, path); };
    const auto numbers = numbers_of_line(line);
    if (!numbers) {
      omissions.add(unreadable_boxes, example());
      continue;
    }
    const int label = static_cast<int>(numbers->front());
    auto object = object_of_line(*numbers, classes.has_keypoints);
    if (label < 0 || (!classes.names.empty() && !classes.names.contains(label))) {
      omissions.add("boxes of a class number that has no name", example());
    } else if (std::ranges::max(object.corners) > 2) {
      omissions.add("YOLO boxes that are not in fractions of the image", example());
    } else {
      object.category = classes.names.empty() ? std::to_string(label) : classes.names.at(label);
      image.objects.push_back(object);
    }
  }
  return {image};
}

}  // namespace wsol
