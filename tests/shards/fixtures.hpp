#pragma once

#include <fstream>

#include "support/support.hpp"
#include "wsol/images/image.hpp"
#include "wsol/shards/shapes.hpp"

namespace wsol::test {

/// The default roots, under `folder`.
inline DataOptions roots_in(const fs::path& folder, const std::string& dataset = "") {
  return {.dataset_name = dataset,
          .data_root = folder / "dataset",
          .metadata_root = folder / "metadata",
          .shard_root = folder / "shards",
          .workers = 2,
          .images_per_shard = 8};
}

/// 30 train, 10 val and 20 test images.
inline DataOptions small_shapes(const fs::path& folder, TruthKind truth = TruthKind::boxes,
                                const std::string& name = "Shapes") {
  return generate_shapes(
      roots_in(folder),
      {.name = name, .truth = truth, .train_images = 30, .val_images = 10, .test_images = 20, .image_side = 32});
}

/// An image file of one grey level.
inline std::string flat_image(ImageSize size, int level, const std::string& extension = ".png") {
  return encode_image(std::vector<std::uint8_t>(std::size_t{1} * size.width * size.height, level), size, extension);
}

inline std::vector<std::uint8_t> pixels_of(const Split& split, std::int64_t image, int side = 16) {
  std::vector<std::uint8_t> rgb(std::size_t{3} * side * side);
  split.read_pixels(image, side, rgb);
  return rgb;
}

/// What a split gives of every image.
inline std::pair<std::uint64_t, std::vector<std::vector<std::uint8_t>>> content_of(const Split& split, int side = 16) {
  std::vector<std::vector<std::uint8_t>> all;
  all.reserve(split.size());
  for (std::int64_t image = 0; image < split.size(); ++image) all.push_back(pixels_of(split, image, side));
  return {split.fingerprint(), all};
}

/// Sorted.
inline std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> paths(fs::directory_iterator(folder), {});
  std::ranges::sort(paths);
  return paths;
}

inline void replace_in_file(const fs::path& path, const std::string& from, const std::string& to) {
  auto text = read_file(path);
  ASSERT_NE(text.find(from), std::string::npos) << from;
  write_file(path, text.replace(text.find(from), from.size(), to));
}

/// In place, as a failing disk would.
inline void flip_byte(const fs::path& path, std::size_t offset) {
  const auto flipped = static_cast<char>(~read_file(path).at(offset));
  std::fstream(path, std::ios::in | std::ios::out | std::ios::binary)
      .seekp(static_cast<std::streamoff>(offset))
      .put(flipped);
}

}  // namespace wsol::test
