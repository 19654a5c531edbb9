#pragma once

#include <string>
#include <string_view>
#include <vector>

/// What the names of files, folders and classes mean.
namespace wsol::listing {

/// In Unicode's composed form (NFC). A Mac stores names decomposed. Text that is not UTF-8 stays as it is.
std::string composed(std::string_view text);
/// Also without what tells letters apart only in print: case, width, ligatures and invisible marks (NFKC_Casefold).
std::string folded(std::string_view text);

std::string_view file_name_of(std::string_view path);
/// With its dot and in lower case, or "".
std::string extension_of(std::string_view path);
std::string_view without_extension(std::string_view path);
bool has_image_extension(std::string_view path);
std::string_view without_image_extension(std::string_view path);

/// The folders of a relative path, outermost first.
std::vector<std::string> folders_of_path(std::string_view path);

/// In lower case, without digits and marks: "train" and "images" of TrainImages_01.
std::vector<std::string> words_of_name(std::string_view name);

/// The split that one word of the name stands for, as in instances_val2017, or "". VOC's trainval stands for train.
std::string split_in_name(std::string_view name);

/// "train", "val" or "test" if the whole name is one of theirs, such as Valid, train2017 or obj_train_data; or "".
std::string split_of_name(std::string_view name);

/// Whether the name is such as trainval or train_val_list.
bool names_train_and_val(std::string_view name);

/// Whether the name suggests a split without saying which, as holdout, fold_1 and splits do.
bool hints_at_split(std::string_view name);

/// Whether a file with this name, less its extension, is such as README, LICENSE or MD5SUMS.
bool is_about_the_dataset(std::string_view title);

/// Whether a folder of this name holds images of any class, as JPEGImages does.
bool is_plain_image_folder(std::string_view name);

/// Whether a folder of this name holds masks or annotations of any class.
bool is_truth_folder(std::string_view name);

/// A class's name without what differs between folders and annotation tools: case, and the marks between words.
std::string plain_name(std::string_view name);

}  // namespace wsol::listing
