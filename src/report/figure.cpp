#include "figures.hpp"
#include "subjects.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/metrics/unmeasured.hpp"
#include "wsol/records/output.hpp"

namespace wsol {
namespace {

constexpr std::size_t most_methods = 21;  ///< As many as colours and dashes tell apart.
constexpr int most_rows = 100;

report::Drawing with_caption(const report::Figure& figure) {
  constexpr double size = 7;
  constexpr double leading = 9;
  const auto& above = figure.drawing;
  const auto lines = report::wrap_text(figure.caption, size, above.width - (3 * report::figure_margin));
  const auto draw = [above, lines](report::Canvas& canvas) {
    above.draw(canvas);
    double baseline = above.height;
    for (const auto& line : lines) canvas.text({report::figure_margin, baseline += leading}, line, {.size = size});
  };
  return {above.width, above.height + (leading * static_cast<double>(lines.size())) + report::figure_margin, draw};
}

std::vector<report::Entry> entries_to_draw(const report::Subjects& subjects) {
  for (const auto& note : subjects.notes) log::warn("{}", note);
  for (const auto& run : subjects.runs) {
    if (run.classification_only) require_localization(*run.classification_only, run.name);
    if (!run.result) throw InputError("{} has no test result to draw", run.name);
  }
  const auto groups = report::comparable_runs(subjects.runs);
  if (groups.empty()) throw InputError("name at least one finished run, result file or sweep to draw");
  if (groups.size() > 1) {
    throw InputError("{} and {} differ in their images, truth or metric; a figure shows one split", groups[0][0]->name,
                     groups[1][0]->name);
  }
  auto entries = report::make_entries(groups.front());
  if (entries.size() > most_methods)
    throw InputError("a figure has room for {} methods, not {}", most_methods, entries.size());
  if (subjects.sweep) std::ranges::stable_sort(entries, {}, &report::Entry::place);  // Its user named no order.
  const auto architecture = entries.front().first().setting("architecture");
  const auto has_another = [&](const auto& entry) { return entry.first().setting("architecture") != architecture; };
  if (std::ranges::none_of(entries, has_another)) return entries;
  for (auto& entry : entries) {
    const auto own = entry.first().setting("architecture");
    if (!own.empty() && entry.name.find(own) == std::string::npos) entry.name += ", " + own;
  }
  return entries;
}

}  // namespace

void FigureOptions::add_flags(Flags& flags) {
  flags.section("Figure");
  flags.add("output", &common.output, "the file: .pdf or .svg for vectors, or .png").default_text("figure.pdf");
  flags.add("kind", &kind, "maps on images, or accuracy against the threshold").choices({"maps", "curves"});
  flags.add("caption", &caption, "draw the caption under the figure; it is printed either way");
  flags.section("Maps");
  flags.add("image_ids", &image_ids, "the images to show, by their ids in the lists");
  flags.add("choose", &choose, "without ids: at random, or where the first two methods differ most")
      .choices({"random", "difference"});
  flags.add("rows", &rows, "how many images to choose").range(1, most_rows);
  flags.add("seed", &common.seed, "of the random choice").range(0);
  flags.section("Curves");
  flags.add("ious", &ious, "the IoUs that get a plot, in percent").range(0, 100).default_text("all that were scored");
  common.add_root_flags(flags);
}

std::string write_figure(const std::vector<fs::path>& inputs, const FigureOptions& options) {
  const auto& output = options.common.output;
  const auto ending = lowercase(output.extension().string());
  if (ending != ".pdf" && ending != ".svg" && ending != ".png")
    throw InputError("--output {} must end in .pdf, .svg or .png", output);
  if (std::ssize(options.image_ids) > most_rows) throw InputError("--image_ids has more than {} images", most_rows);
  const auto subjects = report::read_subjects(inputs, options.common.python_maps);
  const auto entries = entries_to_draw(subjects);
  Output().claim_file("--output", output, [](const fs::path& file) {
    check_file_size(file, max_image_bytes);
    return report::is_rendered_figure(read_file(file));
  });
  const auto figure =
      options.kind == "curves" ? report::curves_figure(entries, options) : report::maps_figure(entries, options);
  write_file(output, report::render(options.caption ? with_caption(figure) : figure.drawing, ending));
  return figure.caption;
}

}  // namespace wsol
