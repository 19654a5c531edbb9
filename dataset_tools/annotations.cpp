#include "annotations.hpp"

#include <algorithm>
#include <pugixml.hpp>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/json.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

constexpr std::int64_t max_annotation_bytes = std::int64_t{2} << 30;
constexpr std::int64_t max_xml_bytes = std::int64_t{256} << 20;

/// Stops at the first element that is nested too deeply.
struct NestingCheck : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override { return node.type() != pugi::node_element || depth() < max_nesting; }
};

std::string key_of(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return fs::path(path).lexically_normal().replace_extension();
}

void read_coco(const fs::path& path, Annotations& annotations) {
  using Json = nlohmann::json;
  try {
    const auto file = read_json(path, max_annotation_bytes);
    std::map<Json, std::string> categories;
    for (const auto& category : file.value("categories", Json::array()))
      categories[category.at("id")] = category.at("name");
    std::map<Json, AnnotatedImage*> images;
    for (const auto& image : file.at("images")) {
      const AnnotatedImage entry{path, {image.value("width", 0), image.value("height", 0)}};
      auto* stored = &annotations.emplace(key_of(image.at("file_name")), entry)->second;
      if (!images.emplace(image.at("id"), stored).second)
        throw InputError("{}: two images have the id {}", path, image.at("id").dump());
    }
    for (const auto& object : file.at("annotations")) {
      if (const auto crowd = object.value("iscrowd", Json()); crowd == 1 || crowd == true) continue;
      const auto image = images.find(object.at("image_id"));
      if (image == images.end()) throw InputError("{}: no image has the id {}", path, object.at("image_id").dump());
      const auto [x, y, width, height] = object.at("bbox").get<std::array<double, 4>>();
      image->second->objects.push_back(
          {categories[object.value("category_id", Json())], {x, y, x + width, y + height}});
    }
  } catch (const Json::exception& error) {
    throw InputError("{} is not COCO JSON: {}", path, error.what());
  }
}

/// `name` is the file's path under the folder that was given. VOC's own `filename` is often out of date.
void read_voc(const fs::path& path, const fs::path& name, Annotations& annotations) {
  pugi::xml_document document;
  check_file_size(path, max_xml_bytes);
  const auto text = read_file(path);
  const auto result = document.load_buffer(text.data(), text.size());
  if (NestingCheck check; !document.traverse(check)) {
    throw InputError("{} is nested too deeply: the limit is {} levels", path, max_nesting);
  }
  const auto root = document.child("annotation");
  if (!result || !root)
    throw InputError("{} is not VOC XML: {}", path, result ? "it has no <annotation>" : result.description());
  const auto size = root.child("size");
  AnnotatedImage image{path, {size.child("width").text().as_int(), size.child("height").text().as_int()}};
  for (const auto object : root.children("object")) {
    const auto corner = [&](const char* tag) {
      const auto value = parse_number(trim(object.child("bndbox").child_value(tag)));
      if (!value) throw InputError("{}: an object's <bndbox> has no number <{}>", path, tag);
      return *value;
    };
    image.objects.push_back({std::string(trim(object.child_value("name"))),
                             {corner("xmin"), corner("ymin"), corner("xmax"), corner("ymax")}});
  }
  annotations.emplace(key_of(name), std::move(image));
}

}  // namespace

Annotations read_annotations(const fs::path& path) {
  Annotations annotations;
  const auto read = [&](const fs::path& file, const fs::path& name) {
    const auto ending = lowercase(file.extension().native());
    if (ending == ".json") read_coco(file, annotations);
    if (ending == ".xml") read_voc(file, name, annotations);
  };
  if (fs::is_directory(path)) {
    for (const fs::path& file : fs::recursive_directory_iterator(path)) {
      if (!file.filename().native().starts_with('.')) read(file, file.lexically_relative(path));
    }
  } else {
    read(path, path.filename());
  }
  if (annotations.empty()) throw InputError("{} holds no COCO (.json) or VOC (.xml) annotations", path);
  return annotations;
}

}  // namespace wsol
