#include "wsol/lists/lists.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "annotations.hpp"
#include "class_folders.hpp"
#include "commands.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/core/random.hpp"
#include "wsol/core/text.hpp"
#include "wsol/lists/benchmark.hpp"
#include "wsol/lists/listed_split.hpp"

namespace wsol {
namespace {

/// Class names as people spell them in folders and in annotation tools.
std::string plain_name(std::string_view name) {
  return fmt::format("{}", fmt::join(split_words(lowercase(name), " _-"), " "));
}

std::string without_first_folder(const std::string& path) {
  return path.find('/') == std::string::npos ? "" : path.substr(path.find('/') + 1);
}

class ListMaker {
 public:
  ListMaker(fs::path root, const fs::path& boxes, int threads)
      : root_(std::move(root)), threads_(threads), splits_(find_class_folders(root_)) {
    if (!boxes.empty()) annotations_ = read_annotations(boxes);
    for (const auto& [split, classes] : splits_) {
      for (const auto& [name, ids] : classes) {
        class_names_.insert(name);
        plain_class_names_.insert(plain_name(name));
        for (const auto& id : ids) {
          for (auto key = stem(id); !key.empty(); key = without_first_folder(key)) ++images_ending_in_[key];
        }
      }
    }
    for (const auto& [path, image] : annotations_) {  // An annotation's path may have more folders than an id.
      auto key = path;
      while (!images_ending_in_.contains(key) && key.find('/') != std::string::npos) key = without_first_folder(key);
      if (images_ending_in_.contains(key)) by_ending_.emplace(key, &image);
    }
  }

  /// Where train is the only split, moves a seeded share of each class's images that have boxes to val and to test.
  void hold_out(double val_share, double test_share, std::int64_t seed) {
    if (splits_.size() > 1 || !splits_.contains("train") || annotations_.empty()) return;
    for (auto& [name, ids] : splits_["train"]) {
      std::vector<std::string> boxed;
      for (const auto place : RandomStream(seed, "hold out " + name).permutation(std::ssize(ids))) {
        if (!objects_of(ids[place], name).empty()) boxed.push_back(ids[place]);
      }
      for (const auto& [split, share] : {std::pair("test", test_share), {"val", val_share}}) {
        const auto total =
            static_cast<double>(ids.size() + (splits_.contains("test") ? splits_["test"][name].size() : 0));
        for (auto left = std::lround(std::ceil((share * total) - 1e-9)); left > 0 && !boxed.empty() && ids.size() > 1;
             --left) {
          splits_[split][name].push_back(boxed.back());
          std::erase(ids, boxed.back());
          boxed.pop_back();
        }
      }
    }
  }

  void write(const fs::path& folder) {
    if (!annotations_.empty() && by_ending_.empty())
      throw InputError("no annotation is of an image under {}; they are matched by file name", root_);
    std::map<std::string, SplitLists> lists;
    for (const auto& [split, classes] : splits_) lists[split] = make_lists(split, classes);
    if (!faults_.empty()) throw InputError("no lists were written\n  {}", fmt::join(faults_, "\n  "));
    for (const char* split : split_names) fs::remove(folder / split / "image_ids.txt");  // Of an earlier division.
    write_file(folder / "class_names.txt", fmt::format("{}\n", fmt::join(class_names_, "\n")));
    for (const auto& [split, made] : lists) {
      write_lists(made, folder / split);
      log::info("{}: {} images, {} boxes", folder / split, made.size(), made.boxes.size());
    }
    if (annotations_.empty())
      log::warn("val and test need truth: pass --boxes, or write their localization.txt yourself");
  }

 private:
  static std::string stem(const std::string& id) { return fs::path(id).replace_extension(); }

  /// The annotation whose path shares the longest ending with the id.
  const AnnotatedImage* annotation_of(const std::string& id) const {
    for (auto key = stem(id); !key.empty(); key = without_first_folder(key)) {
      const auto [first, last] = by_ending_.equal_range(key);
      if (first == last) continue;
      if (std::next(first) == last && images_ending_in_.at(key) == 1) return first->second;
      throw InputError("{} is ambiguous: several images or annotations are named {} (see {}); give them their folders",
                       id, key, first->second->origin);
    }
    return nullptr;
  }

  /// Those of the image's class. Failing that, those that are of no other class, for tools that call everything
  /// "object".
  std::vector<AnnotatedObject> objects_of(const std::string& id, const std::string& class_name) const {
    const auto* annotation = annotation_of(id);
    auto objects = annotation == nullptr ? std::vector<AnnotatedObject>() : annotation->objects;
    const auto is_own = [&](const auto& object) { return plain_name(object.category) == plain_name(class_name); };
    const bool has_own = std::ranges::any_of(objects, is_own);
    std::erase_if(objects, [&](const auto& object) {
      return has_own ? !is_own(object) : plain_class_names_.contains(plain_name(object.category));
    });
    return objects;
  }

