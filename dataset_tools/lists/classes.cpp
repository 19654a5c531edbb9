#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "copies.hpp"
#include "names.hpp"
#include "resolve.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {
namespace {

using Names = std::set<std::string>;

/// People who type each class write "Dog", "dog" and "dog." for one. In codes such as Q, q and B-, each sign counts.
class Spellings {
 public:
  Spellings(const Photos& photos, Omissions& omissions) : omissions_(omissions) {
    std::map<std::string, std::int64_t> uses;
    const auto count = [&](const std::string& name, const Source& source) {
      const auto word = word_of(name, source);
      if (word.empty()) return;
      auto& commonest = commonest_.try_emplace(word, name).first->second;
      const auto times = ++uses[name];
      if (times > uses[commonest]) commonest = name;
    };
    for (const auto& photo : photos) {
      for (const auto& box : photo.boxes) count(box.category, *photo.annotation->source);
      for (const auto* row : photo.rows) {
        for (const auto& name : row->classes) count(composed(name), *row->source);
      }
    }
  }

  /// The commonest spelling, so that a slip changes neither a class's name nor the order of the labels.
  std::string unified(const std::string& name, const Source& source) {
    const auto found = commonest_.find(word_of(name, source));
    if (found == commonest_.end() || found->second == name) return name;
    omissions_.add("other spellings of a class's name",
                   fmt::format("{} for {} in {}", name, found->second, source.path));
    return found->second;
  }

 private:
  /// What all spellings of the name share, or "" if it is to be taken as it is.
  static std::string word_of(const std::string& name, const Source& source) {
    if (source.declares_classes) return "";
    auto typed = folded(name);
    if (typed.ends_with('.')) typed.pop_back();
    const auto word = plain_name(typed);
    const auto starts_letter = [](unsigned char byte) { return byte < 0x80 || byte >= 0xC0; };
    return std::ranges::count_if(word, starts_letter) < 3 || word.size() != typed.size() ? "" : word;
  }

  Omissions& omissions_;
  std::map<std::string, std::string> commonest_;  ///< By word.
};

/// What the weightiest rows say an image's classes are.
struct Labels {
  Names names;
  const Row* row = nullptr;
  const Row* rival = nullptr;  ///< One that says otherwise.
};

Labels labels_of(const Photo& photo, bool takes_numbers, Spellings& spellings) {
  Labels labels;
  for (const auto* row : photo.rows) {
    if (row->classes.empty() || row->source->is_prediction) continue;
    if (!takes_numbers && parse_number(row->classes.front())) continue;
    Names names;
    for (const auto& name : row->classes) names.insert(spellings.unified(composed(name), *row->source));
    if (labels.row == nullptr || row->class_weight > labels.row->class_weight) {
      labels = {names, row};
    } else if (row->class_weight == labels.row->class_weight && names != labels.names) {
      labels.rival = row;
    }
  }
  return labels;
}

/// Finds the class that a name stands for, as the box "Sea Lion" does for the folder sea_lion.
class ClassIndex {
 public:
  explicit ClassIndex(Names classes) : classes_(std::move(classes)) {
    for (const auto& name : classes_) by_plain_name_[plain_name(name)].push_back(name);
  }

  /// "" if it stands for none, or for several.
  std::string find(const std::string& name) const {
    if (classes_.contains(name)) return name;
    const auto alike = by_plain_name_.find(plain_name(name));
    return alike != by_plain_name_.end() && alike->second.size() == 1 ? alike->second.front() : "";
  }

