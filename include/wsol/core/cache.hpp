#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace wsol {

/// Keeps the results of work that may be asked for again, within a budget of bytes. A key starts with the kind of its
/// value, and names by content all that the value was made from. Any thread may call the member functions.
///
/// Only what the present task has not used is dropped for room. A task that cycles through more than fits therefore
/// keeps the first part, and repeats the work for the rest.
class Cache {
 public:
  explicit Cache(std::int64_t budget) : budget_(budget) {}

  /// Null if nothing is kept under the key.
  template <typename Value>
  std::shared_ptr<const Value> find(const std::string& key) {
    return std::static_pointer_cast<const Value>(find_untyped(key));
  }
  /// Does nothing if there is no room.
  void keep(const std::string& key, std::shared_ptr<const void> value, std::int64_t bytes);

  /// Without `keeps_more` the task only reads, which suits work that will not be asked for again.
  void begin_task(bool keeps_more = true);
  bool is_off() const { return budget_ == 0; }

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<const void> value;
    std::int64_t bytes;
    std::int64_t last_task;
  };

  std::shared_ptr<const void> find_untyped(const std::string& key);

  std::int64_t budget_;
  std::mutex mutex_;
  std::list<Entry> entries_;  ///< The one that was used longest ago first.
  std::map<std::string, std::list<Entry>::iterator> places_;
  std::int64_t bytes_ = 0;
  std::int64_t task_ = 0;
  bool keeps_more_ = true;
};

}  // namespace wsol