  std::vector<Box> boxes_of(const std::string& id, const std::string& class_name, ImageSize size) const {
    std::vector<Box> boxes;
    for (const auto& [category, corners] : objects_of(id, class_name)) {
      const auto& annotation = *annotation_of(id);
      if (annotation.size.width > 0 && annotation.size != size) {
        throw InputError("{} is {}x{} (ignoring EXIF rotation), but {} says {}x{}", id, size.width, size.height,
                         annotation.origin, annotation.size.width, annotation.size.height);
      }
      const auto inside = [](double value, int limit) {
        return static_cast<int>(std::lround(std::clamp<double>(value, 0, limit)));
      };
      const Box box{inside(corners[0], size.width), inside(corners[1], size.height), inside(corners[2], size.width),
                    inside(corners[3], size.height)};
      if (box.x1 <= box.x0 || box.y1 <= box.y0 || std::max(box.x1, box.y1) <= 1) {
        throw InputError("{}: the box {} of {} is reversed, empty, outside the image or not in pixels",
                         annotation.origin, fmt::join(corners, ","), id);
      }
      boxes.push_back(box);
    }
    return boxes;
  }

  SplitLists make_lists(const std::string& split, const ImagesByClass& classes) {
    SplitLists lists;
    const std::vector<std::string> names(class_names_.begin(), class_names_.end());
    for (const auto& [name, ids] : classes) {
      for (const auto& id : ids) lists.ids.push_back(id);
      lists.labels.resize(lists.size(), static_cast<int>(std::ranges::lower_bound(names, name) - names.begin()));
    }
    lists.sizes.resize(lists.size());
    std::vector<std::vector<Box>> boxes(lists.size());
    std::vector<std::string> faults(lists.size());
    parallel_for(lists.size(), threads_, [&](std::int64_t image, int /*worker*/) {
      const std::string id(lists.ids[image]);
      try {
        lists.sizes[image] = read_image_size(read_file(root_ / id), (root_ / id).native());
        boxes[image] = boxes_of(id, names[lists.labels[image]], lists.sizes[image]);
        if (boxes[image].empty() && split != "train" && !annotations_.empty())
          throw InputError("{} has no box of its class, which {} needs", id, split);
      } catch (const InputError& error) {
        faults[image] = error.what();
      }
    });
    std::ranges::copy_if(faults, std::back_inserter(faults_), [](const auto& fault) { return !fault.empty(); });
    if (std::ranges::any_of(boxes, &std::vector<Box>::empty)) return lists;
    lists.truth_kind = TruthKind::boxes;
    for (const auto& own : boxes) {
      lists.boxes.insert(lists.boxes.end(), own.begin(), own.end());
      lists.truth_ends.push_back(lists.boxes.size());
    }
    return lists;
  }

  fs::path root_;
  int threads_;
  std::map<std::string, ImagesByClass> splits_;
  std::set<std::string> class_names_;
  std::set<std::string> plain_class_names_;
  Annotations annotations_;
  std::map<std::string, int> images_ending_in_;
  std::multimap<std::string, const AnnotatedImage*> by_ending_;
  std::vector<std::string> faults_;
};

void refuse_existing_lists(const fs::path& folder) {
  std::vector<fs::path> paths{folder / class_names_file};
  for (const char* split : split_names) {
    for (const char* name : list_file_names) paths.push_back(folder / split / name);
  }
  for (const auto& path : paths) {
    if (fs::exists(path))
      throw InputError("{} already holds lists, such as {}; --overwrite replaces them", folder, path);
  }
}

}  // namespace

void lists_command(Invocation& call) {
  fs::path boxes;
  double val_share = 0.1;
  double test_share = 0.2;
  std::int64_t seed = 0;
  bool overwrite = false;
  call.flags.add("boxes", &boxes, "a COCO JSON file, or a folder of such files or of VOC XML files");
  call.flags.add("val_share", &val_share, "of each class, where there are no split folders").range(0, 0.5);
  call.flags.add("test_share", &test_share, "of each class, where there are no split folders").range(0, 0.5);
  call.flags.add("seed", &seed, "of that division").range(0);
  call.flags.add("overwrite", &overwrite, "replace the dataset's lists");
  if (!call.parse()) return;
  const auto& name = call.data.dataset_name;
  if (!is_contained(name) || name.find('/') != std::string::npos)
    throw InputError("--dataset must name a folder under {}", call.data.data_root);
  if (find_benchmark(name) != nullptr)
    throw InputError("{} has official lists: run wsol_data fetch, or choose another name", name);
  if (!call.split.empty())
    throw InputError("lists are made for all splits at once, so that their labels agree; leave out --split");
  call.world.on_root([&] {
    const auto root = dataset_folder(call.data.data_root, name);
    const auto folder = dataset_folder(call.data.metadata_root, root.filename());
    if (!overwrite) refuse_existing_lists(folder);
    ListMaker maker(root, boxes, call.data.worker_threads());
    maker.hold_out(val_share, test_share, seed);
    maker.write(folder);
  });
}

}  // namespace wsol
