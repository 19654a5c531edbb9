#include "sources.hpp"

#include <fmt/ranges.h>

#include <array>
#include <fstream>

#include "end_to_end/jpeg_edit.hpp"
#include "forked_commands.hpp"
#include "wsol/core/text.hpp"
#include "wsol/shards/shapes.hpp"

namespace wsol::test {
namespace {

const Sources& generated(bool has_masks) {
  static std::map<bool, Sources> kept;
  if (!kept.contains(has_masks)) {
    const TemporaryFolder folder;
    const auto [status, output] = in_child(folder.path(), [&] {
      generate_shapes({}, {"Shapes", has_masks ? TruthKind::masks : TruthKind::boxes, 8, 4, 4, 2, 32});
      write_file("metadata/Shapes/class_names.txt", "ant\nbee\n");
      return Status::success;
    });
    if (status != 0) throw Error("cannot generate the dataset: {}", output);
    kept[has_masks] = {read_files(folder / "dataset"), read_files(folder / "metadata")};
  }
  return kept.at(has_masks);
}

using Row = std::vector<std::string>;

/// Calls `change` on each line's fields, and drops the lines that it empties.
void change_rows(std::string& list, const std::function<void(Row&)>& change, const char* line_end = "\n") {
  std::string changed;
  for (const auto& line : split_words(list, "\n")) {
    auto row = split_words(line, ",");
    change(row);
    if (row.empty()) continue;
    changed += fmt::format("{}{}{}", fmt::join(row, ","), line.ends_with(',') ? "," : "", line_end);
  }
  list = changed;
}

void apply_to_split(const Edit& edit, bool has_masks, Sources& sources) {
  const auto lists = fs::path("Shapes") / edit.split;
  const auto& original = generated(has_masks).lists;
  const auto ids = split_words(original.at(lists / "image_ids.txt"), "\n");
  const auto image = [&](std::size_t place) { return fs::path("Shapes") / ids[place]; };
  if (edit.kind == Edit::Kind::unlist_image) {
    for (auto& [path, list] : sources.lists) {
      if (path.parent_path() != lists) continue;
      change_rows(list, [&](Row& row) {
        if (row[0] == ids[3]) row.clear();
      });
    }
  } else if (edit.kind == Edit::Kind::replace_image) {
    change_brightness(sources.images.at(image(2)));
  } else if (edit.kind == Edit::Kind::lose_image) {
    sources.images.erase(image(1));
  } else if (has_masks) {
    const auto truth = split_words(original.at(lists / "localization.txt"), "\n");
    const auto mask_of = [](const std::string& line) { return fs::path("Shapes") / split_words(line, ",")[1]; };
    sources.images.at(mask_of(truth.front())) = sources.images.at(mask_of(truth.back()));
  } else {
    change_rows(sources.lists.at(lists / "localization.txt"), [&](Row& row) {
      if (row[0] == ids[0]) row = {ids[0], "0", "0", "20", "20"};
    });
  }
}

void swap_labels(Files& lists) {
  lists.at("Shapes/class_names.txt") = "bee\nant\n";
  for (auto& [path, list] : lists) {
    if (path.filename() == "class_labels.txt") change_rows(list, [](Row& row) { row[1] = row[1] == "0" ? "1" : "0"; });
  }
}

}  // namespace

std::string Edit::name() const {
  constexpr std::array names{"unlist an image", "change the truth", "replace an image",
                             "lose an image",   "swap labels",      "resave the lists"};
  return fmt::format("{}{}{}", names.at(static_cast<std::size_t>(kind)), split.empty() ? "" : " of ", split);
}

Files read_files(const fs::path& folder) {
  Files files;
  if (!fs::exists(folder)) return files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(folder)] = read_file(entry);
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

Sources sources_after(const Edits& edits, bool has_masks) {
  auto sources = generated(has_masks);
  for (const auto& edit : edits) {
    if (edit.kind == Edit::Kind::swap_labels) {
      swap_labels(sources.lists);
    } else if (edit.kind == Edit::Kind::resave_lists) {
      for (auto& [path, list] : sources.lists) change_rows(list, [](Row&) {}, "\r\n");
    } else {
      apply_to_split(edit, has_masks, sources);
    }
  }
  return sources;
}

}  // namespace wsol::test
