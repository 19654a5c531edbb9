#include "paper_table.hpp"

#include <array>
#include <set>

#include "conditions.hpp"
#include "entries.hpp"
#include "measures.hpp"
#include "published.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/text.hpp"
#include "wsol/eval/evaluate.hpp"
#include "wsol/eval/sources.hpp"

namespace wsol::report {
namespace {

constexpr std::array<std::string_view, 3> benchmark_architectures{"vgg16", "inception_v3", "resnet50"};

/// With each Extra that one of the runs has, and that a column asks for.
Run score_centre(const Runs& runs, const std::vector<Measure>& measures, const ReportOptions& options) {
  const auto& like = *runs.front();
  auto alike = options_of_rule(like.result->rule);
  for (const auto& measure : measures) {
    const auto has_it = [&](const Run* run) { return measure.of(*run->result).has_value(); };
    if (measure.extra() && std::ranges::any_of(runs, has_it)) alike.scores.push_back(measure.word());
  }
  alike.bootstrap_resamples = options.bootstrap_resamples;
  alike.seed = options.seed;
  alike.threads = options.threads;
  return {.name = "scored for this report",
          .result = evaluate(reopen_split(like, 0, options), *open_map_source({.baseline = "center"}), alike, {})};
}

/// None unless every seed has it.
std::optional<Spread> spread_over_seeds(const Entry& entry, const Measure& measure) {
  std::vector<double> values;
  for (const auto* result : entry.results()) {
    const auto value = measure.of(*result);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return spread_of(values);
}

/// Those that print as the highest score does are best too. A lone method is not marked.
void mark_best(const std::vector<PaperTable::Cell*>& rivals) {
  if (rivals.size() < 2) return;
  const auto* best = std::ranges::max(rivals, {}, [](const auto* cell) { return cell->score.mean; });
  for (auto* cell : rivals) {
    cell->is_best = fmt::format("{:.1f}", cell->score.mean) == fmt::format("{:.1f}", best->score.mean);
  }
}

class Builder {
 public:
  explicit Builder(const ReportOptions& options)
      : options_(options),
        bootstrap_{options.bootstrap_resamples, static_cast<std::uint64_t>(options.seed), options.threads},
        table_{.reference = options.relative_to,
               .shows_differences = options.scores == "differences",
               .is_brief = options.brief} {
    for (const auto& column : options.columns) {
      for (const auto& word : split_words(column)) measures_.emplace_back(word);
    }
    if (measures_.empty()) throw InputError("--columns is empty; name at least one, such as score");
  }

  void add_group(Runs runs) {
    const auto& first = *runs.front()->result;
    PaperTable::Group group{first.dataset, first.split, metric_name(first), first.is_official,
                            fmt::format("lists {:016x}, interval {}", first.fingerprint, first.rule.interval)};
    const auto is_centre = [](const Run* run) { return run->method() == "center"; };
    const auto given = std::ranges::find_if(runs, is_centre);
    const Run* centre = given == runs.end() ? nullptr : *given;
    std::optional<Run> scored;
    try {
      if (centre == nullptr) centre = &scored.emplace(score_centre(runs, measures_, options_));
    } catch (const Error& error) {
      add_note(fmt::format("{} has no centre baseline: {}.", first.dataset, error.what()));
    }
    std::erase_if(runs, is_centre);
    for (const auto& note : unequal_conditions(make_entries(runs))) add_note(note);
    const auto architecture_of = [](const Run* run) { return run->setting("architecture"); };
    std::ranges::stable_sort(
        runs, {}, [&](auto* run) { return std::ranges::find(benchmark_architectures, architecture_of(run)); });
    auto by_architecture = partition(runs, architecture_of);
    if (by_architecture.empty()) by_architecture.emplace_back();
    for (auto& members : by_architecture) {
      const auto architecture = members.empty() ? "" : architecture_of(members.front());
      if (centre != nullptr) members.push_back(centre);
      add_columns(architecture, make_entries(members), group);
    }
    if (group.columns.empty()) {
      add_note(fmt::format("{} {} is left out, since it has none of the --columns.", first.dataset, first.split));
    } else {
      table_.groups.push_back(std::move(group));
    }
    has_results_ = true;
  }

  PaperTable finish() {
    for (const auto& measure : measures_) {
      if (!has_results_ || measures_found_.contains(measure.word())) continue;
      throw InputError(
          "--columns has {}, which no result has. pxap, piou and mpxap need masks, and the others boxes; top1, "
          "top5 and classification need predicted classes, and some are scored only with --scores",
          measure.word());
    }
    if (has_results_ && !has_reference_ && options_.relative_to != ReportOptions().relative_to) {
      throw InputError("--relative_to is '{}', but no row has that name", options_.relative_to);
    }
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
  using Row = std::pair<std::ptrdiff_t, std::string>;

  void add_note(const std::string& note) {
    if (std::ranges::count(table_.notes, note) == 0) table_.notes.push_back(note);
  }

  /// Every entry gets a row: keeping only a method's better settings would be choosing on test.
  void add_columns(const std::string& architecture, const std::vector<Entry>& entries, PaperTable::Group& group) {
    const auto named = std::ranges::find_if(entries, [&](const Entry& entry) {
      return entry.method == options_.relative_to || entry.name == options_.relative_to;
    });
    const Entry* reference = named == entries.end() ? nullptr : &*named;
    has_reference_ = has_reference_ || reference != nullptr;
    for (const auto& measure : measures_) {
      resampled_.clear();
      PaperTable::Column column{architecture};
      std::vector<PaperTable::Cell*> rivals;
      for (const auto& entry : entries) {
        const auto score = spread_over_seeds(entry, measure);
        if (!score) continue;
        column.measure = measure.title_for(*entry.first().result);
        auto& cell = column.cells[entry.name] = make_cell(entry, *score, measure, architecture);
        if (reference != nullptr && reference != &entry && !entry.is_baseline()) {
          add_difference(entry, *reference, measure, architecture, cell);
        }
        if (!entry.is_baseline()) rivals.push_back(&cell);
        add_row(entry, group.dataset, architecture);
      }
      mark_best(rivals);
      if (column.cells.empty()) continue;
      measures_found_.insert(measure.word());
      group.columns.push_back(std::move(column));
    }
  }

  void add_row(const Entry& entry, const std::string& dataset, const std::string& architecture) {
    if (std::ranges::count(rows_, entry.name, &Row::second) == 0) rows_.emplace_back(entry.place(), entry.name);
    if (!entry.remark.empty())
      add_note(fmt::format("{} for {} {} is {}.", entry.name, dataset, architecture, entry.remark));
    std::set<std::string> said;  // A sweep gives all of a winner's seeds the same note.
    for (const auto* run : entry.runs) {
      for (const auto& note : run->result->notes) {
        if (said.insert(note).second) add_note(fmt::format("{}: {}", run->name, note));
      }
    }
  }

  PaperTable::Cell make_cell(const Entry& entry, const Spread& score, const Measure& measure,
                             const std::string& architecture) {
    PaperTable::Cell cell{.score = score};
    for (const auto* run : entry.runs) cell.runs.push_back(run->name);
    const auto& result = *entry.first().result;
    if (!measure.is_headline_of(result) && !measure.extra()) return cell;
    if (entry.runs.size() == 1) {
      cell.interval = measure.extra() ? result.find_score(measure.title_for(result))->interval : result.interval;
    } else if (const auto* resampled = resampled_scores_of(entry, measure)) {
      cell.interval = interval_over_images(*resampled, bootstrap_);
    }
    if (measure.extra()) return cell;
    if (entry.is_as_in_paper()) cell.published = published_score(result, architecture, entry.first().method());
    if (entry.first().method() == "fsl" && cell.published) table_.has_published_few_shot = true;
    return cell;
  }

  void add_difference(const Entry& entry, const Entry& reference, const Measure& measure,
                      const std::string& architecture, PaperTable::Cell& cell) {
    const auto base = spread_over_seeds(reference, measure);
    if (!base) return;
    const auto& result = *entry.first().result;
    for (const auto* own : entry.results()) {
      if (std::ranges::none_of(reference.results(), [&](auto* other) { return saw_other_images(*own, *other); }))
        continue;
      add_note(fmt::format("{} is not compared with {}, since the images changed between them.", entry.first().name,
                           reference.name));
      return;
    }
    cell.difference = cell.score.mean - base->mean;
    if (!measure.is_headline_of(result) && !measure.extra()) return;
    const auto published = published_score(result, architecture, reference.first().method());
    if (cell.published && published && reference.is_as_in_paper())
      cell.published_difference = *cell.published - *published;
    const auto* first = resampled_scores_of(reference, measure);
    const auto* second = resampled_scores_of(entry, measure);
    if (first == nullptr || second == nullptr) return;
    const auto comparison = compare_resampled(*first, *second, bootstrap_);
    cell.difference_interval = comparison.over_images;
    cell.difference_interval_with_seeds = comparison.interval;
  }

  /// Null without resamples or outcomes.
  const Resampled* resampled_scores_of(const Entry& entry, const Measure& measure) {
    if (bootstrap_.resamples == 0) return nullptr;
    for (const auto* run : entry.runs) {
      if (!run->result->outcomes.empty()) continue;
      add_note(fmt::format("{} lacks its .outcomes.h5 file, so some intervals are missing.", run->name));
      return nullptr;
    }
    if (!resampled_.contains(&entry)) resampled_[&entry] = resample(entry.results(), bootstrap_, {}, measure.extra());
    return &resampled_.at(&entry);
  }

  const ReportOptions& options_;
  BootstrapOptions bootstrap_;
  PaperTable table_;
  std::vector<Measure> measures_;
  std::set<std::string> measures_found_;
  std::vector<Row> rows_;
  std::map<const Entry*, Resampled> resampled_;  ///< Of the present column.
  bool has_results_ = false;
  bool has_reference_ = false;
};

}  // namespace

PaperTable make_paper_table(const std::vector<Run>& runs, const ReportOptions& options) {
  Builder builder(options);
  for (const auto& group : comparable_runs(runs)) builder.add_group(group);
  return builder.finish();
}

}  // namespace wsol::report
