#include "formats.hpp"

#include <pugixml.hpp>

#include "wsol/core/limits.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

constexpr std::int64_t max_xml_bytes = std::int64_t{256} << 20;

/// Stops at the first element that is nested too deeply.
struct NestingCheck : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override { return node.type() != pugi::node_element || depth() < max_nesting; }
};

void add_box(AnnotatedImage& image, const char* category, const std::array<const char*, 4>& texts,
             Omissions& omissions) {
  AnnotatedObject object{.category = std::string(trim(category))};
  for (std::size_t corner = 0; corner < texts.size(); ++corner) {
    const auto number = parse_number(trim(texts[corner]));
    if (!number) return omissions.add(unreadable_boxes, fmt::format("one in {}", image.origin));
    object.corners[corner] = *number;
  }
  image.objects.push_back(object);
}

/// The file's own name goes first, because `filename` is often out of date.
AnnotatedImage read_voc(const pugi::xml_node& root, const fs::path& path, const std::string& name,
                        Omissions& omissions) {
  const auto size = root.child("size");
  AnnotatedImage image{.names = {fs::path(name).replace_extension(), std::string(trim(root.child_value("filename")))},
                       .origin = path,
                       .size = {size.child("width").text().as_int(), size.child("height").text().as_int()}};
  for (const auto object : root.children("object")) {
    const auto box = object.child("bndbox");
    add_box(image, object.child_value("name"),
            {box.child_value("xmin"), box.child_value("ymin"), box.child_value("xmax"), box.child_value("ymax")},
            omissions);
  }
  return image;
}

Annotations read_cvat(const pugi::xml_node& root, const fs::path& path, Omissions& omissions) {
  Annotations images;
  for (const auto element : root.children("image")) {
    AnnotatedImage image{.names = {element.attribute("name").value()},
                         .origin = path,
                         .size = {element.attribute("width").as_int(), element.attribute("height").as_int()}};
    for (const auto shape : element.children()) {
      const auto value = [&](const char* attribute) { return shape.attribute(attribute).value(); };
      if (std::string_view(shape.name()) != "box" || shape.attribute("rotation").as_double() != 0) {
        omissions.add("shapes that are not upright boxes", fmt::format("one of {} in {}", image.names[0], path));
        continue;
      }
      add_box(image, value("label"), {value("xtl"), value("ytl"), value("xbr"), value("ybr")}, omissions);
    }
    images.push_back(std::move(image));
  }
  return images;
}

}  // namespace

Annotations read_xml(const fs::path& path, const std::string& name, Omissions& omissions) {
  check_file_size(path, max_xml_bytes);
  const auto text = read_file(path);
  pugi::xml_document document;
  const auto result = document.load_buffer(text.data(), text.size());
  if (NestingCheck check; !document.traverse(check)) {
    throw InputError("{} is nested too deeply: the limit is {} levels", path, max_nesting);
  }
  const auto voc = document.child("annotation");
  const auto cvat = document.child("annotations");
  if (!result && !cvat.empty()) throw InputError("{} is damaged XML: {}", path, result.description());
  if (!result && !voc.empty()) {
    omissions.add("VOC files that are damaged", fmt::format("{} ({})", path, result.description()));
    return {{.names = {fs::path(name).replace_extension()}, .origin = path}};
  }
  return voc.empty() ? read_cvat(cvat, path, omissions) : Annotations{read_voc(voc, path, name, omissions)};
}

}  // namespace wsol
