#include "image_set.hpp"

#include <algorithm>
#include <numeric>

#include "wsol/core/limits.hpp"
#include "wsol/core/text.hpp"
#include "wsol/images/image.hpp"

namespace wsol::prediction {
namespace {

/// Includes what cameras write and we cannot decode, so that those are listed as unreadable and not passed over.
bool is_named_as_an_image(const fs::path& path) {
  static const auto endings =
      split_words(".jpg .jpeg .jfif .png .gif .bmp .webp .tif .tiff .heic .heif .avif .jxl .jp2 .ppm .pgm .dng");
  return std::ranges::count(endings, lowercase(path.extension().native())) > 0;
}

/// `above` are the folders on the way here, to one of which a link may lead back.
void add_images(const fs::path& folder, const std::string& prefix, std::vector<fs::path> above, StringTable& names) {
  const auto real = fs::canonical(folder);
  if (std::ranges::count(above, real) > 0 || fs::exists(folder / overlay_mark)) return;
  above.push_back(real);
  for (const auto& entry : fs::directory_iterator(folder)) {
    const auto name = entry.path().filename().string();
    if (name.starts_with('.')) continue;
    if (std::error_code broken; entry.is_directory(broken)) {
      add_images(entry, prefix + name + '/', above, names);
    } else if (is_named_as_an_image(name)) {
      names.push_back(prefix + name);
    }
  }
}

StringTable sorted_image_names(const fs::path& folder) {
  if (std::error_code absent; !fs::is_directory(folder, absent))
    throw InputError("--images {} is not a folder", folder);
  StringTable found;
  try {
    add_images(folder, "", {}, found);
  } catch (const fs::filesystem_error& error) {
    throw InputError("cannot list {}: {}", error.path1(), error.code().message());
  }
  if (found.size() == 0) throw InputError("--images {} holds no JPEG, PNG, GIF, BMP, WebP or TIFF file", folder);
  std::vector<std::int64_t> order(found.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::int64_t place) { return found[place]; });
  StringTable sorted;
  sorted.bytes.reserve(found.bytes.size());
  for (const auto place : order) sorted.push_back(found[place]);
  return sorted;
}

template <typename Value>
void broadcast_values(std::vector<Value>& values, const Communicator& group) {
  auto count = values.size();
  group.broadcast(std::as_writable_bytes(std::span(&count, 1)));
  values.resize(count);
  group.broadcast(std::as_writable_bytes(std::span(values)));
}

}  // namespace

ImageSet::ImageSet(fs::path folder, const Communicator& group) : folder_(std::move(folder)) {
  group.on_root([&] { names_ = sorted_image_names(folder_); });
  broadcast_values(names_.bytes, group);
  broadcast_values(names_.ends, group);
}

ImageSize ImageSet::read(std::int64_t image, int side, std::span<std::uint8_t> rgb) const {
  if (split_) {
    split_->read_pixels(image, side, rgb);
    return split_->image_size(image);
  }
  const auto path = folder_ / names_[image];
  check_file_size(path, max_image_bytes);
  const auto decoded = decode_image(read_file(path), path.string());
  resize_image(decoded, side, rgb);
  return decoded.size;
}

}  // namespace wsol::prediction
