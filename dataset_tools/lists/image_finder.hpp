#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>

#include "photo.hpp"

namespace wsol::listing {

/// Finds the image that a row is of, though each file spells paths in its own way. The time that it takes does not grow
/// with the number of images that share a name.
///
/// An image must have the row's file name, extensions aside. Folders that tell images apart, such as classes, must not
/// contradict: cat/labels/1.txt is never of dog/1.jpg. Nor must splits, where each numbers its images anew.
class ImageFinder {
 public:
  struct Match {
    std::vector<std::size_t> photos;  ///< More than one if it is ambiguous.
    bool is_in_other_split = false;
  };

  /// `photos` must outlive the finder, unmoved.
  explicit ImageFinder(const Photos& photos);

  /// Whether some image has this path's file name.
  bool knows(std::string_view name) const;
  /// Takes note of folders that stand beside those of classes among annotations, and whose images are all absent.
  void add_folders_of(const Table& table);
  /// `split` is the one that the row gives, if any.
  Match find(std::string_view name, const Source& source, const std::string& split) const;

 private:
  using Folders = std::vector<std::string>;
  using Bucket = std::vector<std::size_t>;
  struct Place {
    Folders telling;
    std::string split;
  };
  struct Query;

  static std::string key(char kind, std::span<const std::string> folders, std::string_view stem);
  const Bucket& bucket(char kind, std::span<const std::string> folders, std::string_view stem) const;
  Match search(const std::string& name, const Source& source, const std::string& split) const;
  Bucket candidates(const Query& query) const;
  Bucket likeliest(const Bucket& candidates, const Query& query) const;

  const Photos& photos_;
  std::vector<Place> places_;
  std::unordered_map<std::string, Bucket> buckets_;
  std::unordered_set<std::string> telling_folders_;
  std::unordered_set<std::string> splits_;
  bool names_repeat_across_splits_ = false;
};

}  // namespace wsol::listing
