#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "wsol/core/files.hpp"

namespace wsol {

/// Whether the name ends as an image file's does.
bool has_image_extension(const fs::path& path);

/// The files under `folder`, relative to it and sorted, without what file managers and notebooks leave about. Links
/// are followed.
std::vector<std::string> find_files(const fs::path& folder);

/// The folders of a relative path, outermost first.
std::vector<std::string> folders_of_path(const std::string& path);

/// "train", "val" or "test" if the name is one of theirs, such as Valid, train2017 or obj_train_data. Otherwise "".
std::string split_of_name(std::string_view name);

/// The split that one word of the name stands for, as in instances_val2017, or "".
std::string split_in_name(std::string_view name);

/// Whether a folder of this name holds images of any class, as JPEGImages does.
bool is_plain_image_folder(std::string_view name);

/// A class's name without what differs between folders and annotation tools: case, and the marks between words.
std::string plain_name(std::string_view name);

}  // namespace wsol
