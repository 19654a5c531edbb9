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
  std::vector<std::string> faults;
  int indexes = 0;
  for (const auto& name : call.splits()) {
    const auto paths = find_indexes(folder / name);
    // Shards without an index are not a split that was never packed: packing broke off, or the index was lost.
    if (paths.empty() && fs::exists(folder / name))
      faults.push_back(fmt::format("{} has no index; run wsol_data pack", folder / name));
    if (paths.empty()) log::info("{} {}: not packed", dataset, name);
    for (const auto& path : paths) {
      const auto found = verify_shards(path, call.data.worker_threads(), call.world);
      log::info("{} {}, {}: {}", dataset, name, path.filename(), found.empty() ? "every checksum is right" : "DAMAGED");
      faults.insert(faults.end(), found.begin(), found.end());
      ++indexes;
    }
  }
  if (!faults.empty()) throw InputError("{} is damaged\n  {}", dataset, fmt::join(faults, "\n  "));
  if (indexes == 0) throw InputError("there are no shards in {}; check --shard_root, or run wsol_data pack", folder);
}

}  // namespace wsol
