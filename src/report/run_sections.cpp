#include <fmt/format.h>

#include <algorithm>

#include "html.hpp"
#include "published.hpp"
#include "sections.hpp"
#include "wsol/metrics/experiment.hpp"

namespace wsol::report {
namespace {

using html::Row;

std::string summary(const Run& run) {
  const auto& result = *run.result;
  std::vector<html::Headline> figures{{metric_name(result), figure(result.localization)}};
  if (const auto& interval = result.interval) {
    figures[0].remark = fmt::format("95% interval {:.2f} to {:.2f}", interval->low, interval->high);
  }
  for (const auto& given : result.at_thresholds) {
    figures.push_back({given.origin == "fixed" ? "At the fixed threshold" : "At " + given.origin + "'s thresholds",
                       figure(given.localization), result.rule.has_masks ? "pixel IoU" : "box accuracy"});
  }
  if (result.classification) figures.push_back({"Classification", figure(result.classification), "top-1"});
  const auto paper = published_score(result, run.setting("architecture"), run.method());
  if (paper && run.extractor().empty() && run.setting("name").empty() && unfinished_stage(result).empty()) {
    figures.push_back({"Published", fmt::format("{:.1f}", *paper), "Choe et al., 2020"});
  }
  auto text = fmt::format("{} {}, {} ({}the official split)", result.dataset, result.split, describe_images(result),
                          result.is_official ? "" : "not ");
  for (const auto& part : {run.setting("name"), run.setting("architecture"), run.method(), run.extractor()})
    text += part.empty() ? "" : " · " + part;
  auto body = html::paragraph(text) + html::headlines(figures);
  for (const auto& note : result.notes) body += html::notice(note);
  return body;
}

std::string scores_table(const Result& result) {
  std::vector<Row> rows{{"Score", "%", "Threshold"}};
  const bool has_intervals =
      std::ranges::any_of(result.scores, [](const Score& one) { return one.interval.has_value(); });
  if (has_intervals) rows[0].emplace_back("95% interval");
  for (const auto& [name, value, threshold, interval] : result.scores) {
    rows.push_back({name, figure(value), threshold ? fmt::format("{:g}", *threshold) : ""});
    if (!has_intervals) continue;
    rows.back().push_back(interval ? fmt::format("{:.2f} to {:.2f}", interval->low, interval->high) : "");
  }
  return html::table("scores", rows);
}

std::string name_among(const std::vector<std::string>& names, int label) {
  return label < std::ssize(names) ? names[label] : std::to_string(label);
}

std::string classes_table(const Result& result, const std::vector<std::string>& names) {
  auto classes = result.classes;
  std::ranges::stable_sort(classes, {}, &ClassScore::localization);
  const std::string shared = result.rule.has_masks ? "Pixel IoU" : "Box accuracy";
  std::vector<Row> rows{{"Class", "Images", metric_name(result), shared + " at the split's thresholds"}};
  for (const auto& one : classes) {
    rows.push_back({name_among(names, one.label), std::to_string(one.images), figure(one.localization),
                    figure(one.at_split_thresholds)});
  }
  return html::paragraph("Each class scored alone, the worst first. Click a heading to sort.") +
         html::table("classes", rows, 2);
}

std::string segmentation_table(const Result& result, const std::vector<std::string>& names) {
  if (!result.segmentation) return "";
  const auto& [score, best, chosen_on, means, counts] = *result.segmentation;
  std::vector<Row> rows{{"Class", "True pixels", "IoU"}};
  for (std::size_t value = 0; value < counts.truth.size(); ++value) {
    rows.push_back({value == 0 ? "background" : name_among(names, static_cast<int>(value) - 1),
                    std::to_string(counts.truth[value]), figure(counts.iou(value, best))});
  }
  return html::paragraph(fmt::format("{} by class, at the threshold {:g}, which was chosen on {}.", score,
                                     1.0 * best / seed_thresholds, chosen_on)) +
         html::table("segmentation", rows, 2);
}

std::string settings_table(const std::string& title, const Settings& settings) {
  std::vector<Row> rows{{"Name", "Value"}};
  for (const auto& [name, value] : settings) rows.push_back({name, value});
  return settings.empty() ? "" : html::folded(title, html::table(title, rows));
}

std::string why_unscored(const Run& run) {
  if (const auto& result = run.classification_only) {
    const auto remark = fmt::format("top-1 of {}, on {} {}", run.name, result->dataset, result->split);
    auto body = html::headlines({{"Classification", figure(result->classification), remark}});
    for (const auto& note : result->notes) body += html::notice(note);
    return body;
  }
  return html::notice(fmt::format("{} has no test result: it is unfinished, failed, or is a trial of a sweep.{}{}",
                                  run.name, run.last_log_line.empty() ? "" : " Its log ends: ", run.last_log_line));
}

}  // namespace

std::string figure(std::optional<double> percent) { return percent ? fmt::format("{:.2f}", *percent) : ""; }

std::string run_sections(const Run& run, const ReportOptions& options) {
  const auto training = html::section("Training", html::grid(epoch_plots(run.history)));
  const auto settings = settings_table("Settings", run.settings);
  if (!run.result) return why_unscored(run) + training + html::section("Record", settings);

  const auto& result = *run.result;
  auto body = summary(run) + training;
  body += html::section("Scores on " + result.split, html::grid(threshold_plots(result) + scores_table(result)));
  body += html::section("Images", examples(run, options));
  body += html::section("Why it fails", errors_section(run, options));
  const auto names = class_names_of(run, options);
  body += html::section("Classes", classes_table(result, names) + segmentation_table(result, names));
  return body +
         html::section("Record", settings + settings_table("Training", describe_training(result.provenance)) +
                                     settings_table("Source", result.source) + settings_table("Inputs", result.inputs) +
                                     settings_table("Versions", result.versions));
}

std::string runs_sections(const std::vector<Run>& runs) {
  std::vector<Row> rows{{"Run", "Dataset", "Backbone", "Method", "Seed", "Metric", "Score", "Classification"}};
  std::string notices;
  for (const auto& run : runs) {
    const auto& result = run.result;
    if (!result) notices += why_unscored(run);
    auto method = run.setting("name");
    if (method.empty()) method = run.method() + (run.extractor().empty() ? "" : " + " + run.extractor());
    if (result && !unfinished_stage(*result).empty()) method += " at " + unfinished_stage(*result);
    const auto seed = result ? training_seed(*result).value_or("") : run.setting("seed");
    rows.push_back({run.name, result ? result->dataset + " " + result->split : run.setting("dataset_name"),
                    run.setting("architecture"), method, seed, result ? metric_name(*result) : "",
                    result ? figure(result->localization) : "", result ? figure(result->classification) : ""});
  }
  return html::section("Runs", notices + html::table("runs", rows, 6)) +
         html::section("Training", html::grid(epoch_plots(runs)));
}

}  // namespace wsol::report
