#include "wsol/train/run_progress.hpp"

#include <fstream>

#include "wsol/core/json.hpp"
#include "wsol/core/text.hpp"
#include "wsol/records/formats.hpp"
#include "wsol/records/layout.hpp"

namespace wsol {

void write_run_progress(const fs::path& run_folder, const RunProgress& progress) {
  nlohmann::ordered_json file{{"format_version", formats::progress.version},
                              {"epochs", progress.epochs},
                              {"epochs_done", progress.epochs_done}};
  if (progress.seconds_per_epoch) file["seconds_per_epoch"] = *progress.seconds_per_epoch;
  write_file(RunLayout{run_folder}.progress, file.dump() + '\n');
}

std::optional<RunProgress> read_run_progress(const fs::path& run_folder) {
  const auto path = RunLayout{run_folder}.progress;
  if (!fs::exists(path)) return std::nullopt;
  RunProgress progress;
  formats::progress.read(path, "it can be deleted", [&](const nlohmann::json& file) {
    progress = {file.at("epochs"), file.at("epochs_done")};
    if (file.contains("seconds_per_epoch")) progress.seconds_per_epoch = file.at("seconds_per_epoch").get<double>();
  });
  return progress;
}

std::string last_log_line(const fs::path& run_folder) {
  const auto log = RunLayout{run_folder}.log;
  if (!fs::is_regular_file(log)) return "";
  constexpr std::uintmax_t longest = 16384;
  std::string end(std::min(fs::file_size(log), longest), '\0');
  std::ifstream(log, std::ios::binary).seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
  const auto lines = split_words(end, "\n");
  return lines.empty() ? "" : lines.back();
}

}  // namespace wsol
