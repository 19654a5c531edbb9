#include "wsol/shards/maintenance.hpp"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <set>

#include "shard_format.hpp"
#include "shard_reader.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

std::string faults_of_shard(const ShardIndex& index, std::int64_t shard, const fs::path& folder) {
  std::string faults;
  const auto noting_fault = [&](const auto& work) {
    try {
      work();
    } catch (const InputError& error) {
      faults += fmt::format("{}\n", error.what());
    }
  };
  noting_fault([&] {
    const ShardReader reader(index, shard, folder);
    const auto& path = reader.file().path();
    if (!reader.has_expected_seal()) throw InputError("{} is truncated or damaged; {}", path, damage_remedy);
    std::vector<std::byte> bytes;
    for (auto [first, end] = index.images_of(shard); first < end; ++first) {
      noting_fault([&, image = first] {
        if (index.lists.truth_kind == TruthKind::masks) reader.read_mask(image);
        if (index.storage.kind == Storage::Kind::truth) return;
        bytes.resize(reader.image_bytes(image));
        reader.read_image(image, bytes);
      });
    }
    if (faults.empty() && !reader.file().matches_seal())
      throw InputError("{} is damaged outside its images; {}", path, damage_remedy);
  });
  return faults;
}

}  // namespace

std::vector<std::string> verify_shards(const fs::path& index_file, int threads, const Communicator& group) {
  ShardIndex index;
  try {
    group.together([&] { index = read_index(index_file); });
  } catch (const InputError& error) {
    return {error.what()};
  }
  const auto start = [&](int rank) { return std::ssize(index.shards) * rank / group.size(); };
  std::vector<std::string> faults(start(group.rank() + 1) - start(group.rank()));
  group.together([&] {
    Progress progress("verifying", std::ssize(faults), "shards");
    parallel_for(std::ssize(faults), threads, [&](std::int64_t own, int /*worker*/) {
      faults[own] = faults_of_shard(index, start(group.rank()) + own, index_file.parent_path());
      progress.advance(1);
    });
  });
  const auto joined = [](const auto& pieces) { return fmt::format("{}", fmt::join(pieces, "")); };
  return split_words(joined(group.all_gather(joined(faults))), "\n");
}

std::vector<fs::path> unused_shards(const fs::path& folder) {
  std::set<std::string> used;
  for (const auto& path : find_indexes(folder)) {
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
