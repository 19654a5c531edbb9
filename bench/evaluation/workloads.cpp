#include "workloads.hpp"

#include <algorithm>

#include "metrics/sample_maps.hpp"
#include "wsol/images/image.hpp"
#include "wsol/lists/lists.hpp"
#include "wsol/maps/npy.hpp"
#include "wsol/metrics/normalize.hpp"
#include "wsol/shards/shapes.hpp"
#include "wsol/shards/split.hpp"

namespace wsol::bench {
namespace {

void write_box_lists(const DataOptions& data, int images) {
  SplitLists lists{.truth_kind = TruthKind::boxes};
  for (int image = 0; image < images; ++image) {
    RandomStream random(0, "truth", {image});
    const auto corner = [&](int least) { return least + static_cast<int>(random.below(90)); };
    lists.ids.push_back(fmt::format("{}/{}.jpg", image % 200, image));
    lists.labels.push_back(image % 200);
    lists.sizes.push_back({map_side, map_side});
    lists.boxes.push_back({corner(0), corner(0), corner(130), corner(130)});
    lists.truth_ends.push_back(image + 1);
  }
  write_lists(lists, data.metadata_root / data.dataset_name / "test");
}

}  // namespace

Maps random_maps(int side) {
  return [side](int image) {
    RandomStream random(0, "map", {image});
    return test::smooth_map(random, side);
  };
}

Maps maps_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".npy") files.push_back(entry.path());
  }
  if (files.empty()) throw InputError("{} has no .npy files", folder);
  std::ranges::sort(files);
  return [files](int image) {
    RawMap raw;
    read_npy(files[image % files.size()], raw);
    ScoreMap map;
    normalize_map(raw.values, raw.height, raw.width, Normalization::minmax, map);
    return map;
  };
}

Workload write_workload(const fs::path& folder, TruthKind truth, int images, int distinct, const Maps& maps) {
  fs::remove_all(folder);
  // The reference knows datasets by these names alone.
  const Workload workload{folder,
                          {.dataset_name = truth == TruthKind::masks ? "OpenImages" : "CUB",
                           .data_root = folder / "dataset",
                           .metadata_root = folder / "metadata",
                           .shard_root = folder / "shards"}};
  if (truth == TruthKind::masks) {
    generate_shapes(workload.data, {.name = "OpenImages",
                                    .truth = truth,
                                    .train_images = 0,
                                    .val_images = 0,
                                    .test_images = images,
                                    .image_side = 400});
  } else {
    write_box_lists(workload.data, images);
  }
  const auto split = workload.open();
  for (int image = 0; image < images; ++image) {
    const auto file = workload.map_file(split.id(image));
    if (image < distinct) {
      write_npy(file, maps(image));
    } else {
      fs::create_directories(file.parent_path());
      fs::create_hard_link(workload.map_file(split.id(image % distinct)), file);
    }
  }
  return workload;
}

}  // namespace wsol::bench
