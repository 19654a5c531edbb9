#include "image_set.hpp"

#include <algorithm>
#include <future>
#include <numeric>

#include "wsol/core/digest.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/core/text.hpp"
#include "wsol/images/orientation.hpp"
#include "wsol/shards/pictures.hpp"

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
  if (std::ranges::count(above, real) > 0 || fs::exists(folder / prediction_mark)) return;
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

std::uint64_t file_stamp(const fs::path& file) {
  std::error_code absent;
  return Digest()
      .add(fs::file_size(file, absent))
      .add(fs::last_write_time(file, absent).time_since_epoch().count())
      .value();
}

ImageSet::ImageSet(fs::path folder, const Communicator& group) : folder_(std::move(folder)) {
  group.on_root([&] { names_ = sorted_image_names(folder_); });
  broadcast_values(names_.bytes, group);
  broadcast_values(names_.ends, group);
}

std::uint64_t ImageSet::stamp(std::int64_t batch) const {
  Digest digest;
  for (const auto image : images_of(batch)) {
    digest.add_all(name(image));
    if (split_) digest.add(split_->content(image).value_or(0)).add_all(split_->labels(image));
    digest.add(file_stamp(file(image)));
  }
  return digest.value();
}

LoadedBatch ImageSet::load(std::int64_t batch, int side, int threads) const {
  const auto count = std::min(batch_size, size() - (batch * batch_size));
  const auto image_bytes = std::size_t{3} * side * side;
  LoadedBatch loaded{batch, stamp(batch), std::vector<std::uint8_t>(count * image_bytes), std::vector<ImageSize>(count),
                     std::vector<std::string>(count)};
  parallel_for(count, threads, [&](std::int64_t place, int /*worker*/) {
    const auto rgb = std::span(loaded.pixels).subspan(place * image_bytes, image_bytes);
    try {
      if (split_) {
        split_->read_pixels(loaded.image(place), side, rgb);
        loaded.sizes[place] = split_->image_size(loaded.image(place));
      } else {
        const auto upright = read_upright(file(loaded.image(place)));
        resize_image(upright, side, rgb);
        loaded.sizes[place] = upright.size;
      }
    } catch (const InputError& error) {
      loaded.errors[place] = error.what();
    }
  });
  return loaded;
}

Picture ImageSet::picture(std::int64_t image, int side) const {
  return split_ ? read_picture(*split_, image, side) : picture_of(read_upright(file(image)));
}

void ImageSet::share_out(const std::string& task, const std::vector<std::int64_t>& batches, int side, int threads,
                         const std::function<std::string(const LoadedBatch&)>& work,
                         const std::function<void(std::int64_t, const std::string&)>& collect,
                         const Communicator& group) const {
  const auto start_loading = [&](std::size_t place) {
    return place < batches.size() ? std::async(std::launch::async, &ImageSet::load, this, batches[place], side, threads)
                                  : std::future<LoadedBatch>();
  };
  const auto count_of = [&](std::int64_t batch) { return std::min(batch_size, size() - (batch * batch_size)); };
  Progress progress(task,
                    std::transform_reduce(batches.begin(), batches.end(), std::int64_t{0}, std::plus(), count_of));
  auto next = start_loading(group.rank());
  for (std::size_t first = 0; first < batches.size(); first += group.size()) {
    std::string own;
    group.together([&] {
      if (!next.valid()) return;
      const auto batch = next.get();
      next = start_loading(first + group.size() + group.rank());
      own = work(batch);
    });
    const auto of_ranks = group.all_gather(own);
    group.on_root([&] {
      for (std::size_t rank = 0; rank < of_ranks.size() && first + rank < batches.size(); ++rank) {
        collect(batches[first + rank], of_ranks[rank]);
        progress.advance(count_of(batches[first + rank]));
      }
    });
  }
}

}  // namespace wsol::prediction
