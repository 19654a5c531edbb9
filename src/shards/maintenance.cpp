#include "wsol/shards/maintenance.hpp"

#include <fnmatch.h>

#include <set>

#include "comparison.hpp"
#include "shard_format.hpp"
#include "shard_reader.hpp"
#include "sharing.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/core/progress.hpp"

namespace wsol {
namespace {

FileFaults faults_of_shard(const ShardIndex& index, std::int64_t shard, const fs::path& folder) {
  FileFaults faults;
  noting_fault(faults, [&] {
    const ShardReader reader(index, shard, folder);
    const auto& path = reader.file().path();
    if (!reader.has_expected_seal()) throw InputError("{} is truncated or damaged; {}", path, damage_remedy);
    std::vector<std::byte> bytes;
    const auto [first, end] = index.images_of(shard);
    for (auto image = first; image < end; ++image) {
      noting_fault(faults, [&] {
        if (index.lists.has_binary_masks()) reader.read_mask(image);
        if (index.storage.kind == Storage::Kind::truth) return;
        bytes.resize(reader.image_bytes(image));
        reader.read_image(image, bytes);
      });
    }
    if (faults.empty() && !reader.file().matches_seal()) {
      throw InputError("{} is damaged outside its images; {}", path, damage_remedy);
    }
  });
  return faults;
}

std::vector<std::string> messages_of(const FileFaults& faults) {
  std::vector<std::string> messages;
  messages.reserve(faults.size());
  for (const auto& fault : faults) messages.push_back(fault.message);
  return messages;
}

}  // namespace

std::vector<std::string> verify_shards(const fs::path& index_file, int threads, const Communicator& group) {
  ShardIndex index;
  try {
    group.together([&] { index = read_index(index_file); });
  } catch (const InputError& error) {
    return {error.what()};
  }
  const auto shards = share_of_rank(all_shards(index), group);
  std::vector<FileFaults> faults(shards.size());
  group.together([&] {
    Progress progress("verifying", std::ssize(shards), "shards");
    parallel_for(std::ssize(shards), threads, [&](std::int64_t own, int /*worker*/) {
      faults[own] = faults_of_shard(index, shards[own], index_file.parent_path());
      progress.advance(1);
    });
  });
  return messages_of(gather_faults(join_faults(faults), group));
}

SourceReport verify_sources(const DataOptions& options, const std::string& split, const fs::path& index_file,
                            const Communicator& group) {
  std::optional<SplitLocation> location;
  ShardIndex index;
  group.together([&] {
    location.emplace(options, split);
    index = read_index(index_file);
    location->given_rule = {};
    location->listed_rule.reset();
  });
  const auto comparison = compare_with_sources(*location, index, true, Depth::every_byte, group);
  SourceReport report{comparison.origin(*location), messages_of(comparison.differences)};
  if (comparison.lists_differ) {
    report.differences.push_back(fmt::format("the lists in {} have changed since they were packed", location->lists));
  }
  return report;
}

std::vector<fs::path> unused_shards(const fs::path& folder) {
  std::set<std::string> used;
  auto indexes = find_indexes(folder);
  for (const auto& path : find_set_aside(folder)) indexes.push_back(path);
  for (const auto& path : indexes) {
    const auto index = read_index(path);
    for (std::int64_t shard = 0; shard < std::ssize(index.shards); ++shard) used.insert(index.shard_name(shard));
  }
  std::vector<fs::path> unused;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    const bool is_shard = ::fnmatch("[0-9][0-9][0-9]-*-????????????????.h5", path.filename().c_str(), 0) == 0;
    if ((is_shard && !used.contains(path.filename())) || is_unpublished(path)) unused.push_back(path);
  }
  return unused;
}

}  // namespace wsol
