#pragma once

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "shards/fixtures.hpp"
#include "wsol/core/text.hpp"
#include "wsol/lists/listed_split.hpp"

namespace wsol::test {

/// A dataset for `wsol_data lists` to read. Unless a test says otherwise it has 20 photographs of 80 x 60, in the
/// classes ant and bee and a split of 8, 6 and 6, each with the box 40,6 to 64,36.
class PublishedDataset : public ::testing::Test {
 protected:
  struct Item {
    std::string name;
    std::string kind;
    std::string split;
    int label;
  };
  using Texts = std::vector<std::string>;

  static std::vector<Item> items() {
    std::vector<Item> all;
    all.reserve(20);
    for (int i = 0; i < 20; ++i) {
      all.push_back({fmt::format("{:04}", i), i % 2 == 0 ? "ant" : "bee",
                     i < 8    ? "train"
                     : i < 14 ? "val"
                              : "test",
                     i % 2});
    }
    return all;
  }
  /// With the item's {name}, {kind}, {split}, {label} and {number}, which counts down from 20, filled in.
  static std::string filled(std::string text, const Item& item) {
    const std::map<std::string, std::string> fields{{"{name}", item.name},
                                                    {"{kind}", item.kind},
                                                    {"{split}", item.split},
                                                    {"{label}", std::to_string(item.label)},
                                                    {"{number}", std::to_string(20 - std::stoi(item.name))}};
    for (const auto& [field, value] : fields) {
      while (text.find(field) != std::string::npos) text.replace(text.find(field), field.size(), value);
    }
    return text;
  }
  static std::string for_each(const std::string& text, const std::string& separator = "\n") {
    Texts lines;
    for (const auto& item : items()) lines.push_back(filled(text, item));
    return fmt::to_string(fmt::join(lines, separator));
  }

  void add(const std::string& path, const std::string& content) const {
    fs::create_directories((root / path).parent_path());
    std::ofstream(root / path, std::ios::binary) << content;
  }
  /// No two have the same bytes.
  void add_image(const std::string& id, ImageSize size = {80, 60}) const { add(id, flat_image(size, 9) + id); }
  void add_images(const std::string& id) const {
    for (const auto& item : items()) add_image(filled(id, item));
  }
  /// A line for each item, in the file that `path` gives for it.
  void add_lines(const std::string& path, const std::string& line, const std::string& header = "") const {
    std::map<std::string, std::string> files;
    for (const auto& item : items())
      files.try_emplace(filled(path, item), header).first->second += filled(line, item) + '\n';
    for (const auto& [name, text] : files) add(name, text);
  }
  static std::string voc_object(const std::string& corners = "40 6 64 36", const std::string& more = "",
                                const std::string& kind = "{kind}") {
    const auto box = split_words(corners);
    return fmt::format(
        "<object><name>{}</name><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
        "</bndbox>{}</object>",
        kind, box[0], box[1], box[2], box[3], more);
  }
  void add_voc(const std::string& path, const std::string& objects = voc_object()) const {
    add_lines(path, "<annotation><size><width>80</width><height>60</height></size>" + objects + "</annotation>");
  }
  static constexpr const char* coco_box = R"({"image_id": {number}, "category_id": {label}, "bbox": [40, 6, 24, 30]})";
  static std::string coco(const std::string& objects = coco_box, const std::string& more = "",
                          const std::string& categories = R"({"id": 0, "name": "ant"}, {"id": 1, "name": "bee"})") {
    return fmt::format(R"({{{}"categories": [{}], "images": [{}], "annotations": [{}]}})", more, categories,
                       for_each(R"({"id": {number}, "file_name": "{name}.png", "width": 80, "height": 60})", ","),
                       for_each(objects, ","));
  }
  void add_yolo(const std::string& numbers = "0.65 0.35 0.3 0.5") const {
    add_images("images/{name}.png");
    add_lines("labels/{name}.txt", "{label} " + numbers);
    add("data.yaml", "names: [ant, bee]");
  }
  void start_again() const {
    for (const char* name : {"dataset", "metadata"}) fs::remove_all(folder / name);
  }

  std::string lists(const std::string& flags = "--boxes dataset/Mine") const {
    return run_ok(folder.path(), command + flags);
  }
  std::string refusal(const std::string& flags = "--boxes dataset/Mine") const {
    const auto before = stored();
    const auto [status, output] = run(folder.path(), command + flags);
    EXPECT_EQ(status, 2) << output;
    EXPECT_EQ(stored(), before);
    return output;
  }
  /// The content of each file of the lists.
  std::map<std::string, std::string> stored() const {
    std::map<std::string, std::string> files;
    if (!fs::exists(metadata)) return files;
    for (const fs::path& path : fs::recursive_directory_iterator(metadata)) {
      const auto name = path.lexically_relative(metadata).string();
      if (!name.starts_with('.') && fs::is_regular_file(path)) files[name] = read_file(path);
    }
    return files;
  }
  SplitLists listed(const std::string& split) const {
    return has_lists(metadata / split) ? read_lists(metadata / split, max_classes, false) : SplitLists();
  }
  std::vector<std::int64_t> sizes() const {
    return {listed("train").size(), listed("val").size(), listed("test").size()};
  }
  Texts classes() const { return split_words(read_file(metadata / class_names_file), "\n"); }
  std::map<std::string, std::string> splits_by_id() const {
    std::map<std::string, std::string> splits;
    for (const char* split : split_names) {
      const auto made = listed(split);
      for (std::int64_t image = 0; image < made.size(); ++image) splits[std::string(made.ids[image])] = split;
    }
    return splits;
  }

  /// That all 20 are listed with their classes and these boxes, and with `is_given` in their splits.
  void expect_items(bool is_given, const std::vector<Box>& boxes = {{40, 6, 64, 36}}) const {
    const auto all = items();
    EXPECT_EQ(sizes(), (is_given ? std::vector<std::int64_t>{8, 6, 6} : std::vector<std::int64_t>{14, 2, 4}));
    for (const char* split : split_names) {
      const auto made = listed(split);
      for (std::int64_t image = 0; image < made.size(); ++image) {
        const auto stem = fs::path(made.ids[image]).stem().string();
        const auto& item = all.at(std::stoi(stem.substr(stem.size() - 4)));
        EXPECT_TRUE(!is_given || item.split == split) << made.ids[image];
        EXPECT_EQ(made.labels[image], item.label) << made.ids[image];
        if (made.truth_kind == TruthKind::masks) continue;
        const auto [first, end] = made.truth_of(image);
        EXPECT_EQ(std::vector(made.boxes.begin() + first, made.boxes.begin() + end), boxes) << made.ids[image];
      }
    }
  }

  TemporaryFolder folder;
  fs::path root = folder / "dataset/Mine";
  fs::path metadata = folder / "metadata/Mine";
  std::string command = "wsol_data lists --dataset Mine --overwrite ";
};

}  // namespace wsol::test
