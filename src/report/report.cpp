#include "wsol/report/report.hpp"

#include "html.hpp"
#include "paper_table.hpp"
#include "review.hpp"
#include "sections.hpp"
#include "subjects.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/records/formats.hpp"
#include "wsol/records/layout.hpp"

namespace wsol {
namespace {

using namespace report;

const std::map<std::string, std::string (*)(const PaperTable&)> table_forms{
    {".md", as_markdown}, {".csv", as_csv}, {".tex", as_latex}};

PaperTable table_of(const Subjects& subjects, const ReportOptions& options) {
  auto table = make_paper_table(subjects.runs, options);
  table.notes.insert(table.notes.begin(), subjects.notes.begin(), subjects.notes.end());
  return table;
}

std::string page_of(const Subjects& subjects, const ReportOptions& options) {
  const auto& [names, runs, sweep, notes] = subjects;
  std::string body;
  for (const auto& note : notes) body += html::notice(note);
  if (runs.size() > 1) {
    const auto table = table_of(subjects, options);
    if (!table.rows.empty()) body += html::section("Methods by dataset and backbone", as_html(table));
  }
  if (sweep) body += html::section("Search", sweep_sections(*sweep));
  if (runs.size() > 1) body += html::section("Why they fail", errors_side_by_side(runs));
  if (runs.size() > 1) body += html::section("Scores against the threshold", method_curves(runs)) + runs_sections(runs);
  if (runs.size() == 1) {
    const auto sections = run_sections(runs[0], options);
    body +=
        names.size() == 1 && !sweep ? sections : html::section((sweep ? "The winner: " : "") + runs[0].name, sections);
  }
  return html::page(names.size() == 1 ? names[0] : "Comparison of runs", body);
}

std::string text_of(const Subjects& subjects, const std::string& ending, const ReportOptions& options) {
  auto table = table_of(subjects, options);
  if (table.rows.empty())
    throw InputError("no result has a score of localization to put in a table yet; an .html report shows the curves");
  for (const auto& run : subjects.runs) {
    if (run.result) continue;
    const auto* reason = run.classification_only ? "its localization was not measured" : "it has no test result";
    table.notes.push_back(fmt::format("{} is left out, since {}.", run.name, reason));
  }
  for (const auto& note : table.notes) log::warn("{}", note);  // CSV has no place for them.
  return table_forms.at(ending)(table);
}

fs::path default_output(const std::vector<fs::path>& inputs) {
  if (inputs.size() > 1) return "report.html";
  return fs::is_directory(inputs[0]) ? RunLayout{inputs[0]}.report
                                     : fs::path(inputs[0]).replace_extension(".report.html");
}

void check_outputs(const std::vector<fs::path>& inputs, const fs::path& output, bool is_page,
                   const ReportOptions& options) {
  Output claims;
  for (const auto& input : inputs) {
    if (!fs::is_directory(input)) claims.add_input("an input", input);
  }
  claims.claim_file("--output", output, [&](const fs::path& file) {
    const auto text = read_text(file, max_json_bytes);
    return is_page ? html::is_page(text) : is_table_of_methods(text);
  });
  if (!options.save_overlays.empty()) claim_overlays(options, claims);
}

}  // namespace

void ReportOptions::add_flags(Flags& flags) {
  flags.section("Report");
  flags.add("output", &output, "the page (.html), or the paper's table alone (.md, .csv or .tex)")
      .default_text("RUN/report.html; for several, report.html");
  flags.add("examples", &examples, "how many best, worst and random images to show; 0 reads no images").range(0, 200);
  flags.add("save_overlays", &save_overlays, "a folder in which to save those images as PNG files");
  flags.add("seed", &seed, "of the random images and the resamples").range(0);
  flags.section("Table of methods");
  flags.add("columns", &columns,
            "some of score (MaxBoxAccV2 or PxAP), iou30, iou50, iou70, gt_known, top1, top5, classification, pxap, "
            "piou, mpxap, map, and the words of evaluate's --scores");
  flags.add("scores", &scores, "how methods are shown").choices({"differences", "absolute"});
  flags.add("relative_to", &relative_to, "the row that differences are from");
  flags.add("brief", &brief, "leave out intervals, counts of seeds and published figures");
  flags.add("bootstrap_resamples", &bootstrap_resamples, "for the intervals of means and differences").range(0, 1e6);
  add_root_flags(flags);
}

void ReportOptions::add_root_flags(Flags& flags) {
  flags.section("Data that has moved since the run");
  flags.add("data_root", &data_root, "holds the images").default_text("the run's");
  flags.add("metadata_root", &metadata_root, "holds the lists").default_text("the run's");
  flags.add("mask_root", &mask_root, "holds the masks").default_text("the run's");
  flags.add("shard_root", &shard_root, "holds the shards").default_text("the run's");
  flags.add("scoremap_root", &python_maps, "the maps of each result that was saved from Python, in their order");
}

fs::path write_report(const std::vector<fs::path>& inputs, const ReportOptions& options) {
  if (inputs.empty()) throw InputError("name at least one run folder, result file or sweep folder to report on");
  auto output = options.output.empty() ? default_output(inputs) : options.output;
  const auto ending = lowercase(output.extension().string());
  const bool is_page = ending == ".html" || ending == ".htm";
  if (!is_page && !table_forms.contains(ending)) {
    throw InputError("--output {} must end in .html, .md, .csv or .tex", output);
  }
  if (const auto predictions = std::ranges::find_if(inputs, is_prediction_file); predictions != inputs.end()) {
    if (inputs.size() > 1 || !is_page || !options.save_overlays.empty()) {
      throw InputError(
          "{} holds predictions, which have no score; report on it alone, as an .html page and without --save_overlays",
          *predictions);
    }
    check_outputs(inputs, output, is_page, options);
    write_file(output, review_page(*predictions, options));
    return output;
  }
  const auto subjects = read_subjects(inputs, options.python_maps);
  const bool shows_images = is_page && subjects.runs.size() == 1 && subjects.runs[0].result && options.examples > 0;
  if (!options.save_overlays.empty() && !shows_images) {
    throw InputError("--save_overlays needs an .html report of one finished run or result, with --examples above 0");
  }
  check_outputs(inputs, output, is_page, options);
  write_file(output, is_page ? page_of(subjects, options) : text_of(subjects, ending, options));
  return output;
}

}  // namespace wsol
