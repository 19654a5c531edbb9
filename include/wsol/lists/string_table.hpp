#pragma once

#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>
#include <vector>

namespace wsol {

/// Strings laid end to end, so that a million cost two allocations.
struct StringTable {
  std::vector<char> bytes;
  std::vector<std::uint64_t> ends;

  std::int64_t size() const { return std::ssize(ends); }
  std::string_view operator[](std::int64_t index) const {
    const auto start = index == 0 ? 0 : ends[index - 1];
    return {bytes.data() + start, ends[index] - start};
  }
  void push_back(std::string_view text) {
    bytes.insert(bytes.end(), text.begin(), text.end());
    ends.push_back(bytes.size());
  }
};

/// Finds strings in a table, which must outlive it unchanged. Costs at most 16 bytes a string.
class StringLookup {
 public:
  explicit StringLookup(const StringTable& table);

  /// The first place of `text` in the table.
  std::optional<std::int64_t> find(std::string_view text) const;
  /// The first place whose string also stands earlier.
  std::optional<std::int64_t> first_duplicate() const { return first_duplicate_; }

 private:
  std::size_t slot_of(std::string_view text) const;

  const StringTable& table_;
  std::vector<std::int32_t> slots_;
  std::optional<std::int64_t> first_duplicate_;
};

}  // namespace wsol
