#include "fixtures.hpp"

#include <fmt/format.h>

#include <opencv2/imgcodecs.hpp>

namespace wsol::test {

DataOptions toy_options(const fs::path& folder) {
  return {.dataset_name = "Toy",
          .data_root = folder / "dataset",
          .metadata_root = folder / "metadata",
          .shard_root = folder / "shards"};
}

void write_png(const fs::path& path, const std::vector<int>& values, int bits, int channels) {
  cv::Mat pixels;
  cv::Mat(values).reshape(channels, map_side).convertTo(pixels, bits == 8 ? CV_8U : CV_16U);
  fs::create_directories(path.parent_path());
  cv::imwrite(path, pixels);
}

void write_toy(const fs::path& folder, int images, TruthKind truth, int classes, int empty_class) {
  const bool has_masks = truth == TruthKind::masks;
  if (has_masks) {
    const auto mask = box_map(true_box, 255, 0);
    write_png(folder / "dataset/Toy/box.png", {mask.begin(), mask.end()}, 8);
    write_png(folder / "dataset/Toy/none.png", std::vector<int>(map_pixels), 8);
  }
  std::map<std::string, std::string> lists;
  for (int image = 0; image < images; ++image) {
    const int label = image % classes;
    const auto id = fmt::format("c{}/{}.jpg", label, image);
    const auto* masks = label == empty_class ? ",none.png,none.png\n" : ",box.png,none.png\n";
    lists["image_ids.txt"] += id + "\n";
    lists["class_labels.txt"] += fmt::format("{},{}\n", id, label);
    lists["image_sizes.txt"] += has_masks ? "" : id + ",224,224\n";
    lists["localization.txt"] += id + (has_masks ? masks : ",50,50,149,149\n");
  }
  for (const auto& [name, text] : lists) {
    for (const char* split : {"val", "test"}) write_file(folder / "metadata/Toy" / split / name, text);
  }
}

Split open_toy(const fs::path& folder, const std::string& split, const Communicator& group) {
  return open_split(toy_options(folder), {.name = split}, group);
}

MadeMaps MadeMaps::cluttered(double clutter, std::uint64_t seed) {
  MadeMaps maps;
  maps.map_of = [=](std::int64_t image) {
    RandomStream random(seed, "clutter", {image});
    auto map = smooth_map(random, 7);
    const auto object = box_map(true_box, 1, 0);
    for (int i = 0; i < map_pixels; ++i) map[i] = (clutter * map[i]) + ((1 - clutter) * object[i]);
    return map;
  };
  maps.labels_of = [=](std::int64_t image) {
    const auto order = RandomStream(seed, "labels", {image}).permutation(6);
    return std::vector<int>(order.begin(), order.begin() + 5);
  };
  return maps;
}

MadeMaps MadeMaps::of(const std::vector<ScoreMap>& maps) {
  MadeMaps made;
  made.map_of = [maps](std::int64_t image) { return maps[image % maps.size()]; };
  return made;
}

void MadeMaps::begin(const Split& /*split*/, std::vector<ImageRange> batches) { batches_ = std::move(batches); }

MapBatch MadeMaps::next() {
  const auto images = batches_.at(0);
  batches_.erase(batches_.begin());
  MapBatch batch{[this, images](std::int64_t position, ScoreMap& map) { map = map_of(images.first + position); }};
  for (int i = 0; labels_of && i < images.count; ++i) batch.ranked_labels.push_back(labels_of(images.first + i));
  return batch;
}

Result evaluate_maps(const Split& split, MadeMaps maps, const EvalOptions& options) {
  return evaluate(split, maps, options, {});
}

std::string stored_form(const Result& result, const fs::path& scratch) {
  write_result(scratch.string() + ".json", result);
  return read_file(scratch.string() + ".json") + read_file(scratch.string() + ".images.csv");
}

}  // namespace wsol::test
