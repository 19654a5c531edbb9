#include "edits.hpp"

#include <fmt/ranges.h>

#include <array>
#include <functional>

#include "end_to_end/jpeg_edit.hpp"
#include "wsol/core/text.hpp"

namespace wsol::test {
namespace {

using Row = std::vector<std::string>;

const Sources& unedited(bool has_masks) { return drawn_sources(has_masks, 8); }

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

constexpr std::array list_names{"image_ids", "class_labels", "image_sizes", "localization"};

std::string& list_of(Sources& sources, const std::string& split, const std::string& name) {
  return sources.lists.at(fs::path("Shapes") / split / (name + ".txt"));
}

void unlist(Sources& sources, const std::string& split, const std::string& id) {
  for (const char* name : list_names) {
    change_rows(list_of(sources, split, name), [&](Row& row) {
      if (row[0] == id) row.clear();
    });
  }
}

void list_in_test(Sources& sources, const std::string& split, const std::string& id, const std::string& id_in_test) {
  sources.images["Shapes/" + id_in_test] = sources.images.at("Shapes/" + id);
  for (const char* name : list_names) {
    for (const auto& line : sources.lines(split, name)) {
      if (line.starts_with(id)) list_of(sources, "test", name) += id_in_test + line.substr(id.size()) + '\n';
    }
  }
}

void change_truth(Sources& sources, const std::string& split, bool has_masks) {
  const auto truth = unedited(has_masks).lines(split, "localization");
  if (has_masks) {
    const auto mask_of = [](const std::string& line) { return "Shapes/" + split_words(line, ",")[1]; };
    sources.images.at(mask_of(truth.front())) = sources.images.at(mask_of(truth.back()));
    return;
  }
  change_rows(list_of(sources, split, "localization"), [&](Row& row) {
    if (truth.front().starts_with(row[0])) row = {row[0], "0", "0", "20", "20"};
  });
}

void swap_labels(Files& lists) {
  lists.at("Shapes/class_names.txt") = "bee\nant\n";
  for (auto& [path, list] : lists) {
    if (path.filename() == "class_labels.txt") change_rows(list, [](Row& row) { row[1] = row[1] == "0" ? "1" : "0"; });
  }
}

void make_edit(const Edit& edit, bool has_masks, Sources& sources) {
  using enum Edit::Kind;
  const auto ids = unedited(has_masks).lines(edit.split, "image_ids");
  switch (edit.kind) {
    case unlist_image:
      return unlist(sources, edit.split, ids[3]);
    case change_truth:
      return test::change_truth(sources, edit.split, has_masks);
    case replace_image:
      return change_brightness(sources.images.at("Shapes/" + ids[2]));
    case lose_image:
      sources.images.erase("Shapes/" + ids[1]);
      return;
    case move_to_test:
      list_in_test(sources, edit.split, ids[0], ids[0]);
      return unlist(sources, edit.split, ids[0]);
    case copy_to_test:
      return list_in_test(sources, edit.split, ids[2], fmt::format("test/0/from_{}.jpg", edit.split));
    case swap_labels:
      return test::swap_labels(sources.lists);
    case resave_lists:
      for (auto& [path, list] : sources.lists) change_rows(list, [](Row&) {}, "\r\n");
  }
}

}  // namespace

std::string Edit::name() const {
  constexpr std::array names{"unlist an image",       "change the truth",      "replace an image", "lose an image",
                             "move to test an image", "copy to test an image", "swap labels",      "resave the lists"};
  return fmt::format("{}{}{}", names.at(static_cast<std::size_t>(kind)), split.empty() ? "" : " of ", split);
}

Sources sources_after(const Edits& edits, bool has_masks) {
  auto sources = unedited(has_masks);
  for (const auto& edit : edits) make_edit(edit, has_masks, sources);
  return sources;
}

}  // namespace wsol::test
