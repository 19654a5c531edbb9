#include "sources.hpp"

#include <array>
#include <fstream>

#include "forked_commands.hpp"
#include "wsol/core/text.hpp"

namespace wsol::test {

Files read_files(const fs::path& folder) {
  Files files;
  if (!fs::exists(folder)) return files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const auto path = entry.path().lexically_relative(folder);
    const bool is_passing =
        std::ranges::any_of(std::array{".lock", ".unpublished", ".replacing"},
                            [&](const char* part) { return path.native().find(part) != std::string::npos; });
    if (entry.is_regular_file() && !is_passing) files[path] = read_file(entry);
  }
  return files;
}

void write_files(const fs::path& folder, const Files& files) {
  const auto present = read_files(folder);
  for (const auto& [path, content] : present) {
    if (!files.contains(path)) fs::remove(folder / path);
  }
  for (const auto& [path, content] : files) {
    if (present.contains(path) && present.at(path) == content) continue;
    fs::create_directories((folder / path).parent_path());
    std::ofstream(folder / path, std::ios::binary) << content;
  }
}

bool overlap(const Contents& some, const Contents& others) {
  return std::ranges::any_of(some, [&](const std::string& image) { return others.contains(image); });
}

std::vector<std::string> Sources::lines(const std::string& split, const std::string& list) const {
  const auto found = lists.find(fs::path("Shapes") / split / (list + ".txt"));
  return found == lists.end() ? std::vector<std::string>() : split_words(found->second, "\n");
}

Contents Sources::contents(const std::string& split) const {
  Contents found;
  for (const auto& id : lines(split, "image_ids")) {
    if (const auto image = images.find("Shapes/" + id); image != images.end()) found.insert(image->second);
  }
  return found;
}

bool Sources::is_whole(const std::string& split) const {
  const auto ids = lines(split, "image_ids");
  return !ids.empty() && std::ranges::all_of(ids, [&](const auto& id) { return images.contains("Shapes/" + id); });
}

Sources Sources::listed() const {
  Sources kept{.lists = lists};
  for (auto& [path, list] : kept.lists) {
    std::erase(list, '\r');
    for (const auto& field : split_words(list, ",\n")) {
      if (field.find('/') == std::string::npos) continue;
      if (const auto image = images.find("Shapes/" + field); image != images.end()) kept.images.insert(*image);
    }
  }
  return kept;
}

std::size_t Sources::digest() const {
  const auto kept = listed();
  std::string all;
  for (const auto* files : {&kept.images, &kept.lists}) {
    for (const auto& [path, content] : *files) all.append(path.native()).append(content);
  }
  return std::hash<std::string>()(all);
}

const Sources& drawn_sources(bool has_masks, int train_images) {
  static std::map<std::pair<bool, int>, Sources> kept;
  auto& sources = kept[{has_masks, train_images}];
  if (!sources.lists.empty()) return sources;

  const TemporaryFolder folder;
  const auto [status, output] = run_forked(
      folder.path(),
      fmt::format("wsol_data demo --train_images {} --val_images 4 --test_images 4 --classes 2 --image_side 32",
                  train_images));
  if (status != 0) throw Error("cannot draw the dataset: {}", output);
  for (const auto& [root, files] : {std::pair("dataset", &sources.images), {"metadata", &sources.lists}}) {
    for (const auto& [path, content] : read_files(folder / root / (has_masks ? "ShapesMasks" : "Shapes"))) {
      (*files)["Shapes" / path] = content;
    }
  }
  sources.lists["Shapes/class_names.txt"] = "ant\nbee\n";
  return sources;
}

}  // namespace wsol::test