 private:
  Names classes_;
  std::map<std::string, std::vector<std::string>> by_plain_name_;
};

/// "Boeing_737" of Boeing_737_12.jpg.
std::string class_in_file_name(const std::string& id) {
  const auto original = original_name(without_extension(file_name_of(id)));
  auto name = original.substr(0, original.find_last_not_of(')') + 1);
  name = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return composed(name.substr(0, name.find_last_not_of("_-. (") + 1));
}

/// The outer folders of A/ant, A/bee, B/ant and B/bee may as well be splits or sources as classes, and those of a/abbey
/// and b/bakery are an index.
void refuse_doubtful_folders(const Photos& photos) {
  std::map<std::string, Names> parents_of;
  bool has_split = false;
  bool is_index = true;
  for (const auto& photo : photos) {
    has_split = has_split || !photo.split.empty();
    const auto parent = std::ranges::find(photo.folders, photo.class_folder);
    if (parent == photo.folders.end()) continue;
    const auto inner = std::find_if_not(parent + 1, photo.folders.end(), is_plain_image_folder);
    if (inner != photo.folders.end()) parents_of[*inner].insert(*parent);
    is_index = is_index && inner != photo.folders.end() && parent->size() == 1 && inner->starts_with(*parent) &&
               inner->find_first_of("0123456789") == std::string::npos;
  }
  const auto count = parents_of.size();
  if (is_index && count > 0) {
    throw InputError(
        "the classes are ambiguous: folders such as {} lie under their first letter. Move them up, or give the classes "
        "in a table and pass --classes_from annotations; if the letters are the classes, pass --classes_from folders",
        parents_of.begin()->first);
  }
  std::erase_if(parents_of, [](const auto& entry) { return entry.second.size() == 1; });
  if (has_split || parents_of.size() < 2 || 2 * parents_of.size() <= count) return;
  throw InputError(
      "the classes are ambiguous: the folders {} hold folders of the same names, such as {}. If the outer ones are "
      "splits, call them train, val and test; if they are the classes, pass --classes_from folders; or leave out all "
      "but one with --ignore_files",
      fmt::join(parents_of.begin()->second | std::views::take(2), " and "),
      fmt::join(std::views::keys(parents_of) | std::views::take(2), " and "));
}

class ClassResolver {
 public:
  ClassResolver(Photos& photos, const ListOptions& options, Omissions& omissions)
      : photos_(photos),
        takes_largest_(options.several_classes == "largest"),
        keeps_all_(options.several_classes == "keep" && options.masks.empty()),
        omissions_(omissions) {
    Spellings spellings(photos, omissions);
    for (auto& photo : photos) {
      if (!photo.class_folder.empty()) folders_.insert(photo.class_folder);
      for (auto& box : photo.boxes) {
        box.category = spellings.unified(box.category, *photo.annotation->source);
        if (!box.category.empty()) categories_.insert(box.category);
      }
    }
    // A number gives way to the names that the boxes have.
    const auto is_named = [](const std::string& category) { return !parse_number(category); };
    const bool takes_numbers = std::ranges::count_if(categories_, is_named) < 2;
    for (const auto& photo : photos) {
      labels_.push_back(labels_of(photo, takes_numbers, spellings));
      label_names_.insert(labels_.back().names.begin(), labels_.back().names.end());
    }
    for (std::size_t photo = 0; photo < photos.size(); ++photo) {
      if (photos[photo].class_folder.empty()) continue;
      for (const auto& name : said_of(photo)) folders_of_name_[name].insert(photos[photo].class_folder);
    }
  }

  /// Throws an InputError if that is ambiguous, or if nothing tells.
  bool are_folders_classes() const {
    if (folders_.empty() && categories_.empty() && label_names_.empty()) {
      const auto& id = photos_.front().id;
      const auto name = class_in_file_name(id);
      throw omissions_.refusal(fmt::format(
          "nothing gives the classes of images such as {}. Put them in a folder for each class, pass --boxes{}", id,
          name.empty() ? "" : fmt::format(", or pass --classes_from file_names if its class is '{}'", name)));
    }
    if (folders_.empty()) return false;
    const ClassIndex index(folders_);
    const auto names_a_folder = [&](const auto& entry) { return !index.find(entry.first).empty(); };
    if (std::ranges::any_of(folders_of_name_, names_a_folder)) return true;
    refuse_doubtful_folders(photos_);
    if (std::max(categories_.size(), label_names_.size()) <= 1) return true;
    if (folders_.size() == 1) return false;
    // The same classes under other names, such as n02085620-Chihuahua and Chihuahua.
    std::map<std::string, std::string> name_in_folder;
    for (const auto& [name, folders] : folders_of_name_) {
      const auto& other = name_in_folder.emplace(*folders.begin(), name).first->second;
      if (folders.size() == 1 && (other == name || label_names_.empty())) continue;
      throw InputError(
          "the classes are ambiguous: {}, and no folder is named as a class is; pass --classes_from folders or "
          "--classes_from annotations",
          folders.size() > 1
              ? fmt::format("'{}' is in the folders {} and {}", name, *folders.begin(), *folders.rbegin())
              : fmt::format("the folder {} holds '{}' and '{}'", *folders.begin(), other, name));
    }
    return true;
  }

