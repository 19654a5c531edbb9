#include <fmt/ranges.h>

#include <cmath>

#include "figures.hpp"
#include "scored_images.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/random.hpp"
#include "wsol/metrics/compare.hpp"

namespace wsol::report {
namespace {

constexpr double panel_side = 84;
constexpr double panel_pitch = panel_side + 3;
constexpr double row_gap = 9;  ///< With room for the class's name.
constexpr double title_size = 8;
constexpr double title_leading = 10;

struct Choice {
  std::vector<std::int64_t> images;
  std::string how;
};

Choice choose_rows(const std::vector<Entry>& entries, const FigureOptions& options) {
  const auto& result = *entries.front().first().result;
  const auto& outcomes = result.outcomes;
  if (!options.image_ids.empty()) {
    Choice choice{.how = "chosen by id"};
    for (const auto& id : options.image_ids) {
      const auto found = std::ranges::find(outcomes, id, &ImageOutcome::id);
      if (found == outcomes.end()) {
        throw InputError("--image_ids has {}, which is not in {} {}; its ids are like {}", id, result.dataset,
                         result.split, outcomes.front().id);
      }
      choice.images.push_back(found - outcomes.begin());
    }
    return choice;
  }
  const auto seed = options.common.seed;
  Choice choice{RandomStream(seed, "figure").permutation(std::ssize(outcomes)),
                fmt::format("drawn at random with seed {}", seed)};
  if (options.choose == "difference") {
    if (entries.size() < 2)
      throw InputError("--choose difference needs two methods, and {} is the only one", entries[0].name);
    const auto& others = entries[1].first().result->outcomes;
    std::ranges::stable_sort(choice.images, std::greater(),
                             [&](auto image) { return std::abs(outcomes[image].quality - others[image].quality); });
    choice.how = fmt::format("those on which the IoU of {} and of {} differs most, in either direction",
                             entries[0].name, entries[1].name);
  }
  choice.images.resize(std::min<std::size_t>(options.rows, outcomes.size()));
  return choice;
}

/// A figure goes into a paper, so whatever a page would only remark on is refused.
ScoredImages redraw_exactly(const Run& run, const std::vector<std::int64_t>& images, const ReportOptions& options) {
  ScoredImages scored;
  try {
    scored = redraw_images(run, images, options);
  } catch (const InputError& error) {
    throw InputError("cannot draw {}: {}", run.name, error.what());
  }
  if (!scored.why_grey.empty()) throw InputError("cannot draw {}: {}", run.name, scored.why_grey);
  for (std::size_t row = 0; row < images.size(); ++row) {
    if (!scored.images[row].has_changed) continue;
    throw InputError("the map of {} in {} no longer gives the IoU that was scored; evaluate it again",
                     run.result->outcomes[images[row]].id, run.name);
  }
  return scored;
}

/// The photograph's place in a column, with its longer side as long as the column is wide.
Rectangle panel_of(const Picture& picture, double column_left, double top) {
  const double scale = panel_side / std::max(picture.size.width, picture.size.height);
  const double width = scale * picture.size.width;
  return {column_left + ((panel_side - width) / 2), top, width, scale * picture.size.height};
}

void outline_box(Canvas& canvas, const Rectangle& panel, const Box& box, Rgb colour, double thickness) {
  const auto place = [&](int corner, double length) {
    return (thickness / 2) + ((length - thickness) * std::clamp(corner, 0, map_side - 1) / (map_side - 1));
  };
  const double left = place(box.x0, panel.width);
  const double top = place(box.y0, panel.height);
  canvas.outline({panel.x + left, panel.y + top, place(box.x1, panel.width) - left, place(box.y1, panel.height) - top},
                 colour, thickness);
}

void draw_truth_panel(Canvas& canvas, const Rectangle& panel, const ScoredImages::One& image) {
  auto picture = image.picture;
  if (image.mask) draw_mask(picture, *image.mask);
  canvas.picture(picture, panel);
  for (const auto& box : image.truth) outline_box(canvas, panel, box, truth_colour, 1.2);
  constexpr double name_size = 5.5;
  const auto lines = wrap_text(image.class_name, name_size, panel_side - 8);
  const auto name = lines.front() + (lines.size() > 1 ? "…" : "");
  canvas.text({panel.x + (panel.width / 2), panel.y + panel.height + name_size}, name, {name_size, Anchor::middle});
}

void draw_method_panel(Canvas& canvas, const Rectangle& panel, const ScoredImages::One& image) {
  const auto& overlay = image.overlay;
  canvas.picture(image.mask ? overlay.panels[1] : overlay.heat, panel);
  for (const auto& box : image.truth) outline_box(canvas, panel, box, truth_colour, 1.2);
  for (const auto& box : overlay.candidates) {
    outline_box(canvas, panel, box, predicted_colour, &box == &overlay.candidates.front() ? 1 : 0.3);
  }
  const auto label = fmt::format("{:.0f}", std::floor(overlay.iou));
  const double width = text_width(label, 7) + 4;
  canvas.fill({panel.x + panel.width - width, panel.y + panel.height - 9, width, 9}, {0, 0, 0});
  canvas.text({panel.x + panel.width - 2, panel.y + panel.height - 2}, label, {7, Anchor::end, {255, 255, 255}});
}

std::string caption_of(const std::vector<Entry>& entries, const Choice& choice) {
  const auto& result = *entries.front().first().result;
  std::vector<std::string> thresholds;
  std::map<std::string, std::vector<std::string>> names_by_seed;
  for (const auto& entry : entries) {
    thresholds.push_back(fmt::format("{:g}", entry.first().result->quality_threshold));
    if (entry.runs.size() > 1) names_by_seed[*training_seed(*entry.first().result)].push_back(entry.name);
  }
  const auto* marks =
      result.rule.has_masks ? "The true mask is green, ignored pixels are orange and the prediction's outline is blue"
      : result.rule.all_contours
          ? "True boxes are green. Predicted boxes are blue, and the thick one, which fits best, is scored"
          : "True boxes are green and the predicted box is blue";
  auto caption = fmt::format(
      "Images of {} {}, {}. {}. Each method is at its best threshold for {} on this split ({}). Corners give the IoU "
      "in percent.",
      result.dataset, result.split, choice.how, marks, result.rule.has_masks ? "pIoU" : "IoU 50",
      fmt::join(thresholds, ", "));
  for (const auto& [seed, names] : names_by_seed)
    caption += fmt::format(" Seed {} is shown for {}.", seed, fmt::join(names, ", "));
  return caption;
}

}  // namespace

Figure maps_figure(const std::vector<Entry>& entries, const FigureOptions& options) {
  for (const auto& entry : entries) {
    const auto& run = entry.first();
    if (run.result->outcomes.empty())
      throw InputError("{} lacks its .outcomes.h5 file, which names its images", run.name);
    if (saw_other_images(*run.result, *entries.front().first().result)) {
      throw InputError("the images changed between {} and {}; evaluate both again", entries.front().first().name,
                       run.name);
    }
  }
  const auto choice = choose_rows(entries, options);
  std::vector<std::vector<std::string>> titles{{"Image"}};
  std::vector<ScoredImages> columns;
  for (const auto& entry : entries) {
    titles.push_back(wrap_text(entry.name, title_size, panel_side - 4));
    columns.push_back(redraw_exactly(entry.first(), choice.images, options.common));
  }
  for (const auto image : choice.images) log::info("Row: {}", entries.front().first().result->outcomes[image].id);

  const auto title_lines = std::ranges::max(titles, {}, [](const auto& lines) { return lines.size(); }).size();
  const double first_row_top = figure_margin + (title_leading * static_cast<double>(title_lines)) + 2;
  const auto draw = [=](Canvas& canvas) {
    for (int column = 0; column < std::ssize(titles); ++column) {
      const double column_left = figure_margin + (column * panel_pitch);
      double baseline = first_row_top - 4 - (title_leading * static_cast<double>(titles[column].size()));
      for (const auto& line : titles[column]) {
        canvas.text({column_left + (panel_side / 2), baseline += title_leading}, line, {title_size, Anchor::middle});
      }
      double top = first_row_top;
      for (const auto& image : columns[std::max(column - 1, 0)].images) {
        const auto panel = panel_of(image.picture, column_left, top);
        (column == 0 ? draw_truth_panel : draw_method_panel)(canvas, panel, image);
        top += panel.height + row_gap;
      }
    }
  };
  double height = first_row_top;
  for (const auto& image : columns.front().images) height += panel_of(image.picture, 0, 0).height + row_gap;
  return {{(2 * figure_margin) + (static_cast<double>(columns.size()) * panel_pitch) + panel_side, height, draw},
          caption_of(entries, choice)};
}

}  // namespace wsol::report
