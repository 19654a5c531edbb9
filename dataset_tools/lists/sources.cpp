#include "sources.hpp"

#include <algorithm>

#include "formats/tables.hpp"
#include "inventory.hpp"
#include "names.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {
namespace {

/// Enough of a file to show that it is XML, or not text.
constexpr std::size_t telling_bytes = 16;

/// VOC's ImageSets has a division for each task, and lists for each class. Returns the files of it that are not to be
/// read: all but the splits' own lists for the task at hand.
std::set<std::string> other_image_sets(const std::vector<std::string>& files, TruthKind truth) {
  const auto rank_of = [&](const std::string& file) {
    const auto task = lowercase(folders_of_path(file).back());
    const int task_rank = task == (truth == TruthKind::masks ? "segmentation" : "main") ? 2
                          : task == "main" || task == "segmentation"                    ? 1
                                                                                        : 0;
    return std::pair(!split_of_name(without_extension(file_name_of(file))).empty(), task_rank);
  };
  std::map<std::string, std::vector<std::string>> by_folder;
  for (const auto& file : files) {
    if (const auto place = lowercase('/' + file).find("/imagesets/"); place != std::string::npos) {
      by_folder[file.substr(0, place)].push_back(file);
    }
  }
  std::set<std::string> others;
  for (const auto& [folder, lists] : by_folder) {
    const auto best = rank_of(std::ranges::max(lists, {}, rank_of));
    std::ranges::copy_if(lists, std::inserter(others, others.end()),
                         [&](const auto& file) { return rank_of(file) != best; });
  }
  return others;
}

class SourceReader {
 public:
  SourceReader(const OtherFiles& dataset, const ListOptions& options, const Photos& photos, const ImageFinder& finder,
               Table& table, Omissions& omissions)
      : dataset_(dataset),
        options_(options),
        finder_(finder),
        table_(table),
        omissions_(omissions),
        tables_(photos, finder, parse_columns_flag(options.columns), omissions) {}

  void add(const fs::path& path, const std::string& context, bool gives_truth) {
    if (dataset_.own_lists.contains(fs::absolute(path).lexically_normal())) return;
    auto& source = table_.sources.emplace_back(source_of(path, context, gives_truth));
    if (const auto named = dataset_.named_splits.find(source.context); named != dataset_.named_splits.end()) {
      source.split = named->second;
      source.is_named_list = true;
    }
    auto rows = read(source);
    source.is_recognised = source.is_recognised || !rows.empty();
    const bool has_boxes = std::ranges::any_of(rows, [](const Row& row) { return row.kind == RegionKind::boxes; });
    // COCO's captions have rows too.
    const bool is_of_use =
        has_boxes || may_name_yolo_classes(context) || (!rows.empty() && rows.front().coco_id.empty());
    if (!source.doubt.empty()) {
      omissions_.add("files that were not understood", fmt::format("{}, which {}", path, source.doubt));
    } else if (gives_truth && !is_of_use) {
      omissions_.add("files that hold no boxes", context);
    } else if (!gives_truth && has_boxes) {
      omissions_.add("files of boxes that --boxes does not name", context);
    }
    std::ranges::move(rows, std::back_inserter(table_.rows));
  }

  void finish() const { tables_.check_chosen_columns(); }

 private:
  Rows read(Source& source) {
    const auto ending = extension_of(source.context);
    const auto file = file_name_of(source.context);
    const auto title = without_extension(file);
    if (!fs::is_regular_file(source.path)) return {};
    // A contest's sample submission names the test images, with boxes that mean nothing.
    source.is_recognised = lowercase(title).find("submission") != std::string::npos;
    if (source.is_recognised || may_name_yolo_classes(file)) return {};
    // An image may be called test.jpg, and test.txt still be a list.
    const bool is_split_name =
        !split_of_name(title).empty() && title.find_first_of("0123456789") == std::string_view::npos;
    const bool is_named_as_image = (finder_.knows(title) || finder_.knows(file)) && !is_split_name;
    if (is_named_as_image && !source.gives_truth) {
      auto row = row_of_one_image(source);
      if (ending == ".txt" || ending == ".xml") row.kind = RegionKind::boxes;
      return {row};
    }
    if (ending == ".txt" && start_of_file(source.path, telling_bytes).find('\0') == std::string::npos) {
      const auto classes = [&]() -> const YoloClasses& { return classes_in(source.path.parent_path()); };
      if (auto rows = read_yolo(source, is_named_as_image, classes, omissions_); !rows.empty()) return rows;
    }
    static const std::set<std::string> table_endings{".csv", ".jsonl", ".list", ".lst", ".ndjson", ".tsv", ".txt"};
    if (table_endings.contains(ending) || (ending.empty() && is_split_name))
      return is_about_the_dataset(title) ? Rows() : tables_.read_file(source);
    if (source.gives_truth) {
      if (ending == ".json") return read_json_file(source, tables_, omissions_);
      const auto start = start_of_file(source.path, telling_bytes);
      const bool is_xml = start.find("<annotation") != std::string::npos || start.find("<?xml") != std::string::npos;
      return ending == ".xml" || is_xml ? read_xml(source, omissions_) : Rows();
    }
    // These are read only for their splits, so their flaws are not counted and do not stop the command by themselves.
    try {
      Omissions uncounted;
      if (ending == ".json") return read_json_file(source, tables_, uncounted);
      if (ending == ".xml") return read_xml(source, uncounted);
    } catch (const InputError& error) {
      source.doubt = fmt::format("cannot be read: {}", error.what());
    }
    return {};
  }