  /// With `is_guess`, an image whose table names another class's folder is left out.
  void take_folders(bool is_guess) {
    const ClassIndex index(folders_);
    for (std::size_t place = 0; place < photos_.size(); ++place) {
      auto& photo = photos_[place];
      const auto& labels = labels_[place].names;
      photo.class_name = photo.class_folder;
      if (photo.class_folder.empty()) {
        // As in ImageNet, whose val has no class folders.
        const auto name = annotated_class(place);
        const auto folders = folders_of_name_.find(name);
        photo.class_name = index.find(name);
        if (photo.class_name.empty() && folders != folders_of_name_.end() && folders->second.size() == 1) {
          photo.class_name = *folders->second.begin();
        }
        if (photo.class_name.empty() && !name.empty()) omissions_.add("images of a class that has no folder", photo.id);
      } else if (const auto listed = labels.size() == 1 ? index.find(*labels.begin()) : "";
                 is_guess && !listed.empty() && listed != photo.class_folder) {
        omissions_.add("images whose folder and table differ in class (--classes_from decides)", photo.id);
        photo.class_name.clear();
      }
    }
  }

  void take_annotations() {
    for (std::size_t place = 0; place < photos_.size(); ++place) {
      auto& photo = photos_[place];
      if (auto said = said_of(place);
          keeps_all_ && said.size() > 1 && labels_[place].rival == nullptr && !is_detected(place)) {
        photo.class_name = *said.begin();
        photo.classes = std::move(said);
      } else {
        photo.class_name = annotated_class(place);
      }
    }
  }

 private:
  /// The classes that people gave the photo: those of the tables if there are any, or else those of its boxes.
  Names said_of(std::size_t photo) const {
    if (!label_names_.empty()) return labels_[photo].names;
    Names names;
    if (photos_[photo].has_predicted_boxes()) return names;
    for (const auto& box : photos_[photo].boxes) names.insert(box.category);
    names.erase("");
    return names;
  }

  /// Whether its classes are only a detector's, of which the surest counts.
  bool is_detected(std::size_t photo) const {
    const auto has_score = [](const LabelledBox& box) { return box.region->score.has_value(); };
    return label_names_.empty() && std::ranges::all_of(photos_[photo].boxes, has_score);
  }

  std::string annotated_class(std::size_t place) {
    const auto& photo = photos_[place];
    const auto& [labels, row, rival] = labels_[place];
    if (rival != nullptr) {
      throw InputError("{} and {} give {} different classes; leave one out with --ignore_files", row->source->path,
                       rival->source->path, photo.id);
    }
    if (labels.size() == 1) return *labels.begin();
    const auto leave_out = [&](const char* cause) {
      omissions_.add(cause, photo.id);
      return std::string();
    };
    const auto& boxes = photo.boxes;
    if (labels.size() > 1 && (!takes_largest_ || boxes.empty())) return leave_out("images with several classes");
    if (boxes.empty()) return leave_out("images with no box, and so no class");
    const auto area = [](const LabelledBox& each) {
      return std::int64_t{each.box.x1 - each.box.x0} * (each.box.y1 - each.box.y0);
    };
    const auto score = [](const LabelledBox& each) { return each.region->score; };
    const bool has_scores = std::ranges::all_of(boxes, [&](const auto& box) { return score(box).has_value(); });
    auto name = has_scores ? std::ranges::max(boxes, {}, score).category : std::ranges::max(boxes, {}, area).category;
    // Beside a table of classes, boxes that are all called "object" name none.
    const bool is_generic = categories_.size() == 1 && !label_names_.empty() && !label_names_.contains(name);
    if (name.empty() || is_generic) return leave_out("images whose box has no class name");
    const auto is_alike = [&](const LabelledBox& box) { return box.category == name; };
    if (has_scores || takes_largest_ || std::ranges::all_of(boxes, is_alike)) return name;
    return leave_out("images with boxes of several classes (--several_classes or --class_masks keeps them)");
  }

