#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

#include "wsol/dist/communicator.hpp"
#include "wsol/shards/shards.hpp"

namespace wsol {

/// 0, 1, and so on.
inline std::vector<std::int64_t> all_shards(const ShardIndex& index) {
  std::vector<std::int64_t> shards(index.shards.size());
  std::iota(shards.begin(), shards.end(), 0);
  return shards;
}

/// This rank's part of `shards`. The parts are consecutive, since neighbours tend to come from one part of an archive.
inline std::vector<std::int64_t> share_of_rank(const std::vector<std::int64_t>& shards, const Communicator& group) {
  const auto start = [&](int rank) { return ((std::ssize(shards) * rank) + group.size() - 1) / group.size(); };
  return {shards.begin() + start(group.rank()), shards.begin() + start(group.rank() + 1)};
}

/// The root's `value`. Collective.
template <typename Value>
  requires std::is_trivially_copyable_v<Value>
Value from_root(Value value, const Communicator& group) {
  group.broadcast(std::as_writable_bytes(std::span(&value, 1)));
  return value;
}

template <typename Value>
  requires std::is_trivially_copyable_v<Value>
std::vector<Value> from_root(std::vector<Value> values, const Communicator& group) {
  values.resize(from_root(values.size(), group));
  group.broadcast(std::as_writable_bytes(std::span(values)));
  return values;
}

}  // namespace wsol
