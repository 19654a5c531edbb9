#include "image_files.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "wsol/core/digest.hpp"
#include "wsol/eval/overlay.hpp"
#include "wsol/images/orientation.hpp"

namespace wsol::prediction {
namespace {

constexpr std::array saved_folders{std::pair{"--save_overlays", &PredictOptions::save_overlays},
                                   std::pair{"--save_masks", &PredictOptions::save_masks},
                                   std::pair{"--save_yolo", &PredictOptions::save_yolo}};

/// A folder is written again only by the flag that filled it, since overlays and masks have the same names.
std::string mark_text(std::string_view flag) {
  const auto what = flag == "--save_overlays" ? "" : fmt::format(" for {}", flag);
  return fmt::format("wsol_dist predict wrote this folder{}, and may write it again.\n", what);
}

std::uint64_t stem_of(std::string_view name) { return checksum(fs::path(name).replace_extension().native()); }

std::string overlay_file(const Picture& picture, const Finding& finding, const std::vector<std::string>& class_names) {
  constexpr double dimmest = 0.15;
  auto strongest = finding.maps.front();
  for (const auto& map : finding.maps) std::ranges::transform(strongest, map, strongest.begin(), std::ranges::max);
  const auto light = map_over(strongest, picture.size);
  std::array panels{picture, picture};
  for (std::size_t byte = 0; byte < picture.rgb.size(); ++byte) {
    panels[1].rgb[byte] = static_cast<std::uint8_t>(picture.rgb[byte] * std::lerp(dimmest, 1.0, light[byte / 3]));
  }
  std::array<std::string, 2> captions{finding.instances.empty() ? "nothing was found" : ""};
  for (const auto& instance : finding.instances) {
    for (auto& panel : panels) draw_box(panel, instance.region.box, predicted_colour);
    const bool is_first = &instance == &finding.instances.front();
    captions[0] += fmt::format("{}{} {:.2f}", is_first ? "" : ", ", class_names.at(instance.label), instance.score);
    captions[1] += fmt::format("{}{:.2f}", is_first ? "quality " : ", ", instance.region.quality);
  }
  return contact_sheet(panels, captions, 2, ".png");
}

std::string mask_file(const Finding& finding, ImageSize size) {
  std::vector<std::uint8_t> joined(std::size_t{1} * size.width * size.height);
  for (const auto& instance : finding.instances) {
    std::ranges::transform(joined, mask_of(instance.region, finding.maps[instance.map], size), joined.begin(),
                           std::bit_or());
  }
  return encode_image(joined, size, ".png");
}

/// YOLO's tools turn photographs upright. `orientation` is the one that is still to be applied to the finding.
std::string yolo_labels(const Finding& finding, ImageSize size, int orientation) {
  std::string lines;
  for (const auto& instance : finding.instances) {
    const auto [left, top, own_width, own_height] = in_own_pixels(instance.region.box, size);
    std::array centre{(left + (own_width / 2)) / size.width, (top + (own_height / 2)) / size.height};
    std::array extent{own_width / size.width, own_height / size.height};
    if (mirrors_columns(orientation)) centre[0] = 1 - centre[0];
    if (mirrors_rows(orientation)) centre[1] = 1 - centre[1];
    const int across = swaps_sides(orientation) ? 1 : 0;
    lines += fmt::format("{} {:.6f} {:.6f} {:.6f} {:.6f}\n", instance.label, centre[across], centre[1 - across],
                         extent[across], extent[1 - across]);
  }
  return lines;
}

}  // namespace

void ImageFiles::claim_folders(const PredictOptions& options, Output& output) {
  for (const auto& [flag, member] : saved_folders) {
    if ((options.*member).empty()) continue;
    output.claim_folder(flag, options.*member, [text = mark_text(flag)](const fs::path& folder) {
      return file_starts_with(folder / prediction_mark, text);
    });
  }
}

ImageFiles::ImageFiles(const PredictOptions& options, const ImageSet& images, std::vector<std::string> class_names,
                       int side)
    : options_(options), images_(images), class_names_(std::move(class_names)), side_(side) {
  if (options.save_yolo.empty()) return;
  for (std::int64_t image = 0; image < images.size(); ++image) stems_.push_back(stem_of(images.name(image)));
  std::ranges::sort(stems_);
}

std::string ImageFiles::yolo_settings() const {
  std::string text =
      "# Predictions of wsol_dist, not truth. Point val at true labels to measure a detector.\n"
      "train: images\nval: images\n";
  text += fmt::format("nc: {}\nnames:\n", class_names_.size());
  for (std::size_t label = 0; label < class_names_.size(); ++label) {
    // A JSON string is a YAML one too.
    const auto name =
        nlohmann::json(class_names_[label]).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    text += fmt::format("  {}: {}\n", label, name);
  }
  return text;
}

void ImageFiles::lock_folders(Output& output) const {
  if (!options_.save_yolo.empty()) {
    if (!fs::exists(images_.file(0)) && images_.split() != nullptr) {
      throw InputError("--save_yolo links to the image files, and {} is not there; check --data_root", images_.file(0));
    }
    // The labels of earlier images stay, so their numbers must keep their meaning.
    const auto names_in = [](const std::string& text) {
      return text.substr(std::min(text.find("\nnc:"), text.size()));
    };
    const auto earlier = options_.save_yolo / "data.yaml";
    if (fs::exists(earlier) && names_in(read_text(earlier)) != names_in(yolo_settings())) {
      throw InputError("{} names other classes than these predictions have; give --save_yolo another folder", earlier);
    }
  }
  for (const auto& [flag, member] : saved_folders) {
    if (!(options_.*member).empty()) output.lock(options_.*member);
  }
}

void ImageFiles::begin() const {
  for (const auto& [flag, member] : saved_folders) {
    if (!(options_.*member).empty()) write_file(options_.*member / prediction_mark, mark_text(flag));
  }
  if (options_.save_yolo.empty()) return;
  // A tool or a person may take either half alone.
  for (const char* half : {"images", "labels"}) {
    write_file(options_.save_yolo / half / prediction_mark, "wsol_dist predict wrote this folder.\n");
  }
  if (!fs::exists(options_.save_yolo / "data.yaml")) write_file(options_.save_yolo / "data.yaml", yolo_settings());
}

ImageFiles::Paths ImageFiles::paths_of(std::int64_t image) const {
  const auto under = [](const fs::path& folder, const fs::path& file) {
    return folder.empty() ? folder : folder / file;
  };
  const std::string name(images_.name(image));
  // YOLO finds a label by the image's stem, so a.jpg beside a.png goes as a.jpg.jpg.
  fs::path for_yolo = name;
  if (std::ranges::equal_range(stems_, stem_of(name)).size() > 1) for_yolo += for_yolo.extension();
  return {under(options_.save_overlays, name + ".png"), under(options_.save_masks, name + ".png"),
          under(options_.save_yolo, "images" / for_yolo),
          under(options_.save_yolo, ("labels" / for_yolo).replace_extension(".txt"))};
}

void ImageFiles::save(std::int64_t image, ImageSize size, const Finding& finding) const {
  const auto paths = paths_of(image);
  if (!paths.overlay.empty())
    write_file(paths.overlay, overlay_file(images_.picture(image, side_), finding, class_names_));
  if (!paths.mask.empty()) write_file(paths.mask, mask_file(finding, size));
  if (paths.yolo_label.empty()) return;
  const auto file = images_.file(image);
  const int orientation = images_.split() == nullptr ? 1 : ignored_orientation(read_file(file));
  write_file(paths.yolo_label, yolo_labels(finding, size, orientation));
  fs::create_directories(paths.yolo_image.parent_path());
  if (fs::is_symlink(paths.yolo_image)) fs::remove(paths.yolo_image);
  // A file there is a copy that the user put in the link's place.
  if (!fs::exists(paths.yolo_image)) fs::create_symlink(resolve_path(file), paths.yolo_image);
}

void ImageFiles::leave_out(std::int64_t image) const {
  const auto paths = paths_of(image);
  for (const auto& path : {paths.overlay, paths.mask, paths.yolo_label}) {
    if (!path.empty()) fs::remove(path);
  }
  if (fs::is_symlink(paths.yolo_image)) fs::remove(paths.yolo_image);
}

std::uint64_t ImageFiles::stamp(std::int64_t batch) const {
  Digest digest;
  for (const auto image : images_.images_of(batch)) {
    const auto paths = paths_of(image);
    const auto& maps = options_.save_scoremaps;
    const auto map = maps.empty() ? maps : maps / fmt::format("{}.npy", images_.name(image));
    for (const auto& path : {paths.overlay, paths.mask, paths.yolo_image, paths.yolo_label, map}) {
      digest.add(path.empty() ? 0 : file_stamp(path));
    }
  }
  return digest.value();
}

}  // namespace wsol::prediction