  Photos& photos_;
  bool takes_largest_;
  bool keeps_all_;  ///< A mask of one object cannot say which of several classes it is of.
  Omissions& omissions_;
  Names folders_;
  Names categories_;
  Names label_names_;
  std::vector<Labels> labels_;
  std::map<std::string, Names> folders_of_name_;
};

void take_file_names(Photos& photos, Omissions& omissions) {
  std::unordered_set<std::string> ids;
  for (const auto& photo : photos) ids.emplace(without_extension(photo.id));
  for (auto& photo : photos) {
    // cat_12 (1).jpg is a file manager's copy of cat_12.jpg.
    const auto original = photo.id.substr(0, photo.id.rfind(" ("));
    photo.class_name = class_in_file_name(ids.contains(original) ? original + ".jpg" : photo.id);
    if (photo.class_name.empty()) omissions.add("images with no class", photo.id);
  }
}

/// Those of the photo's class. For a class that no box is named as, those of no other class, since some tools call
/// everything "object".
void keep_own_boxes(Photos& photos, Omissions& omissions) {
  Names classes;
  for (const auto& photo : photos) {
    classes.insert(photo.class_name);
    classes.insert(photo.classes.begin(), photo.classes.end());
  }
  const ClassIndex index(classes);
  Names named_by_boxes;
  for (const auto& photo : photos) {
    if (photo.has_predicted_boxes()) continue;
    for (const auto& box : photo.boxes) named_by_boxes.insert(index.find(box.category));
  }
  for (auto& photo : photos) {
    std::erase_if(photo.boxes, [&](const LabelledBox& box) {
      const auto named = index.find(box.category);
      if (photo.classes.contains(named)) return false;
      const bool is_unnamed = box.category.empty() || (named.empty() && !named_by_boxes.contains(photo.class_name));
      if (photo.classes.empty() && (is_unnamed || named == photo.class_name)) return false;
      omissions.add("boxes of another class than their image's", fmt::format("{} in {}", box.category, photo.id));
      return true;
    });
    if (photo.classes.empty()) continue;
    for (auto& box : photo.boxes) box.category = index.find(box.category);
  }
}

}  // namespace

std::string resolve_classes(Photos& photos, const ListOptions& options, Omissions& omissions) {
  ClassResolver resolver(photos, options, omissions);
  const bool is_guess = options.classes_from == "auto";
  std::string origin = "the annotations";
  if (options.classes_from == "file_names") {
    origin = "the file names";
    take_file_names(photos, omissions);
  } else if (is_guess ? resolver.are_folders_classes() : options.classes_from == "folders") {
    origin = "the folders";
    resolver.take_folders(is_guess);
  } else {
    resolver.take_annotations();
  }
  std::erase_if(photos, [](const Photo& photo) { return trim(photo.class_name).empty(); });
  for (const auto& photo : photos) {
    const auto is_broken = [](const std::string& name) {
      return name.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos;
    };
    if (is_broken(photo.class_name) || std::ranges::any_of(photo.classes, is_broken)) {
      throw InputError("the class of {} has a line break or a zero byte in its name", photo.id);
    }
  }
  keep_own_boxes(photos, omissions);
  return origin;
}

}  // namespace wsol::listing
