#include "wsol/lists/lists.hpp"

#include "bindings.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/text.hpp"
#include "wsol/lists/benchmark.hpp"
#include "wsol/lists/folders.hpp"
#include "wsol/lists/listed_split.hpp"
#include "wsol/lists/mask_rule.hpp"

namespace wsol::python {
namespace {

std::vector<std::string> strings_of(const StringTable& table, std::pair<std::int64_t, std::int64_t> range) {
  std::vector<std::string> strings;
  for (auto index = range.first; index < range.second; ++index) strings.emplace_back(table[index]);
  return strings;
}

nb::tuple boxes_of_image(const SplitLists& lists, std::int64_t image) {
  nb::list boxes;
  for (const auto& box : scaled_boxes(lists, image)) boxes.append(nb::make_tuple(box.x0, box.y0, box.x1, box.y1));
  return nb::tuple(boxes);
}

nb::dict read_split(const std::filesystem::path& metadata_root, const std::string& dataset, const std::string& name) {
  const auto split = read_listed_split(metadata_root, dataset, name);
  const auto& lists = split.lists;
  if (lists.truth_kind == TruthKind::none) {
    throw InputError("{} {} has no boxes or masks to score against", split.dataset, name);
  }
  nb::list boxes;
  nb::list mask_paths;
  std::vector<std::vector<wsol::Corners>> exact_boxes;
  std::vector<std::vector<int>> all_labels;
  std::vector<std::vector<int>> box_labels;
  std::vector<std::pair<int, int>> sizes;
  for (std::int64_t image = 0; image < lists.size(); ++image) {
    sizes.emplace_back(lists.sizes[image].width, lists.sizes[image].height);
    if (lists.has_several_classes())
      all_labels.emplace_back(lists.labels_of(image).begin(), lists.labels_of(image).end());
    if (lists.truth_kind == TruthKind::boxes) {
      boxes.append(boxes_of_image(lists, image));
      exact_boxes.push_back(listed_boxes(lists, image));
      const auto [first, end] = lists.truth_of(image);
      if (lists.has_several_classes())
        box_labels.emplace_back(lists.box_labels.begin() + first, lists.box_labels.begin() + end);
    } else {
      mask_paths.append(strings_of(lists.mask_paths, lists.truth_of(image)));
    }
  }
  nb::dict columns;
  columns["dataset"] = split.dataset;
  columns["ids"] = strings_of(lists.ids, {0, lists.size()});
  columns["labels"] = lists.labels;
  columns["boxes"] = boxes;
  columns["mask_paths"] = mask_paths;
  columns["exact_boxes"] = exact_boxes;
  columns["sizes"] = sizes;
  columns["all_labels"] = all_labels;
  columns["box_labels"] = box_labels;
  columns["class_mask_paths"] = strings_of(lists.class_masks, {0, lists.class_masks.size()});
  columns["class_count"] = split.class_count;
  if (const auto names = dataset_folder(metadata_root, split.dataset) / class_names_file; fs::exists(names)) {
    columns["named_classes"] = split_words(read_text(names), "\r\n").size();
  }
  columns["is_official"] = split.is_official;
  return columns;
}

/// An image's labels, the label of each of its boxes, and those boxes scaled.
using TruthRow = std::tuple<std::vector<int>, std::vector<int>, std::vector<Corners>>;

std::uint64_t fingerprint_of(const std::vector<std::string>& ids, const std::vector<TruthRow>& rows,
                             const std::vector<std::uint64_t>& mask_checksums, bool has_class_masks) {
  SplitLists lists;
  lists.sizes.assign(ids.size(), {map_side, map_side});
  TruthFingerprint fingerprint;
  for (std::size_t image = 0; image < ids.size(); ++image) {
    const auto& [labels, box_labels, scaled] = rows.at(image);
    lists.truth_kind = scaled.empty() ? TruthKind::masks : TruthKind::boxes;
    lists.ids.push_back(ids[image]);
    std::ranges::copy(labels, std::back_inserter(lists.all_labels));
    lists.label_ends.push_back(lists.all_labels.size());
    std::ranges::copy(box_labels, std::back_inserter(lists.box_labels));
    std::ranges::copy(boxes_of(scaled), std::back_inserter(lists.boxes));
    lists.truth_ends.push_back(lists.boxes.size());
    if (has_class_masks) lists.class_masks.push_back("");
    fingerprint.add(lists, image, mask_checksums.at(image));
  }
  return fingerprint.value();
}

nb::object official_lists(const std::string& dataset) {
  const auto* benchmark = find_benchmark(dataset);
  if (benchmark == nullptr) return nb::none();
  nb::list files;
  for (const auto& list : benchmark->lists) files.append(nb::make_tuple(list.file, list.commit, list.blob));
  return nb::make_tuple(benchmark->name, files);
}

using Values = InputArray<std::int32_t, 2>;
using Greys = InputArray<std::uint8_t, 2>;
using MaskArray = OutputArray<std::uint8_t, 2>;
using RuleValues = std::pair<std::vector<int>, std::vector<int>>;

/// Calls `paint(pixels, mask)`. Each array is 224 x 224.
void paint_array(const Values& values, const Greys& greys, bool is_lossy, const MaskArray& array, const auto& paint) {
  if (values.size() != map_pixels || greys.size() != map_pixels || array.size() != map_pixels) {
    throw Error("a mask must be {0}x{0}", map_side);
  }
  const nb::gil_scoped_release released;
  TruthMask mask(array.data(), array.data() + map_pixels);
  paint(MaskPixels{values_of(values), values_of(greys), is_lossy}, mask);
  std::ranges::copy(mask, array.data());
}

void bind_masks(nb::module_& module) {
  const auto values_of_rule = [](const MaskRule& rule) { return RuleValues(rule.foreground, rule.ignored); };
  module.def("make_mask_rule", [=](const std::vector<int>& foreground, const std::vector<int>& ignored) {
    return values_of_rule(make_mask_rule(foreground, ignored));
  });
  module.def("dataset_mask_rule", [=](const fs::path& folder, const RuleValues& given) {
    return values_of_rule(override_rule(read_mask_rule(folder), {given.first, given.second}));
  });
  module.def("paint_instance", [](const Values& values, const Greys& greys, bool is_lossy, const RuleValues& rule,
                                  const MaskArray& array) {
    std::optional<std::string> doubt;
    paint_array(values, greys, is_lossy, array, [&](const MaskPixels& pixels, TruthMask& mask) {
      doubt = paint_instance(pixels, {rule.first, rule.second}, mask);
    });
    return doubt;
  });
  module.def("paint_ignored", [](const Values& values, const Greys& greys, bool is_lossy, const MaskArray& array) {
    paint_array(values, greys, is_lossy, array, paint_ignored);
  });
}

}  // namespace

void bind_lists(nb::module_& module) {
  bind_masks(module);
  module.def("read_split", read_split);
  module.def("dataset_folder", dataset_folder);
  module.def("fingerprint", fingerprint_of);
  module.def("official_lists", official_lists);
  module.def("nearest_sources", nearest_sources);
}

}  // namespace wsol::python
