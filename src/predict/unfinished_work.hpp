#pragma once

#include <optional>
#include <string>

#include "wsol/core/files.hpp"
#include "wsol/core/folder_lock.hpp"
#include "wsol/dist/communicator.hpp"

namespace wsol::prediction {

/// A hidden folder beside the output, with a file for each batch that is done. It keeps memory from growing with the
/// images, and lets a stopped job go on. A batch's stamp must cover all that its entries were made from.
class UnfinishedWork {
 public:
  /// Throws an InputError if another job is writing that output. Collective.
  UnfinishedWork(const fs::path& output, Communicator group);
  UnfinishedWork(const UnfinishedWork&) = delete;
  UnfinishedWork& operator=(const UnfinishedWork&) = delete;
  /// Leaves the folder only if it holds work.
  ~UnfinishedWork();

  /// Any rank may keep files of its own there.
  const fs::path& folder() const { return folder_; }

  /// What `save` takes.
  static std::string record(std::uint64_t stamp, const std::string& entries);
  /// These three are for the root.
  void save(std::int64_t batch, const std::string& record) const;
  /// None if the batch has no file, or a damaged one.
  std::optional<std::uint64_t> stamp_of(std::int64_t batch) const;
  std::string entries_of(std::int64_t batch) const;

  /// Once the output is whole. Collective.
  void discard();

 private:
  fs::path file_of(std::int64_t batch) const;

  fs::path folder_;
  Communicator group_;
  std::optional<FolderLock> lock_;
};

}  // namespace wsol::prediction
