#include "resolve.hpp"

#include <algorithm>
#include <unordered_map>

#include "names.hpp"

namespace wsol::listing {
namespace {

/// How surely a row of boxes is its image's truth. Only an image's surest are kept.
enum class Sureness { predicted, by_other_name, from_other_split, sure };

struct MatchedRow {
  const Row* row;
  Sureness sureness;
};

std::string describe_row(const Row& row) {
  return row.source->is_of_one_image ? row.source->path.string()
                                     : fmt::format("{} in {}", row.names.front(), row.source->path);
}

bool is_offered_as_boxes(const Row& row) { return row.kind == RegionKind::boxes && row.source->gives_truth; }

void keep_surest(Photo& photo, const std::vector<MatchedRow>& matched, Omissions& omissions) {
  auto best = Sureness::predicted;
  for (const auto& [row, sureness] : matched) {
    if (is_offered_as_boxes(*row)) best = std::max(best, sureness);
  }
  for (const auto& [row, sureness] : matched) {
    if (!is_offered_as_boxes(*row) || sureness == best) {
      photo.rows.push_back(row);
    } else {
      omissions.add(sureness == Sureness::predicted ? "predictions for an image that is annotated"
                                                    : "annotations of an image that has one by a closer path",
                    describe_row(*row));
    }
  }
}

/// What came of the rows of a file about many images.
struct Use {
  std::size_t images = 0;
  bool gives_split = false;
  bool gives_more = false;  ///< Classes or truth.
  bool has_file_names = false;
};

/// Why a file that was read may still hold a split that was not taken, or "".
std::string doubt_of(const Source& source, const Use& use, std::size_t image_count) {
  if (use.images == 0) {
    // Names that end as images' do are of images that were not downloaded. Others may be numbers that mean something.
    return source.split.empty() || use.has_file_names ? "" : "is named for a split, but names none of the images";
  }
  if (use.gives_split || use.images >= image_count) return "";
  if (use.gives_more && !hints_at_split(without_extension(file_name_of(source.context)))) return "";
  return fmt::format("names {} of the images, but not their split", use.images);
}

void match_rows(Photos& photos, Table& table, const ImageFinder& finder, Omissions& omissions) {
  std::vector<std::vector<MatchedRow>> matched(photos.size());
  std::unordered_map<const Source*, Use> uses;
  for (const auto& row : table.rows) {
    auto match = finder.find(row.names.front(), *row.source, row.split);
    auto sureness = match.is_in_other_split ? Sureness::from_other_split : Sureness::sure;
    if (match.photos.empty() && row.names.size() > 1) {
      match = finder.find(row.names.back(), *row.source, row.split);
      sureness = Sureness::by_other_name;
    }
    const bool is_truth = row.kind != RegionKind::none && row.source->gives_truth;
    const bool is_stated = row.kind == RegionKind::none && (!row.split.empty() || !row.classes.empty());
    const bool is_needed = is_truth || (is_stated && !row.source->is_of_one_image);
    if (!row.source->is_of_one_image && !row.source->is_prediction) {
      auto& use = uses[row.source];
      if (!match.photos.empty()) ++use.images;
      use.gives_split = use.gives_split || !row.split.empty();
      use.gives_more = use.gives_more || is_truth || !row.classes.empty();
      use.has_file_names = use.has_file_names || has_image_extension(row.names.front());
    }
    if (match.photos.size() == 1) {
      matched[match.photos.front()].push_back({&row, row.source->is_prediction ? Sureness::predicted : sureness});
    } else if (is_needed && match.photos.empty()) {
      const char* what = row.kind == RegionKind::masks ? "masks" : is_truth ? "annotations" : "rows";
      omissions.add(fmt::format("{} of images that are not there", what), describe_row(row));
    } else if (is_needed) {
      throw omissions.refusal(
          fmt::format("{} is ambiguous: it could be of {} or {}; give it the image's folders, or leave the file out "
                      "with --ignore_files",
                      describe_row(row), photos[match.photos[0]].id, photos[match.photos[1]].id));
    }
  }
  for (std::size_t photo = 0; photo < photos.size(); ++photo) keep_surest(photos[photo], matched[photo], omissions);
  for (auto& source : table.sources) {
    if (source.doubt.empty() && uses.contains(&source))
      source.doubt = doubt_of(source, uses.at(&source), photos.size());
  }
}

/// A split without truth may be replaced by images of train, unless its truth is in a file that was not asked for, or
/// in one that did not match its images.
void note_given_splits(const Photos& photos, const Table& table, const ListOptions& options, Resolution& resolution,
                       const Omissions& omissions) {
  const auto wanted = options.truth() == TruthKind::masks ? RegionKind::masks : RegionKind::boxes;
  std::set<std::string> labelled;
  std::map<std::string, const Source*> unasked;
  const auto is_truth = [&](const Row& row) { return row.kind == wanted && !row.source->is_prediction; };
  for (const auto& row : table.rows) {
    if (is_truth(row) && row.source->gives_truth && !row.regions.empty()) labelled.insert(row.split);
  }
  for (const auto& photo : photos) {
    if (photo.split.empty()) continue;
    resolution.given_splits.emplace(photo.split, photo.id);
    for (const auto* row : photo.rows) {
      if (is_truth(*row) && !row->source->gives_truth) unasked.emplace(photo.split, row->source);
      if (is_truth(*row) && row->source->gives_truth && !row->regions.empty()) labelled.insert(photo.split);
    }
  }
  for (const auto& [split, id] : resolution.given_splits) {
    if (split == "train" || labelled.contains(split) || options.truth() == TruthKind::none) continue;
    if (unasked.contains(split)) {
      throw omissions.refusal(fmt::format(
          "{} has no truth, though {} annotates it; pass {} a folder that holds every split's, or leave the split out "
          "with --ignore_files",
          split, unasked.at(split)->path, wanted == RegionKind::masks ? "--masks" : "--boxes"));
    }
    resolution.unlabelled_splits.insert(split);
  }
}

}  // namespace

Resolution resolve(Photos& photos, Table& table, ImageFinder& finder, const ListOptions& options, int threads,
                   Omissions& omissions) {
  finder.add_folders_of(table);
  match_rows(photos, table, finder, omissions);
  if (!options.boxes.empty()) resolve_boxes(photos, table, options.drawn_on, omissions);
  const auto image_count = photos.size();
  Resolution resolution{.splits_from = resolve_splits(photos, omissions)};
  resolution.has_images_in_no_split = resolution.splits_from.empty() || photos.size() < image_count;
  note_given_splits(photos, table, options, resolution, omissions);
  if (!options.masks.empty()) resolve_masks(photos, options.drawn_on, omissions);
  if (options.has_class_masks()) {
    resolution.classes_from = fmt::format("the class masks, named as in {}",
                                          options.class_names.empty() ? "PASCAL VOC" : options.class_names.string());
    resolution.mask_classes = read_mask_classes(options);
    resolve_mask_classes(photos, resolution.mask_classes, threads, omissions);
  } else {
    resolution.classes_from = resolve_classes(photos, options, omissions);
  }
  for (auto& photo : photos) {
    const bool has_boxes = !photo.boxes.empty() && !photo.has_predicted_boxes();
    const bool has_mask = !photo.masks.empty() || (options.without_mask == "background" && !options.has_class_masks());
    photo.has_truth = (options.truth() == TruthKind::masks || has_boxes) && (options.masks.empty() || has_mask);
  }
  return resolution;
}

}  // namespace wsol::listing
