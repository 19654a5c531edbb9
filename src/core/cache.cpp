#include "wsol/core/cache.hpp"

namespace wsol {

std::shared_ptr<const void> Cache::find_untyped(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = places_.find(key);
  if (found == places_.end()) return nullptr;
  found->second->last_task = task_;
  entries_.splice(entries_.end(), entries_, found->second);
  return found->second->value;
}

void Cache::keep(const std::string& key, std::shared_ptr<const void> value, std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (!keeps_more_ || bytes > budget_ || places_.contains(key)) return;
  for (; bytes_ + bytes > budget_; entries_.pop_front()) {
    if (entries_.front().last_task == task_) return;
    bytes_ -= entries_.front().bytes;
    places_.erase(entries_.front().key);
  }
  places_[key] = entries_.insert(entries_.end(), {key, std::move(value), bytes, task_});
  bytes_ += bytes;
}

void Cache::begin_task(bool keeps_more) {
  const std::scoped_lock lock(mutex_);
  ++task_;
  keeps_more_ = keeps_more;
}

}  // namespace wsol
