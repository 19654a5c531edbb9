#include "unfinished_work.hpp"

#include "wsol/core/checksum.hpp"
#include "wsol/records/output.hpp"
#include "wsol/records/provenance.hpp"

namespace wsol::prediction {
namespace {

/// A record is its stamp and the checksum of its entries in this many digits each, and then the entries.
constexpr std::size_t record_digits = 16;

}  // namespace

UnfinishedWork::UnfinishedWork(const fs::path& output, Communicator group)
    : folder_(output.parent_path() / fmt::format(".{}.unfinished", output.filename().string())),
      group_(std::move(group)) {
  group_.on_root([&] {
    check_writable("--output", output);
    lock_.emplace(folder_);
  });
}

UnfinishedWork::~UnfinishedWork() {
  std::error_code ignored;
  if (lock_ && is_unused_folder(folder_)) fs::remove_all(folder_, ignored);
}

fs::path UnfinishedWork::file_of(std::int64_t batch) const { return folder_ / fmt::format("batch_{}", batch); }

std::string UnfinishedWork::record(std::uint64_t stamp, const std::string& entries) {
  return hexadecimal(stamp) + hexadecimal(checksum(entries)) + entries;
}

void UnfinishedWork::save(std::int64_t batch, const std::string& record) const { write_file(file_of(batch), record); }

std::optional<std::uint64_t> UnfinishedWork::stamp_of(std::int64_t batch) const {
  try {
    const auto text = read_file(file_of(batch));
    if (text.size() < 2 * record_digits) return std::nullopt;
    const auto stamp = parse_hexadecimal(text.substr(0, record_digits), "");
    return text == record(stamp, text.substr(2 * record_digits)) ? std::optional(stamp) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string UnfinishedWork::entries_of(std::int64_t batch) const {
  return read_file(file_of(batch)).substr(2 * record_digits);
}

void UnfinishedWork::discard() {
  std::error_code ignored;
  group_.on_root([&] {
    lock_.reset();
    fs::remove_all(folder_, ignored);
  });
  if (!group_.is_root()) fs::remove_all(folder_, ignored);  // It may be on a disk that only this node sees.
}

}  // namespace wsol::prediction
