#include "commands.hpp"

#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/lists/benchmark.hpp"
#include "wsol/lists/lists.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {

bool Invocation::parse() {
  flags.section("The dataset (every command takes these, and uses those that concern it)");
  data.add_flags(flags);
  flags.add("split", &split, "only this split").choices({"train", "val", "test"});
  if (wants_help(arguments)) {
    log::info("{}\n{}", usage, flags.help());
    return false;
  }
  flags.apply(flags.parse(arguments));
  return true;
}

std::vector<std::string> Invocation::splits() const {
  if (!split.empty()) return {split};
  std::string found;
  world.on_root([&] {
    const auto name = canonical_dataset_name(data);
    const auto lists = dataset_folder(data.metadata_root, name);
    const auto shards = dataset_folder(data.shard_root, name);
    for (const std::string each : split_names) {
      if (has_split(data, each)) found += each + ' ';
    }
    if (!found.empty()) return;
    throw InputError("{} has no lists in {} and no shards in {}; check --metadata_root and --shard_root{}", name, lists,
                     shards, find_benchmark(name) != nullptr ? ", or run: wsol_data fetch --dataset " + name : "");
  });
  return split_words(world.broadcast(found));
}

std::string format_bytes(double bytes) {
  if (bytes >= 1e9) return fmt::format("{:.1f} GB", bytes / 1e9);
  return bytes >= 1e6 ? fmt::format("{:.1f} MB", bytes / 1e6) : fmt::format("{:.0f} kB", bytes / 1e3);
}

}  // namespace wsol
