#include <algorithm>
#include <cmath>
#include <cstring>

#include "html.hpp"
#include "overlay.hpp"
#include "sections.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/random.hpp"
#include "wsol/core/text.hpp"
#include "wsol/eval/file_set.hpp"
#include "wsol/eval/sources.hpp"
#include "wsol/metrics/boxes.hpp"
#include "wsol/metrics/masks.hpp"

namespace wsol::report {
namespace {

constexpr std::array galleries{"Best", "Worst", "Random"};
/// A model's maps differ in their last bits from device to device, which can move an edge by a pixel.
constexpr double iou_tolerance = 3;

/// `count` images for each gallery in turn. Ties fall in a random order, not all to the first class.
std::vector<std::int64_t> choose_images(const Result& result, std::int64_t count, std::int64_t seed) {
  auto order = RandomStream(seed, "report ties").permutation(std::ssize(result.outcomes));
  std::ranges::stable_sort(order, std::greater(), [&](auto image) { return result.outcomes[image].quality; });
  const auto random = RandomStream(seed, "report examples").permutation(std::ssize(order));
  std::vector chosen(order.begin(), order.begin() + count);
  chosen.insert(chosen.end(), order.rbegin(), order.rbegin() + count);
  chosen.insert(chosen.end(), random.begin(), random.begin() + count);
  return chosen;
}

/// Of the images as the model saw them on val and test.
int side_of(const Run& run) {
  const double own_size = parse_number(run.setting("eval_size")).value_or(0);
  return static_cast<int>(own_size > 0 ? own_size : parse_number(run.setting("crop_size")).value_or(map_side));
}

/// By way of the size that the model saw, which may be the only one in the shards.
Picture read_as_seen(const Split& images, std::int64_t index, int side) {
  std::vector<std::uint8_t> rgb(3 * side * side);
  images.read_pixels(index, side, rgb);
  Image seen{{side, side}, std::vector<std::uint32_t>(side * side)};
  for (int pixel = 0; pixel < side * side; ++pixel) std::memcpy(&seen.pixels[pixel], &rgb[3 * pixel], 3);
  Picture picture(3 * map_pixels);
  resize_image(seen, map_side, picture);
  return picture;
}

std::vector<ScoreMap> remake_maps(const Run& run, const std::vector<std::int64_t>& chosen, Split images,
                                  const ReportOptions& options) {
  auto description = run.result->source;
  description.erase("predictions");  // The outcomes have them.
  if (const auto recorded = description.find("checkpoint"); recorded != description.end()) {
    // A run's own checkpoint comes first, since a later run may have taken the place that it was moved from.
    const auto beside = run.folder / fs::path(recorded->second).filename();
    if (fs::exists(beside) && (!run.history.empty() || !fs::exists(recorded->second))) recorded->second = beside;
  }
  if (description.contains("python")) throw InputError("the maps were scored from Python, which stores none");
  auto source = reopen_map_source(description);
  if (!source) {
    source = options.reopen_model(description, run.result->dataset);
    images = reopen_split(run, side_of(run), options).select(chosen);
  }
  std::vector<ImageRange> batches(chosen.size());
  for (std::int64_t image = 0; image < images.size(); ++image) batches[image] = {image, 1};
  source->begin(images, batches);
  std::vector maps(chosen.size(), ScoreMap(map_pixels));
  for (auto& map : maps) source->next().read_map(0, map);
  source.reset();  // Before `images`, which its loader reads.
  return maps;
}

/// Stored maps give the same outcome to the last count, unless they have changed.
bool gives_outcome(const ScoreMap& map, const Split& truth, std::int64_t image, const Rule& rule,
                   const ImageOutcome& outcome) {
  if (rule.has_masks) return mask_evidence(map, truth.mask(image), rule) == outcome.evidence;
  BoxFinder finder;
  finder.read(map, rule.all_contours);
  return finder.evidence(truth.boxes(image)) == outcome.evidence;
}

/// Adds to `notices` if the pictures are missing, which leaves a grey ground.
std::vector<Overlay> draw_overlays(const Run& run, const std::vector<std::int64_t>& chosen,
                                   const ReportOptions& options, std::string& notices) {
  const auto truth = reopen_split(run, 0, options).select(chosen);
  const auto maps = remake_maps(run, chosen, truth, options);
  std::vector pictures(chosen.size(), Picture(3 * map_pixels, 128));
  try {
    const auto images = reopen_split(run, side_of(run), options).select(chosen);
    for (std::int64_t image = 0; image < images.size(); ++image)
      pictures[image] = read_as_seen(images, image, side_of(run));
  } catch (const Error& error) {
    notices += html::notice(fmt::format("The maps are shown without their images: {}", error.what()));
  }
  std::vector<Overlay> overlays;
  overlays.reserve(chosen.size());
  for (std::int64_t image = 0; image < truth.size(); ++image) {
    overlays.push_back(
        draw_overlay(pictures[image], maps[image], truth, image, run.result->rule, run.result->quality_threshold));
    const auto& outcome = run.result->outcomes[chosen[image]];
    overlays.back().has_changed = run.result->source.contains("scoremap_root")
                                      ? !gives_outcome(maps[image], truth, image, run.result->rule, outcome)
                                      : std::abs(overlays.back().iou - outcome.quality) > iou_tolerance;
  }
  return overlays;
}

std::string draw_figure(const Overlay& overlay, const ImageOutcome& outcome) {
  auto facts = fmt::format("class {}", outcome.label);
  if (outcome.predicted_label >= 0 && outcome.predicted_label != outcome.label) {
    facts += fmt::format(", taken for {}", outcome.predicted_label);
  }
  const auto drawn = overlay.has_changed ? fmt::format(" when scored, {:.0f} as drawn", overlay.iou) : "";
  return fmt::format(
      "<figure class='example'><img alt='{0}' src='{1}'><figcaption><b>IoU {2:.0f}{3}</b> &middot; {4} &middot; "
      "<small>{0}</small></figcaption></figure>\n",
      html::escape(outcome.id), html::data_url("image/jpeg", contact_sheet(overlay.panels, {}, 2, ".jpg")),
      std::floor(outcome.quality), drawn, facts);
}

fs::path overlay_path(const ReportOptions& options, const char* gallery, std::int64_t place) {
  return options.save_overlays / fmt::format("{}_{:02}.png", lowercase(gallery), place + 1);
}

std::string overlay_file(const std::array<Picture, 2>& panels, const std::string& name, double iou) {
  const std::array captions{name, fmt::format("IoU {:.0f}", std::floor(iou))};
  return contact_sheet(panels, captions, 2, ".png");
}

std::string explain(const Result& result) {
  return html::paragraph(fmt::format(
      "Left: {} at threshold {:g} in blue. Right: the score map, from dark (0) to light (1){}. IoU is in percent.",
      result.rule.has_masks ? "the true mask in green, ignored pixels in orange, and the outline of the prediction"
                            : "the true boxes in green, and the box predicted",
      result.quality_threshold,
      !result.rule.has_masks && result.rule.all_contours ? ", with the other contours' boxes drawn thin" : ""));
}

}  // namespace

void claim_overlays(const ReportOptions& options, OutputGuard& guard) {
  const auto folder = resolve_path(options.save_overlays);
  if (fs::exists(folder) && !fs::is_directory(folder)) {
    throw InputError("--save_overlays {} is a file; name a folder", options.save_overlays);
  }
  // An overlay is known by its name and its unusual size.
  const Picture blank(3 * map_pixels);
  const auto size = read_image_size(overlay_file({blank, blank}, "", 0), "an overlay");
  const auto is_overlay = [&](const fs::path& file) {
    check_file_size(file, max_image_bytes);
    return read_image_size(read_file(file), file.string()) == size;
  };
  for (const auto* gallery : galleries) {
    for (int place = 0; place < options.examples; ++place) {
      guard.claim_file("--save_overlays", overlay_path(options, gallery, place), is_overlay);
    }
  }
}

std::string examples(const Run& run, const ReportOptions& options) {
  if (options.examples == 0) return "";
  const auto& result = *run.result;
  const auto count = std::min<std::int64_t>(options.examples, std::ssize(result.outcomes));
  const auto chosen = choose_images(result, count, options.seed);
  std::string notices;
  std::vector<Overlay> overlays;
  try {
    if (count == 0) throw InputError("the result's .outcomes.h5 file is not beside it, or is damaged");
    overlays = draw_overlays(run, chosen, options, notices);
  } catch (const std::exception& exception) {
    const auto why = describe(exception);
    if (!options.save_overlays.empty()) throw InputError("cannot save overlays: {}", why.what());
    return html::notice(fmt::format("No images are shown: {}", why.what()));
  }

  std::string body;
  int changed = 0;
  FileSet saved;
  for (std::size_t gallery = 0; gallery < galleries.size(); ++gallery) {
    std::string figures;
    for (std::int64_t place = 0; place < count; ++place) {
      const auto& overlay = overlays[(gallery * count) + place];
      const auto& outcome = result.outcomes[chosen[(gallery * count) + place]];
      changed += int{overlay.has_changed};
      figures += draw_figure(overlay, outcome);
      if (options.save_overlays.empty()) continue;
      const auto path = overlay_path(options, galleries[gallery], place);
      saved.write(path, overlay_file(overlay.panels, fs::path(outcome.id).filename(), overlay.iou));
    }
    body += fmt::format("<h3>{}</h3>\n{}", galleries[gallery], html::grid(figures));
  }
  saved.commit();
  if (!options.save_overlays.empty()) log::info("Saved {} overlays in {}", overlays.size(), options.save_overlays);
  if (changed > 0) {
    notices += html::notice(fmt::format(
        "{} of the {} maps shown do not give the IoU that was scored; the maps or the checkpoint may have changed",
        changed, overlays.size()));
  }
  return notices + explain(result) + body;
}

}  // namespace wsol::report
