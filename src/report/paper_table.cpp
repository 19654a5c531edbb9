#include "paper_table.hpp"

#include <algorithm>
#include <array>

#include "published.hpp"
#include "wsol/core/error.hpp"
#include "wsol/eval/evaluate.hpp"
#include "wsol/eval/sources.hpp"

namespace wsol::report {
namespace {

using Runs = std::vector<const Run*>;

struct Method {
  std::string_view flag;
  std::string_view name;
};

/// In the paper's order. Other methods stand at the empty entry, above the baselines.
constexpr std::array<Method, 9> methods{{{"cam", "CAM"},
                                         {"has", "HaS"},
                                         {"acol", "ACoL"},
                                         {"spg", "SPG"},
                                         {"adl", "ADL"},
                                         {"cutmix", "CutMix"},
                                         {"", ""},
                                         {"fsl", "Few-shot"},
                                         {"center", "Centre"}}};
constexpr std::array<std::string_view, 3> datasets{"ILSVRC", "CUB", "OpenImages"};
constexpr std::array<std::string_view, 3> architectures{"vgg16", "inception_v3", "resnet50"};

const Method* place_of(const Run& run) {
  const auto* known = std::ranges::find(methods, run.method(), &Method::flag);
  return known != methods.end() ? known : std::ranges::find(methods, "", &Method::flag);
}

std::string row_name(const Run& run) {
  const std::string known(place_of(run)->name);
  auto name = !known.empty() ? known : !run.method().empty() ? run.method() : run.name;
  return run.extractor().empty() ? name : fmt::format("{} + {}", name, run.extractor());
}

/// The runs that have each key, in the order in which the keys first come.
std::vector<Runs> partition(const Runs& runs, const auto& key_of) {
  std::vector<Runs> parts;
  for (const auto* run : runs) {
    auto part = std::ranges::find(parts, key_of(run), [&](const Runs& other) { return key_of(other.front()); });
    (part == parts.end() ? parts.emplace_back() : *part).push_back(run);
  }
  return parts;
}

Run score_centre(const Run& like, const ReportOptions& options) {
  auto alike = options_of_rule(like.result->rule);
  alike.bootstrap_resamples = options.bootstrap_resamples;
  alike.seed = options.seed;
  alike.threads = options.threads;
  return {.name = "scored for this report",
          .result = evaluate(reopen_split(like, 0, options), *open_map_source({.baseline = "center"}), alike, {})};
}

class Builder {
 public:
  explicit Builder(const ReportOptions& options) : options_(options) {}

  void add_group(Runs runs) {
    const auto& first = *runs.front()->result;
    PaperTable::Group group{first.dataset, first.split, metric_name(first), first.is_official,
                            fmt::format("lists {:016x}, interval {}", first.fingerprint, first.rule.interval)};
    const auto is_centre = [](const Run* run) { return run->method() == "center"; };
    const auto given = std::ranges::find_if(runs, is_centre);
    const Run* centre = given == runs.end() ? nullptr : *given;
    std::optional<Run> scored;
    try {
      if (centre == nullptr) centre = &scored.emplace(score_centre(*runs.front(), options_));
    } catch (const Error& error) {
      table_.notes.push_back(fmt::format("{} has no centre baseline: {}.", first.dataset, error.what()));
    }
    std::erase_if(runs, is_centre);
    std::ranges::stable_sort(runs, {},
                             [](auto* run) { return std::ranges::find(architectures, run->setting("architecture")); });
    for (const auto& column : partition(runs, [](const Run* run) { return run->setting("architecture"); })) {
      group.columns.push_back({column.front()->setting("architecture")});
      const auto is_cam = [](const Run* run) { return run->method() == "cam" && run->extractor().empty(); };
      const auto cam = std::ranges::find_if(column, is_cam);
      for (const auto* run : column) add_cell(*run, cam == column.end() ? nullptr : *cam, group.columns.back());
    }
    if (group.columns.empty()) group.columns.emplace_back();
    for (auto& column : group.columns) {
      if (centre != nullptr) add_cell(*centre, nullptr, column);
    }
    table_.groups.push_back(std::move(group));
  }

  PaperTable finish() {
    std::ranges::stable_sort(rows_, {}, &Row::first);
    for (const auto& [place, name] : rows_) table_.rows.push_back(name);
    for (auto& group : table_.groups) {
      const auto is_namesake = [&](const auto& other) {
        return other.dataset == group.dataset && other.split == group.split && other.metric == group.metric;
      };
      if (std::ranges::count_if(table_.groups, is_namesake) == 1) group.remark.clear();
    }
    return std::move(table_);
  }

 private:
  using Row = std::pair<const Method*, std::string>;

  /// A further run of a method gets a further row: keeping only the better would be choosing on test.
  void add_cell(const Run& run, const Run* cam, PaperTable::Column& column) {
    const auto& result = *run.result;
    auto name = row_name(run);
    for (int repeat = 2; column.cells.contains(name); ++repeat) name = fmt::format("{} ({})", row_name(run), repeat);
    if (name != row_name(run)) {
      table_.notes.push_back(fmt::format("{} for {} {} is {}.", name, result.dataset, column.architecture, run.name));
    }
    if (std::ranges::count(rows_, name, &Row::second) == 0) rows_.emplace_back(place_of(run), name);
    for (const auto& note : result.notes) table_.notes.push_back(fmt::format("{}: {}", run.name, note));

    auto& cell = column.cells[name];
    cell = {run.name, result.localization, result.interval};
    if (run.extractor().empty()) cell.published = published_score(result, column.architecture, run.method());
    if (run.method() == "fsl" && cell.published) table_.has_published_few_shot = true;
    if (cam == nullptr || cam == &run || run.method() == "fsl") return;
    if (saw_other_images(result, *cam->result)) {
      table_.notes.push_back(
          fmt::format("{} is not compared with CAM, since the images changed between them.", run.name));
      return;
    }
    cell.difference = result.localization - cam->result->localization;
    if (cell.published)
      cell.published_difference = *cell.published - *published_score(result, column.architecture, "cam");
    if (options_.bootstrap_resamples == 0) return;
    if (result.outcomes.empty() || cam->result->outcomes.empty()) {
      table_.notes.push_back(fmt::format("{} has no interval, for want of its or CAM's .outcomes.h5 file.", run.name));
      return;
    }
    const BootstrapOptions bootstrap{options_.bootstrap_resamples, static_cast<std::uint64_t>(options_.seed),
                                     options_.threads};
    cell.difference_interval = compare(*cam->result, result, bootstrap, {}).interval;
  }

  const ReportOptions& options_;
  PaperTable table_;
  std::vector<Row> rows_;
};

}  // namespace

PaperTable make_paper_table(const std::vector<Run>& runs, const ReportOptions& options) {
  Runs scored;
  for (const auto& run : runs) {
    if (run.result) scored.push_back(&run);
  }
  std::ranges::stable_sort(scored, {},
                           [](const Run* run) { return std::ranges::find(datasets, run->result->dataset); });
  const auto what_was_scored = [](const Run* run) {
    const auto& result = *run->result;
    return std::tuple(result.dataset, result.split, result.fingerprint, result.metric, result.rule.interval,
                      result.rule.has_masks ? std::vector<int>() : result.rule.headline_ious());
  };
  Builder builder(options);
  for (const auto& group : partition(scored, what_was_scored)) builder.add_group(group);
  return builder.finish();
}

}  // namespace wsol::report
