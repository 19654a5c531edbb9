#include "wsol/lists/string_table.hpp"

#include <bit>

#include "wsol/core/checksum.hpp"

namespace wsol {

StringLookup::StringLookup(const StringTable& table)
    : table_(table), slots_(std::bit_ceil((2 * table.ends.size()) + 1), -1) {
  for (std::int32_t index = 0; index < table.size(); ++index) {
    auto& slot = slots_[slot_of(table[index])];
    if (slot < 0) {
      slot = index;
    } else if (!first_duplicate_) {
      first_duplicate_ = index;
    }
  }
}

std::optional<std::int64_t> StringLookup::find(std::string_view text) const {
  const auto index = slots_[slot_of(text)];
  return index < 0 ? std::nullopt : std::optional<std::int64_t>(index);
}

std::size_t StringLookup::slot_of(std::string_view text) const {
  const auto last = slots_.size() - 1;
  auto slot = checksum(text) & last;
  while (slots_[slot] >= 0 && table_[slots_[slot]] != text) slot = (slot + 1) & last;
  return slot;
}

}  // namespace wsol
