#include <fmt/ranges.h>

#include "commands.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/log.hpp"
#include "wsol/shards/maintenance.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {
namespace {

void report_unused(const fs::path& folder, bool prune) {
  const auto unused = unused_shards(folder);
  double bytes = 0;
  for (const auto& path : unused) {
    std::error_code gone;  // Another job may be packing here.
    if (const auto size = fs::file_size(path, gone); !gone) bytes += static_cast<double>(size);
    if (prune) fs::remove(path);
  }
  if (unused.empty()) return;
  log::info("{} {} unused file(s), {}, in {}{}", prune ? "Deleted" : "There are", unused.size(), format_bytes(bytes),
            folder, prune ? "" : "; once no job is using this dataset, --prune deletes them");
}

std::string describe_sources(const SourceReport& report) {
  using State = SplitOrigin::Source::State;
  if (!report.differences.empty()) return "the sources DIFFER";
  std::vector<std::string> equal;
  std::vector<std::string> gone;
  const auto& origin = report.origin;
  for (const auto& [name, state] :
       {std::pair("lists", origin.lists.state), {"images", origin.images.state}, {"masks", origin.masks.state}}) {
    if (state == State::checked) equal.emplace_back(name);
    if (state == State::gone) gone.emplace_back(name);
  }
  std::vector<std::string> clauses;
  if (!equal.empty()) clauses.push_back(fmt::format("the {} are as they were packed", fmt::join(equal, " and ")));
  if (!gone.empty()) clauses.push_back(fmt::format("the {} are not there to compare", fmt::join(gone, " and ")));
  return fmt::format("{}", fmt::join(clauses, "; "));
}

}  // namespace

void pack_command(Invocation& call) {
  int resize_size = 256;
  int crop_size = map_side;
  bool prune = false;
  call.flags.add("resize_size", &resize_size, "the side of train images in resized storage").range(1, 4096);
  call.flags.add("crop_size", &crop_size, "the side of val and test images in resized storage").range(1, 4096);
  call.flags.add("prune", &prune, "delete shards that are no longer used; no job may be using this dataset");
  if (!call.parse()) return;
  if (call.split.empty() || call.split == "train") derive_train_lists(call.data, call.world);
  std::vector<std::string> failures;
  for (const auto& name : call.splits()) {
    try {
      const auto images = open_split(call.data, {name, name == "train" ? resize_size : crop_size}, call.world).size();
      const auto dataset = canonical_dataset_name(call.data);
      const auto folder = dataset_folder(call.data.shard_root, dataset) / name;
      log::info("{} {}: {} images are packed in {}", dataset, name, images, folder);
      call.world.on_root([&] { report_unused(folder, prune); });
    } catch (const InputError& error) {
      if (failures.empty() || failures.back() != error.what()) failures.emplace_back(error.what());
    }
  }
  if (!failures.empty()) throw InputError("{}", fmt::join(failures, "\n"));
}

void verify_command(Invocation& call) {
  if (!call.parse()) return;
  const auto dataset = canonical_dataset_name(call.data);
  const auto folder = dataset_folder(call.data.shard_root, dataset);
  std::vector<std::string> damage;
  std::vector<std::string> differences;
  int indexes = 0;
  for (const auto& name : call.splits()) {
    const auto paths = find_indexes(folder / name);
    // Shards without an index are not a split that was never packed: packing broke off, or the index was lost.
    if (paths.empty() && fs::exists(folder / name))
      damage.push_back(fmt::format("{} has no index; run wsol_data pack", folder / name));
    if (paths.empty()) log::info("{} {}: not packed", dataset, name);
    for (const auto& path : paths) {
      ++indexes;
      const auto found = verify_shards(path, call.data.worker_threads(), call.world);
      damage.insert(damage.end(), found.begin(), found.end());
      std::string verdict = "DAMAGED";
      if (found.empty()) {
        const auto report = verify_sources(call.data, name, path, call.world);
        differences.insert(differences.end(), report.differences.begin(), report.differences.end());
        verdict = "every checksum is right; " + describe_sources(report);
      }
      log::info("{} {}, {}: {}", dataset, name, path.filename(), verdict);
    }
  }
  std::vector<std::string> failures;
  if (!damage.empty()) failures.push_back(fmt::format("{} is damaged\n  {}", dataset, fmt::join(damage, "\n  ")));
  if (!differences.empty()) {
    failures.push_back(
        fmt::format("the shards of {} differ from their sources\n  {}\nIf the sources are right, "
                    "wsol_data pack brings the shards up to date",
                    dataset, fmt::join(differences, "\n  ")));
  }
  if (!failures.empty()) throw InputError("{}", fmt::join(failures, "\n"));
  if (indexes == 0) throw InputError("there are no shards in {}; check --shard_root, or run wsol_data pack", folder);
}

}  // namespace wsol
