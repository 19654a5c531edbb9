#include "run.hpp"

#include "wsol/core/error.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/eval/evaluate.hpp"
#include "wsol/eval/seen_images.hpp"
#include "wsol/metrics/unmeasured.hpp"
#include "wsol/records/layout.hpp"
#include "wsol/shards/pictures.hpp"
#include "wsol/train/run_progress.hpp"

namespace wsol::report {
namespace {

/// A recorded root that is gone, as after a copy to another machine, gives way to the default.
DataOptions data_options(const Run& run, const ReportOptions& options) {
  DataOptions data{.dataset_name = run.result->dataset};
  Flags flags;
  data.add_flags(flags);
  flags.apply(run.result->scored_on().mask_rule);
  const auto choose = [&](fs::path& root, const fs::path& given, const std::string& flag) {
    const auto& read = run.result->inputs;
    const fs::path recorded = read.contains(flag) ? read.at(flag) : run.setting(flag);
    for (const auto& place : {run.folder / recorded, recorded}) {
      if (std::error_code unreadable; !recorded.empty() && fs::is_directory(place, unreadable)) root = place;
    }
    if (!given.empty()) root = given;
  };
  choose(data.data_root, options.data_root, "data_root");
  choose(data.metadata_root, options.metadata_root, "metadata_root");
  choose(data.mask_root, options.mask_root, "mask_root");
  choose(data.shard_root, options.shard_root, "shard_root");
  return data;
}

}  // namespace

std::string Run::setting(const std::string& flag) const { return settings.contains(flag) ? settings.at(flag) : ""; }

std::string Run::method() const {
  if (result && result->source.contains("baseline")) return result->source.at("baseline");
  if (result && result->source.contains("pretrained") && setting("extractor") == "affinity") return "pretrained trunk";
  return (result && result->source.contains("pretrained") ? "pretrained " : "") + setting("wsol_method");
}

std::string Run::extractor() const {
  const auto described = [&](const std::string& key) {
    return result && result->source.contains(key) ? result->source.at(key) : "";
  };
  const auto kind = described("extractor") == "native" ? "" : described("extractor");
  const auto layer = described("extractor_layer");
  auto text = kind.empty() || layer.empty() ? kind + layer : fmt::format("{} at {}", kind, layer);
  // Maps that were saved refined say so only in their record.
  if (!result || !result->provenance.map_flags.contains("refine")) return text;
  return fmt::format("{}{}refined by {}", text, text.empty() ? "" : ", ", result->provenance.map_flags.at("refine"));
}

Run read_run(const fs::path& path, std::string name) {
  const bool is_folder = fs::is_directory(path);
  Run run{.name = std::move(name), .folder = is_folder ? path : path.parent_path()};
  const RunLayout files{path};
  if (fs::exists(files.metrics)) run.history = read_history(files.metrics);
  if (!is_folder || fs::exists(files.result)) {
    run.result = read_result(path);
    run.settings = run.result->settings;
    if (!measured_localization(*run.result)) run.classification_only = std::exchange(run.result, std::nullopt);
    return run;
  }
  if (fs::exists(files.config)) {
    run.settings = read_settings(files.config);
  } else if (run.history.empty()) {
    throw InputError("{} is not a run or a sweep: it has no {}, {} or {}; for the runs inside it, name {}", path,
                     files.config.filename(), files.result.filename(), SweepLayout().summary, path / "*/");
  }
  run.last_log_line = last_log_line(path);
  return run;
}

Split reopen_split(const Run& run, int side, const ReportOptions& options) {
  const auto& result = *run.result;
  const auto split =
      select_scored(read_split(data_options(run, options), {.name = result.split, .side = side}, {}), result);
  if (!split) {
    throw InputError("the lists of {} {} are not those that were scored; name those with --metadata_root",
                     result.dataset, result.split);
  }
  if (!differences(result.scored_on(), images_used(*split), result.split).empty()) {
    throw InputError("the images of {} {} are not those that were scored; name those with --data_root", result.dataset,
                     result.split);
  }
  return *split;
}

std::vector<std::string> class_names_of(const Run& run, const ReportOptions& options) {
  try {
    return class_names_to_show(reopen_split(run, 0, options));
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace wsol::report
