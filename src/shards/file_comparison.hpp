#pragma once

#include <set>

#include "file_source.hpp"

namespace wsol {

/// Whether one shard holds what its images and masks now give.
bool matches_files(const ShardTable& table, const FileSource& source, int threads);

struct FileComparison {
  FileFaults differences;
  std::set<std::int64_t> outdated_shards;
  bool is_any_file_found = false;
};

/// Reads the files of one kind that `shards` were packed from, and compares their content with the index. If they all
/// agree, an index that lacks its `file_checksums` gains them. Collective.
FileComparison compare_files(const SplitLocation& location, ShardIndex& index, FileKind kind,
                             const std::vector<std::int64_t>& shards, const Communicator& group);

}  // namespace wsol
