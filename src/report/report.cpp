#include "wsol/report/report.hpp"

#include <set>

#include "html.hpp"
#include "paper_table.hpp"
#include "sections.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

using namespace report;

const std::map<std::string, std::string (*)(const PaperTable&)> table_forms{
    {".md", as_markdown}, {".csv", as_csv}, {".tex", as_latex}};

/// What the inputs hold. A sweep's runs are its winners.
struct Subjects {
  std::vector<std::string> names;  ///< Of the distinct inputs.
  std::vector<Run> runs;
  std::optional<SweepSummary> sweep;  ///< If it is the only input.
  std::vector<std::string> notes;
};

void add_winners(const fs::path& folder, const SweepSummary& sweep, Subjects& subjects) {
  const auto& name = subjects.names.back();
  if (sweep.halving_factor > 0) {
    subjects.notes.push_back(
        fmt::format("The sweep {} used successive halving (factor {}), so it is not the benchmark's search.", name,
                    sweep.halving_factor));
  }
  if (sweep.winners.empty()) subjects.notes.push_back(fmt::format("The sweep {} has no tested winner.", name));
  for (const auto& winner : sweep.winners) {
    if (fs::exists(folder / winner)) {
      subjects.runs.push_back(read_run(folder / winner, name / winner));
    } else {
      subjects.notes.push_back(fmt::format("The winner's folder {} is missing.", folder / winner));
    }
  }
}

Subjects read_subjects(const std::vector<fs::path>& inputs) {
  Subjects subjects;
  std::set<fs::path> seen;
  std::multiset<fs::path> file_names;
  for (const auto& input : inputs) {
    if (!fs::exists(input)) throw InputError("{} does not exist; name run folders, results or sweep folders", input);
    if (seen.insert(fs::canonical(input)).second) file_names.insert(fs::canonical(input).filename());
  }
  for (const auto& input : inputs) {
    const auto path = fs::canonical(input);
    if (seen.erase(path) == 0) continue;
    subjects.names.push_back(file_names.count(path.filename()) == 1 ? path.filename() : input);
    auto sweep = read_sweep_summary(input);
    if (sweep) add_winners(input, *sweep, subjects);
    if (!sweep) subjects.runs.push_back(read_run(input, subjects.names.back()));
    if (file_names.size() == 1) subjects.sweep = std::move(sweep);
  }
  return subjects;
}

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
  if (runs.size() > 1) body += runs_sections(runs);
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
    throw InputError("there is no result to put in a table yet; an .html report shows the curves");
  for (const auto& run : subjects.runs) {
    if (!run.result) table.notes.push_back(fmt::format("{} is left out, since it has no test result.", run.name));
  }
  for (const auto& note : table.notes) log::warn("{}", note);  // CSV has no place for them.
  return table_forms.at(ending)(table);
}

fs::path default_output(const std::vector<fs::path>& inputs) {
  if (inputs.size() > 1) return "report.html";
  return fs::is_directory(inputs[0]) ? inputs[0] / "report.html"
                                     : fs::path(inputs[0]).replace_extension(".report.html");
}

void check_outputs(const std::vector<fs::path>& inputs, const fs::path& output, bool is_page,
                   const ReportOptions& options) {
  OutputGuard guard;
  for (const auto& input : inputs) {
    if (!fs::is_directory(input)) guard.add_input("an input", input);
  }
  guard.claim_file("--output", output, [&](const fs::path& file) {
    const auto text = read_text(file, max_json_bytes);
    return is_page ? html::is_page(text) : is_table_of_methods(text);
  });
  if (!options.save_overlays.empty()) claim_overlays(options, guard);
}

}  // namespace

void ReportOptions::add_flags(Flags& flags) {
  flags.section("Report");
  flags.add("output", &output, "The page (.html), or the paper's table alone (.md, .csv or .tex)")
      .default_text("RUN/report.html; for several, report.html");
  flags.add("examples", &examples, "How many best, worst and random images to show; 0 reads no images").range(0, 200);
  flags.add("save_overlays", &save_overlays, "A folder in which to save those images as PNG files");
  flags.add("bootstrap_resamples", &bootstrap_resamples, "For the intervals of differences from CAM").range(0, 1e6);
  flags.add("seed", &seed, "Of the random images and the resamples").range(0);
  flags.section("Data that has moved since the run");
  flags.add("data_root", &data_root, "Holds the images").default_text("the run's");
  flags.add("metadata_root", &metadata_root, "Holds the lists").default_text("the run's");
  flags.add("mask_root", &mask_root, "Holds the masks").default_text("the run's");
  flags.add("shard_root", &shard_root, "Holds the shards").default_text("the run's");
}

fs::path write_report(const std::vector<fs::path>& inputs, const ReportOptions& options) {
  if (inputs.empty()) throw InputError("name at least one run folder, result file or sweep folder to report on");
  auto output = options.output.empty() ? default_output(inputs) : options.output;
  const auto ending = lowercase(output.extension().string());
  const bool is_page = ending == ".html" || ending == ".htm";
  if (!is_page && !table_forms.contains(ending)) {
    throw InputError("--output {} must end in .html, .md, .csv or .tex", output);
  }
  const auto subjects = read_subjects(inputs);
  const bool shows_images = is_page && subjects.runs.size() == 1 && subjects.runs[0].result && options.examples > 0;
  if (!options.save_overlays.empty() && !shows_images) {
    throw InputError("--save_overlays needs an .html report of one finished run or result, with --examples above 0");
  }
  check_outputs(inputs, output, is_page, options);
  write_file(output, is_page ? page_of(subjects, options) : text_of(subjects, ending, options));
  return output;
}

}  // namespace wsol
