#include "result_file.hpp"

#include <algorithm>
#include <functional>

#include "result_json.hpp"
#include "wsol/core/checksum.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/metrics/boxes.hpp"
#include "wsol/records/layout.hpp"

namespace wsol {
namespace {

constexpr std::int64_t max_packed_outcomes_bytes = std::int64_t{16} << 30;
constexpr std::string_view images_csv_columns = "id,label,predicted_label,label_rank,quality";

std::string outcomes_checksum(const std::vector<ImageOutcome>& outcomes) {
  std::uint64_t sum = 0;
  for (const auto& image : outcomes) {
    sum = checksum(fmt::format("{},{},{},{}", image.id, image.label, image.predicted_label, image.label_rank), sum);
    sum = checksum(std::as_bytes(std::span(image.evidence)), sum);
    // What version 1 lacks counts only where it is there.
    const auto add = [&](const auto& values) {
      sum = values.empty() ? sum : checksum(std::as_bytes(std::span(values)), sum);
    };
    if (image.error_kind >= 0) add(std::array{image.error_kind, image.object_area});
    if (image.games != Games()) add(std::array{image.games.pointing, image.games.energy});
    add(image.whole.corloc);
    add(image.whole.seeds);
  }
  return hexadecimal(sum);
}

struct CsvColumn {
  std::string name;
  std::function<std::string(const ImageOutcome&)> text_of;
};

/// For the kinds of error and the Extras, as far as the result has them.
std::vector<CsvColumn> later_csv_columns(const Result& result) {
  std::vector<CsvColumn> columns;
  if (result.errors) {
    columns = {
        {"error",
         [](const ImageOutcome& image) { return image.error_kind < 0 ? "" : error_kinds[image.error_kind].word; }},
        {"size", [](const ImageOutcome& image) { return object_sizes[size_of_object(image.object_area)]; }}};
  }
  for (const auto& score : result.scores) {
    const auto extra = find_extra(score.name);
    if (!extra || is_seed_miou(*extra)) continue;
    const auto text_of = [kind = *extra, threshold = score.threshold](const ImageOutcome& image) -> std::string {
      const auto& corloc = image.whole.corloc;
      if (kind == Extra::corloc) return corloc.empty() ? "" : iou_at(corloc, threshold.value_or(0)) > 0 ? "1" : "0";
      const auto [pointing, energy] = image.games;
      if (pointing == Games::unplayed) return "";
      if (kind == Extra::energy) return fmt::format("{:.4g}", 100.0 * energy / Games::all_energy);
      return pointing >= (kind == Extra::pointing ? Games::near : Games::on_object) ? "1" : "0";
    };
    columns.push_back({extra_names[static_cast<int>(*extra)].word, text_of});
  }
  return columns;
}

/// A row for each outcome, for finding failures in a spreadsheet.
std::string format_images_csv(const Result& result) {
  auto header = split_words(images_csv_columns);
  std::vector<double> thresholds;
  for (const int iou : result.rule.counted_ious()) {
    if (const auto* score = result.find_score(accuracy_name(iou))) {
      header.push_back(fmt::format("iou_for_{}", iou));
      thresholds.push_back(score->threshold.value_or(0));
    }
  }
  const auto later = later_csv_columns(result);
  for (const auto& column : later) header.push_back(column.name);
  auto text = csv_line(header);
  for (const auto& image : result.outcomes) {
    std::vector<std::string> fields = {
        image.id, std::to_string(image.label), image.predicted_label < 0 ? "" : std::to_string(image.predicted_label),
        image.label_rank == 0 ? "" : std::to_string(image.label_rank), fmt::format("{:.4g}", image.quality)};
    for (const double threshold : thresholds) fields.push_back(std::to_string(iou_at(image.evidence, threshold)));
    for (const auto& column : later) fields.push_back(column.text_of(image));
    text += csv_line(fields);
  }
  return text;
}

ResultJson read_result_json(const fs::path& file) {
  return parse_result_json(read_text(file, max_json_bytes), file.string());
}

std::optional<ResultJson> result_json_in(const fs::path& path) {
  try {
    return read_result_json(path);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// Where a result's outcomes are, if anywhere. A user may have renamed the result, with or without them.
fs::path find_outcomes(const ResultLayout& files, const OutcomesLink& link) {
  const auto recorded = files.json.parent_path() / fs::path(link.file).filename();
  const auto& own =
      recorded.extension() == files.packed_outcomes.extension() ? files.packed_outcomes : files.hdf5_outcomes;
  return fs::exists(own) ? own : recorded;
}

std::vector<ImageOutcome> read_outcomes(const fs::path& path, const Result& result) {
  if (!file_starts_with(path, packed_outcomes_signature)) return read_hdf5_outcomes(path, result);
  check_file_size(path, max_packed_outcomes_bytes);
  return unpack_outcomes(read_file(path), path.string());
}

/// Whether this file is what write_result puts under that one of the companions' names.
bool is_companion(const ResultLayout& files, const fs::path& companion) {
  if (companion == files.csv) return file_starts_with(companion, images_csv_columns);
  if (companion == files.packed_outcomes) return file_starts_with(companion, packed_outcomes_signature);
  return is_hdf5_outcomes(companion);
}

/// Another result in the same folder whose companions these are, as after it was renamed. Empty if there is none.
fs::path other_owner(const ResultLayout& files) {
  const auto folder = fs::absolute(files.json).parent_path();
  const auto stem = files.beside("").filename();
  for (const auto& entry : fs::directory_iterator(folder)) {
    const auto name = entry.path().filename();
    if (name == files.json.filename() || (name.extension() != ".json" && name != stem)) continue;
    if (!entry.is_regular_file() || !file_starts_with(entry, "{\n  \"format_version\"")) continue;
    const auto other = result_json_in(entry);
    if (!other || !other->outcomes) continue;
    const auto outcomes = find_outcomes(ResultLayout{entry}, *other->outcomes).filename();
    if (outcomes == files.hdf5_outcomes.filename() || outcomes == files.packed_outcomes.filename()) return entry;
  }
  return {};
}

}  // namespace

void claim_result(Output& output, const std::string& flag, const fs::path& path) {
  std::optional<ResultJson> earlier;
  output.claim_file(flag, path, [&](const fs::path& file) { return (earlier = result_json_in(file)).has_value(); });
  // By content, since users tidy run folders and move results. Only training has this flag.
  if (earlier && earlier->result.settings.contains("epochs")) {
    throw InputError("{} would overwrite {}, which is the result of a training run; name another place", flag, path);
  }
  const ResultLayout files{resolve_path(fs::absolute(path).parent_path()) / path.filename()};
  bool has_companion = false;
  for (const auto& companion : files.companions()) {
    std::error_code unreadable;
    has_companion = has_companion || fs::exists(companion, unreadable);
    // Beside their result they are its own, even if damaged or saved again by a spreadsheet.
    output.claim_file(flag, companion,
                      [&](const fs::path& /*file*/) { return earlier || is_companion(files, companion); });
  }
  if (earlier || !has_companion) return;
  if (const auto owner = other_owner(files); !owner.empty()) {
    throw InputError("{} {} would overwrite the outcomes of the result {}; name another place", flag, path, owner);
  }
}

fs::path file_of_thresholds(const fs::path& path) {
  if (!fs::is_directory(path)) return path;
  const RunLayout run{path};
  if (fs::exists(run.val_result) || run.is_run()) return run.val_result;
  if (!SweepLayout{path}.is_sweep() || !fs::exists(run.result)) return run.result;
  // A sweep's result is that of its winner, whose folder ends in the same names wherever the sweep was moved.
  const auto winner = fs::path(read_result_json(run.result).result.source["checkpoint"]).parent_path();
  return RunLayout{SweepLayout{path}.winners / winner.parent_path().filename() / winner.filename()}.val_result;
}

void write_result(const fs::path& path, const Result& result) {
  const ResultLayout files{path};
  Output output;
  for (const auto& companion : files.companions()) output.remove(companion);
  std::optional<OutcomesLink> link;
  if (!result.outcomes.empty()) {
    const bool is_packed = written_outcomes_format() == OutcomesFormat::packed;
    const auto& outcomes = is_packed ? files.packed_outcomes : files.hdf5_outcomes;
    output.write(outcomes, format_outcomes(result));
    output.write(files.csv, format_images_csv(result));
    link = {outcomes.filename().string(), outcomes_checksum(result.outcomes)};
  }
  output.write(path, format_result_json(result, link));  // Last, so that a result is there only if all of it is.
  output.commit();
}

Result read_result(const fs::path& path) {
  const ResultLayout files{fs::is_directory(path) ? RunLayout{path}.result : path};
  auto [result, link] = read_result_json(files.json);
  const auto outcomes = link ? find_outcomes(files, *link) : fs::path();
  if (!fs::is_regular_file(outcomes)) return std::move(result);
  result.outcomes = read_outcomes(outcomes, result);
  if (outcomes_checksum(result.outcomes) != link->checksum || !fits_result(result.outcomes, result)) {
    log::warn("ignoring {}, which is damaged or belongs to another result than {}", outcomes, files.json);
    result.outcomes.clear();
  }
  return std::move(result);
}

void remove_result(const fs::path& path) {
  fs::remove(path);  // First, so that a result is there only if all of it is.
  for (const auto& companion : ResultLayout{path}.companions()) fs::remove(companion);
}

}  // namespace wsol
