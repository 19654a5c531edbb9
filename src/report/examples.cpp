#include <algorithm>
#include <cmath>

#include "html.hpp"
#include "scored_images.hpp"
#include "sections.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/random.hpp"
#include "wsol/core/text.hpp"

namespace wsol::report {
namespace {

constexpr std::array galleries{"Best", "Worst", "Random"};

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

std::string draw_figure(const ScoredImages::One& image, const ImageOutcome& outcome) {
  const auto& overlay = image.overlay;
  const auto facts = html::escape(image.class_name + (image.taken_for.empty() ? "" : ", taken for " + image.taken_for));
  const auto drawn = image.has_changed ? fmt::format(" when scored, {:.0f} as drawn", overlay.iou) : "";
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
  return contact_sheet(panels, captions, 2, ".png", {picture_side, picture_side});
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

void claim_overlays(const ReportOptions& options, Output& output) {
  const auto folder = resolve_path(options.save_overlays);
  if (fs::exists(folder) && !fs::is_directory(folder)) {
    throw InputError("--save_overlays {} is a file; name a folder", options.save_overlays);
  }
  // An overlay is known by its name and its unusual size, which was smaller in the first release.
  const auto is_overlay = [&](const fs::path& file) {
    check_file_size(file, max_image_bytes);
    const auto size = read_image_size(read_file(file), file.string());
    return size.width < 2 * size.height && size.width > size.height &&
           (is_size_of_contact_sheet(size, picture_side) || is_size_of_contact_sheet(size, map_side));
  };
  for (const auto* gallery : galleries) {
    for (int place = 0; place < options.examples; ++place) {
      output.claim_file("--save_overlays", overlay_path(options, gallery, place), is_overlay);
    }
  }
}

std::string examples(const Run& run, const ReportOptions& options) {
  if (options.examples == 0) return "";
  const auto& result = *run.result;
  const auto count = std::min<std::int64_t>(options.examples, std::ssize(result.outcomes));
  const auto chosen = choose_images(result, count, options.seed);
  ScoredImages scored;
  try {
    if (count == 0) throw InputError("the result's .outcomes.h5 file is not beside it, or is damaged");
    scored = redraw_images(run, chosen, options);
  } catch (const std::exception& exception) {
    const auto why = describe(exception);
    if (!options.save_overlays.empty()) throw InputError("cannot save overlays: {}", why.what());
    return html::notice(fmt::format("No images are shown: {}", why.what()));
  }

  auto notices =
      scored.why_grey.empty() ? "" : html::notice("The maps are shown without their images: " + scored.why_grey);
  std::string body;
  int changed = 0;
  Output saved;
  for (std::size_t gallery = 0; gallery < galleries.size(); ++gallery) {
    std::string figures;
    for (std::int64_t place = 0; place < count; ++place) {
      const auto& image = scored.images[(gallery * count) + place];
      const auto& outcome = result.outcomes[chosen[(gallery * count) + place]];
      changed += int{image.has_changed};
      figures += draw_figure(image, outcome);
      if (options.save_overlays.empty()) continue;
      const auto path = overlay_path(options, galleries[gallery], place);
      saved.write(path, overlay_file(image.overlay.panels,
                                     fmt::format("{}: {}", image.class_name, fs::path(outcome.id).filename().string()),
                                     image.overlay.iou));
    }
    body += fmt::format("<h3>{}</h3>\n{}", galleries[gallery], html::grid(figures));
  }
  saved.commit();
  if (!options.save_overlays.empty()) log::info("Saved {} overlays in {}", chosen.size(), options.save_overlays);
  if (changed > 0) {
    notices += html::notice(fmt::format(
        "{} of the {} maps shown do not give the IoU that was scored; the maps or the checkpoint may have changed",
        changed, chosen.size()));
  }
  return notices + explain(result) + body;
}

}  // namespace wsol::report
