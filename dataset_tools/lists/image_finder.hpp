#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "photo.hpp"

namespace wsol {

/// Finds the image that an annotation, a mask or a line of a list is of, though each spells paths in its own way.
class ImageFinder {
 public:
  struct Match {
    std::vector<std::size_t> photos;  ///< More than one if it is ambiguous.
    /// The parts that the two paths end in together, and the folders that they share otherwise. More is surer.
    std::pair<int, int> strength;
  };

  /// `photos` must outlive the finder.
  explicit ImageFinder(const Photos& photos);

  /// The images whose ids share the longest ending with `name`, extensions aside. Among several, it takes those with
  /// the name's extension, and then those whose folders or split `context` has too: the path of the file that says so.
  Match find(std::string name, const std::string& context) const;

 private:
  Match find_by_ending(const std::string& name, const std::string& context) const;

  const Photos& photos_;
  std::map<std::string, std::vector<std::size_t>, std::less<>> by_ending_;
  std::set<std::string> folders_;
};

}  // namespace wsol
