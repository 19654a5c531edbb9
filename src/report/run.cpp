#include "run.hpp"

#include <unordered_set>

#include "wsol/core/error.hpp"
#include "wsol/core/text.hpp"
#include "wsol/train/run_folder.hpp"

namespace wsol::report {
namespace {

/// A recorded root that is gone, as after a copy to another machine, gives way to the default.
DataOptions data_options(const Run& run, const ReportOptions& options) {
  DataOptions data{.dataset_name = run.result->dataset};
  const auto choose = [&](fs::path& root, const fs::path& given, const std::string& flag) {
    const fs::path recorded = run.setting(flag);
    for (const auto& place : {run.folder / recorded, recorded}) {
      if (std::error_code unreadable; !recorded.empty() && fs::is_directory(place, unreadable)) root = place;
    }
    if (!given.empty()) root = given;
  };
  choose(data.data_root, options.data_root, "data_root");
  choose(data.metadata_root, options.metadata_root, "metadata_root");
  choose(data.mask_root, options.mask_root, "mask_root");
  // Scoring stored maps against boxes packs nothing, so this root may be still to be made.
  const auto shards = (run.setting("shard_root") / fs::path()).parent_path();
  if (std::error_code unreadable; fs::is_directory(shards.parent_path(), unreadable)) data.shard_root = shards;
  choose(data.shard_root, options.shard_root, "shard_root");
  return data;
}

}  // namespace

std::string Run::setting(const std::string& flag) const { return settings.contains(flag) ? settings.at(flag) : ""; }

std::string Run::method() const {
  if (result && result->source.contains("baseline")) return result->source.at("baseline");
  return (result && result->source.contains("pretrained") ? "pretrained " : "") + setting("wsol_method");
}

Run read_run(const fs::path& path, std::string name) {
  const bool is_folder = fs::is_directory(path);
  Run run{.name = std::move(name), .folder = is_folder ? path : path.parent_path()};
  if (const auto metrics = path / run_files::metrics; fs::exists(metrics)) {
    run.history = parse_history(read_text(metrics), metrics.string());
  }
  if (!is_folder || fs::exists(path / run_files::result)) {
    run.result = read_result(path);
    run.settings = run.result->settings;
    return run;
  }
  if (fs::exists(path / run_files::config)) {
    run.settings = read_settings(path / run_files::config);
  } else if (run.history.empty()) {
    throw InputError("{} is not a run or a sweep: it has no {}, {} or trials.json; for the runs inside it, name {}",
                     path, run_files::config, run_files::result, path / "*/");
  }
  if (fs::exists(path / run_files::log)) {
    const auto lines = split_words(read_file(path / run_files::log), "\n");
    if (!lines.empty()) run.last_log_line = lines.back();
  }
  return run;
}

Split reopen_split(const Run& run, int side, const ReportOptions& options) {
  const auto& result = *run.result;
  auto split = open_split(data_options(run, options), {.name = result.split, .side = side}, {});
  if (split.size() > result.images) {  // As after --num_val_sample_per_class.
    std::unordered_set<std::string_view> scored;
    for (const auto& outcome : result.outcomes) scored.insert(outcome.id);
    std::vector<std::int64_t> images;
    for (std::int64_t image = 0; image < split.size(); ++image) {
      if (scored.contains(split.id(image))) images.push_back(image);
    }
    split = split.select(std::move(images));
  }
  if (split.fingerprint() != result.fingerprint) {
    throw InputError("the lists of {} {} are not those that were scored; name those with --metadata_root",
                     result.dataset, result.split);
  }
  return split;
}

}  // namespace wsol::report
