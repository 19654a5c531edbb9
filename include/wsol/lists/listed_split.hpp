#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "wsol/lists/lists.hpp"

namespace wsol {

/// In a split's folder.
inline constexpr std::array list_file_names{"image_ids.txt", "class_labels.txt", "image_sizes.txt", "localization.txt",
                                            "image_ids_proxy.txt"};
/// Beside a dataset's splits. Line i names the class with label i.
inline constexpr const char* class_names_file = "class_names.txt";

/// A split as its lists alone describe it.
struct ListedSplit {
  std::string dataset;  ///< The canonical name.
  SplitLists lists;
  /// The benchmark's number for its own datasets. For others, one more than the highest label in any split.
  int class_count = 0;
  std::vector<std::string> class_names;  ///< As read_class_names gives them.
  bool is_official = false;
};

/// Reads <metadata_root>/<dataset>/<split>/. The dataset's name ignores case. Val and test must have truth.
ListedSplit read_listed_split(const std::filesystem::path& metadata_root, const std::string& dataset,
                              const std::string& split);

/// Whether lists with this SplitLists::unordered_digest are the benchmark's own split.
bool is_official_split(const std::string& dataset, const std::string& split, std::uint64_t unordered_digest);

/// Throws an InputError unless `split` is one of `split_names`.
void check_split_name(const std::string& split);

/// The classes' names by label, or none if they are unknown. They come from `class_names_file`. Where a user's own
/// dataset has no such file they are the folders of its ids, if labels and folders match one to one in all splits.
std::vector<std::string> read_class_names(const std::filesystem::path& dataset_folder, int class_count);

}  // namespace wsol
