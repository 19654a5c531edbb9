#include "wsol/shards/options.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/text.hpp"
#include "wsol/dist/job.hpp"
#include "wsol/lists/benchmark.hpp"
#include "wsol/lists/lists.hpp"

namespace wsol {

void DataOptions::add_flags(Flags& flags) {
  const auto add_placement = [&](const char* name, Flag::Target target, const char* help) -> Flag& {
    return flags.add(name, target, help).role(FlagRole::execution);
  };
  flags.add("dataset_name", &dataset_name, "CUB, ILSVRC (ImageNet), OpenImages, or the folder name of your own")
      .role(FlagRole::data)
      .alias("dataset");
  add_placement("data_root", &data_root, "holds a folder of images for each dataset, or the archives as downloaded");
  add_placement("metadata_root", &metadata_root, "holds a folder of lists for each dataset");
  add_placement("mask_root", &mask_root, "holds a folder of masks for each dataset").default_text("the data root");
  add_placement("shard_root", &shard_root, "where packed datasets are kept");
  add_placement("workers", &workers, "decoding threads of each rank; 0 follows the rank's cores").range(0, 1024);
  add_placement("storage", &storage, "whether shards hold the image files or resized pixels, which read faster")
      .choices({"auto", "original", "resized"});
  add_placement("images_per_shard", &images_per_shard, "when packing; raised to keep a split within 256 shards")
      .range(1);
  add_placement("stage_root", &stage_root,
                "a node-local folder to copy the shards to, once per node, and read them from");
  flags.add("mask_foreground", &mask_foreground, "the pixel values, or palette indices, of the object in a mask")
      .role(FlagRole::data)
      .known_by_content()
      .range(0)
      .default_text("the dataset's rule, or all but 0");
  flags.add("mask_ignore", &mask_ignore, "the pixel values, or palette indices, in a mask that are not scored")
      .role(FlagRole::data)
      .known_by_content()
      .range(0);
}

int DataOptions::worker_threads() const { return workers > 0 ? workers : cores_of_rank(); }

std::string canonical_dataset_name(const DataOptions& options) {
  const auto& wanted = options.dataset_name;
  if (const auto* benchmark = find_benchmark(wanted)) return benchmark->name;
  std::vector<std::string> known;
  for (const auto& benchmark : benchmarks()) known.push_back(benchmark.name);
  for (const auto& root : {options.metadata_root, options.shard_root}) {
    for (const auto& name : folder_names(root)) {
      std::error_code unreadable;
      const auto is_there = [&](const char* split) { return fs::is_directory(root / name / split, unreadable); };
      if (std::ranges::any_of(split_names, is_there) && std::ranges::count(known, name) == 0) known.push_back(name);
    }
  }
  if (std::ranges::count(known, wanted) > 0) return wanted;
  if (const auto match = std::ranges::find(known, lowercase(wanted), lowercase); match != known.end()) return *match;
  if (wanted.empty()) throw InputError("--dataset is needed; there are {}", fmt::join(known, ", "));
  if (is_contained(wanted) && fs::is_directory(options.data_root / wanted)) {
    throw InputError("{} has no lists under {}; check --metadata_root, or make them with: wsol_data lists --dataset {}",
                     options.data_root / wanted, options.metadata_root, wanted);
  }
  throw InputError("unknown dataset '{}': it has no lists under {} and no shards under {}; there are {}{}", wanted,
                   options.metadata_root, options.shard_root, fmt::join(known, ", "), suggestion(wanted, known));
}

}  // namespace wsol