  /// The nearest: in the labels' folder or one above it, as far as the dataset's or the one that --boxes names, or
  /// above that if it is labels/; or else in the dataset's.
  const YoloClasses& classes_in(const fs::path& folder) {
    if (const auto known = yolo_classes_.find(folder); known != yolo_classes_.end()) return known->second;
    const auto here = folder.empty() ? "." : folder;
    auto found = read_yolo_classes(here);
    const bool is_inside = path_under(here / "..", dataset_.root) || path_under(here / "..", options_.boxes);
    if (!found && (is_inside || lowercase(fs::canonical(here).filename().native()) == "labels")) {
      found = classes_in(fs::absolute(here / "..").lexically_normal());
    }
    if (!found) found = read_yolo_classes(dataset_.root);
    return yolo_classes_[folder] = found.value_or(YoloClasses());
  }

  const OtherFiles& dataset_;
  const ListOptions& options_;
  const ImageFinder& finder_;
  Table& table_;
  Omissions& omissions_;
  TableReader tables_;
  std::map<fs::path, YoloClasses> yolo_classes_;
};

}  // namespace

void read_sources(const OtherFiles& dataset, const ListOptions& options, const Photos& photos,
                  const ImageFinder& finder, Table& table, Omissions& omissions) {
  struct File {
    fs::path path;
    bool gives_truth = false;
  };
  std::map<std::pair<std::string, bool>, File> files;  // By context, and whether it lies outside the dataset's folder.
  for (const auto& file : dataset.files) files[{file, false}] = {dataset.root / file};
  if (const auto& boxes = options.boxes; !boxes.empty()) {
    if (!fs::exists(boxes)) throw InputError("there is no file or folder {}; check --boxes", boxes);
    const bool is_folder = fs::is_directory(boxes);
    const auto top = is_folder ? boxes : boxes.parent_path();
    const FolderInDataset place(top.empty() ? "." : top, dataset.root);
    Omissions counted_with_the_images;
    for (const auto& file : is_folder ? find_files(top, options.ignore_files, counted_with_the_images)
                                      : std::vector{boxes.filename().string()}) {
      const auto id = place.id_of(file);
      if (!has_image_extension(file)) files[{id.value_or(file), !id}] = {top / file, true};
    }
  }
  std::vector<std::string> contexts;
  contexts.reserve(files.size());
  for (const auto& [key, file] : files) contexts.push_back(key.first);
  const auto other_sets = other_image_sets(contexts, options.masks.empty() ? options.truth() : TruthKind::masks);

  SourceReader reader(dataset, options, photos, finder, table, omissions);
  for (const auto& [key, file] : files) {
    if (other_sets.contains(key.first)) {
      omissions.add("lists in ImageSets for another task or for one class", key.first);
    } else {
      reader.add(file.path, key.first, file.gives_truth);
    }
  }
  reader.finish();
  const auto has_boxes = [](const Row& row) { return row.source->gives_truth && !row.regions.empty(); };
  if (!options.boxes.empty() && std::ranges::none_of(table.rows, has_boxes)) {
    throw omissions.refusal(fmt::format(
        "{} holds no boxes of the images as COCO or Label Studio (.json), VOC or CVAT (.xml), YOLO (.txt) or a table "
        "whose columns are known or named by --columns",
        options.boxes));
  }
}

}  // namespace wsol::listing
