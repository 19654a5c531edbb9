#include "shard_reuse.hpp"

#include <charconv>

#include "file_comparison.hpp"
#include "shard_format.hpp"
#include "shard_writer.hpp"

namespace wsol {
namespace {

bool was_packed_from(const SplitLists& packed, SplitLists listed) {
  if (listed.size() != packed.size()) return false;
  for (std::int64_t image = 0; image < listed.size(); ++image) {
    if (listed.sizes[image].width == 0) listed.sizes[image] = packed.sizes[image];  // Packing fills it in.
  }
  return listed.digest() == packed.digest();
}

}  // namespace

bool can_keep(const ComparedIndex& earlier, const ShardIndex& index, std::int64_t shard) {
  if (shard >= std::ssize(earlier.index.shards) || earlier.comparison.outdated_shards.contains(shard)) return false;
  return was_packed_from(lists_of_shard(earlier.index, shard), lists_of_shard(index, shard));
}

std::optional<std::uint64_t> find_equal_shard(const SplitLocation& location, const ShardIndex& index,
                                              std::int64_t shard, const FileSource& source) {
  const auto prefix = shard_prefix(shard, index.storage);
  for (const auto& path : find_hdf5_files(location.shards, prefix)) {
    const auto digits = path.stem().string().substr(prefix.size());
    std::uint64_t key = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), key, 16);
    if (digits != fmt::format("{:016x}", key)) continue;
    ShardEntry entry;
    ShardTable table;
    FileFaults damage;
    noting_fault(damage, [&] { table = read_shard_table(path, entry); });
    const bool lacks_file_checksums = table.storage.kind == Storage::Kind::resized && table.file_checksums.empty();
    if (!damage.empty() || lacks_file_checksums || table.mask_rule != index.mask_rule) continue;
    if (!was_packed_from(table.lists, lists_of_shard(index, shard))) continue;
    if (matches_files(table, source, location.options.worker_threads()) && RawFile(path).matches_seal()) return key;
  }
  return std::nullopt;
}

}  // namespace wsol
