#include "pack.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/raw_file.hpp"

namespace wsol {

fs::path stage_shards(const SplitLocation& location, const ShardIndex& index, const Communicator& group) {
  auto folder = location.options.stage_root / location.dataset / location.split;
  const auto node = group.split_by_node();
  log::info("Staging {} {} in {}", location.dataset, location.split, folder);
  group.together([&] {
    for (std::int64_t shard = node.rank(); shard < std::ssize(index.shards); shard += node.size()) {
      const auto copy = folder / index.shard_name(shard);
      if (fs::exists(copy) && RawFile(copy).stored_seal() == index.shards[shard].seal) continue;
      publish(copy, [&](const fs::path& temporary) {
        std::error_code error;
        fs::copy_file(location.shards / copy.filename(), temporary, error);
        if (error) throw Error("cannot stage {}: {}; choose another --stage_root, or none", copy, error.message());
      });
    }
  });
  return folder;
}

}  // namespace wsol
