#include <algorithm>

#include "entries.hpp"
#include "html.hpp"
#include "published.hpp"
#include "scored_images.hpp"
#include "sections.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/random.hpp"
#include "wsol/metrics/boxes.hpp"
#include "wsol/metrics/seeds.hpp"

namespace wsol::report {
namespace {

constexpr const char* about_errors =
    "Each map gives one box, around all that lies above the threshold, and the first of these that holds applies. "
    "Wrong "
    "class: the likeliest class is another. Right: the IoU is above 50. Several instances: the box covers over 30% of "
    "two true boxes. Part: over half of it lies in the true box. Too much: it covers 70% of the true box.";
constexpr const char* about_sizes =
    "The score at the split's best thresholds, by the share of the image that the largest true box covers: small is "
    "under 10%, and large over 30%.";

/// Over the seeds, of which each must have it.
std::string spread_text(const Repeats& repeats, const auto& value_of) {
  std::vector<double> values;
  for (const auto* result : repeats) {
    const std::optional<double> value = value_of(*result);
    if (!value) return "";
    values.push_back(*value);
  }
  return format_spread(spread_of(values), 1);
}

std::optional<double> share_of_kind(const Result& result, std::size_t kind) {
  if (static_cast<ErrorKind>(kind) == ErrorKind::wrong_class && !result.classification) return std::nullopt;
  return 100.0 * result.errors->counts[kind] / result.samples();
}

/// A row for each entry, all of which have kinds of error, and are of the same images.
std::string breakdown_tables(const std::vector<Entry>& entries, const std::string& id) {
  std::vector<html::Row> kinds{{"Method"}};
  std::vector<html::Row> sizes{{"Method"}};
  const auto& groups = entries.front().first().result->sizes;
  for (const auto& kind : error_kinds) kinds[0].push_back(fmt::format("{}, %", kind.title));
  for (const auto& group : groups) sizes[0].push_back(fmt::format("{} ({})", group.size, group.images));
  for (const auto& entry : entries) {
    kinds.push_back({entry.name});
    for (std::size_t kind = 0; kind < error_kinds.size(); ++kind) {
      kinds.back().push_back(spread_text(entry.results(), [&](const Result& one) { return share_of_kind(one, kind); }));
    }
    sizes.push_back({entry.name});
    for (const auto& group : groups) {
      sizes.back().push_back(spread_text(entry.results(), [&](const Result& one) {
        const auto same = std::ranges::find(one.sizes, group.size, &SizeScore::size);
        return same == one.sizes.end() ? std::nullopt : std::optional(same->localization);
      }));
    }
  }
  return html::table("errors" + id, kinds) + html::table("sizes" + id, sizes);
}

/// A few of each kind in turn, drawn at random.
std::vector<std::int64_t> choose_errors(const Result& result, const ReportOptions& options) {
  constexpr int most_of_a_kind = 3;
  std::array<int, error_kinds.size()> taken{};
  std::vector<std::int64_t> chosen;
  for (const auto place : RandomStream(options.seed, "report errors").permutation(std::ssize(result.outcomes))) {
    const int kind = result.outcomes[place].error_kind;
    if (kind > static_cast<int>(ErrorKind::right) && taken[kind]++ < std::min(most_of_a_kind, options.examples)) {
      chosen.push_back(place);
    }
  }
  std::ranges::stable_sort(chosen, {}, [&](auto place) { return result.outcomes[place].error_kind; });
  return chosen;
}

std::string draw_error(const ScoredImages::One& image, const ImageOutcome& outcome, double threshold) {
  std::array panels{image.picture, image.overlay.heat};
  for (const auto& box : image.truth) draw_box(panels[0], box, truth_colour, 3);
  BoxFinder finder;
  finder.read(image.map, false);
  if (const auto box = finder.silhouette().enclosing_box(threshold)) {
    for (auto& panel : panels) draw_box(panel, *box, predicted_colour);
  }
  const bool is_mistaken = outcome.error_kind == static_cast<int>(ErrorKind::wrong_class);
  return fmt::format(
      "<figure class='error'><img alt='{0}' src='{1}'><figcaption>{2}{3}{4} &middot; <small>{0}</small>"
      "</figcaption></figure>\n",
      html::escape(outcome.id), html::data_url("image/jpeg", contact_sheet(panels, {}, 2, ".jpg")),
      html::escape(image.class_name), is_mistaken ? ", taken for " + html::escape(image.taken_for) : "",
      image.has_changed ? ", with another map than was scored" : "");
}

std::string error_pictures(const Run& run, const ReportOptions& options) {
  const auto& result = *run.result;
  const auto chosen = choose_errors(result, options);
  if (chosen.empty()) return "";
  ScoredImages scored;
  try {
    scored = redraw_images(run, chosen, options);
  } catch (const std::exception&) {
    return "";  // The section of images says why.
  }
  std::map<int, std::string> figures;
  for (std::size_t place = 0; place < chosen.size(); ++place) {
    const auto& outcome = result.outcomes[chosen[place]];
    figures[outcome.error_kind] += draw_error(scored.images[place], outcome, result.errors->threshold);
  }
  std::string body;
  for (const auto& [kind, of_kind] : figures) {
    body += fmt::format("<h3>{}</h3>\n{}", error_kinds[kind].title, html::grid(of_kind));
  }
  return body;
}

}  // namespace

std::string errors_section(const Run& run, const ReportOptions& options) {
  if (!run.result->errors) return "";
  return html::paragraph(fmt::format("{} The threshold is {:g}.", about_errors, run.result->errors->threshold)) +
         html::paragraph(about_sizes) + breakdown_tables(make_entries({&run}), "") + error_pictures(run, options);
}

std::string errors_side_by_side(const std::vector<Run>& runs) {
  std::string body;
  int tables = 0;
  for (auto group : comparable_runs(runs)) {
    std::erase_if(group, [](const Run* run) { return !run->result->errors; });
    for (const auto& members : partition(group, [](const Run* run) { return run->setting("architecture"); })) {
      const auto& result = *members.front()->result;
      body += fmt::format("<h3>{}</h3>\n",
                          html::escape(fmt::format("{} {}, {} {}", result.dataset, result.split, metric_name(result),
                                                   members.front()->setting("architecture"))));
      body += breakdown_tables(make_entries(members), fmt::to_string(++tables));
    }
  }
  return body.empty() ? "" : html::paragraph(about_errors) + html::paragraph(about_sizes) + body;
}

}  // namespace wsol::report
