#pragma once

#include <map>
#include <unordered_map>

#include "options.hpp"
#include "photo.hpp"

namespace wsol::listing {

/// Of two splits, the one that a model learns more from: train before val, and val before test. "" comes last.
std::string more_exposed(const std::string& one, const std::string& other);

/// The split that each image had in a dataset's earlier lists, and how those were held out. It is stored with the
/// lists, so that an image is still known after it was renamed, or taken away and put back.
class History {
 public:
  static constexpr const char* images_file = "split_history.txt";
  static constexpr const char* shares_file = "hold_out.ini";

  /// Lists that have no history beside them, being older or written by hand, give the splits of their ids.
  explicit History(const fs::path& folder);

  /// "" for a new image.
  std::string split_of(const Photo& photo) const;
  /// Those that are not known are absent.
  const Shares& shares() const { return shares_; }
  /// Whether the earlier val or test could be scored.
  bool had_truth() const { return had_truth_; }
  bool operator==(const History&) const = default;

  void forget_images();
  void remember(const Photos& photos, const Shares& shares);
  void write(const fs::path& folder) const;

 private:
  struct Entry {
    std::string id;
    std::string split;

    bool operator==(const Entry&) const = default;
  };

  std::map<std::uint64_t, Entry> by_content_;
  std::unordered_map<std::string, std::string> by_id_;
  Shares shares_;
  bool had_truth_ = false;
};

}  // namespace wsol::listing
