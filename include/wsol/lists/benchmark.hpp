#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wsol {

/// A file in which a dataset's makers publish its images or masks.
struct ArchiveDescriptor {
  std::string file;
  std::vector<std::string> splits;
  std::string prefix;  ///< What ids have before a member's path, whose own leading folders they may lack.
  std::string url;     ///< Empty if it cannot be downloaded without a login.
  std::string page;    ///< Where a person gets it.
  /// The published MD5 or SHA-256 of each of its releases. Empty if none is known.
  std::vector<std::string> digests;
};

/// A list as the reference's repository holds it.
struct ListDescriptor {
  std::string file;  ///< Such as "val/image_ids.txt".
  std::string commit;
  std::string blob;  ///< Git's SHA-1 of the content.
};

/// One of the benchmark's own datasets, as metadata/datasets/ describes it.
struct Benchmark {
  std::string name;
  std::string alias;
  int class_count = 0;
  std::string terms;
  std::map<std::string, std::uint64_t> digests;  ///< SplitLists::unordered_digest of each official split.
  std::vector<ArchiveDescriptor> archives;
  std::vector<ListDescriptor> lists;
};

const std::vector<Benchmark>& benchmarks();

/// By name or alias, ignoring case. Null for any other dataset.
const Benchmark* find_benchmark(std::string_view name);

}  // namespace wsol
