#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "wsol/shards/split.hpp"

namespace wsol {

class Cache;

/// How to make one input: resize the image to a square, cut out a square at (left, top), then perhaps mirror it.
struct View {
  std::int64_t image = 0;
  int left = 0;
  int top = 0;
  bool is_flipped = false;
};

struct Batch {
  std::vector<View> views;
  std::vector<std::uint8_t> pixels;  ///< views x crop_size x crop_size x 3, RGB.
};

struct LoaderOptions {
  int resize_size = 224;
  int crop_size = 224;
  int threads = 1;
  int prefetch_batches = 3;  ///< More hides longer stalls of the file system, and costs their memory.
  Cache* cache = nullptr;    ///< For the resized images, if they will be read again.
};

/// Reads, decodes and crops batches on background threads, ahead of their use.
class Loader {
 public:
  /// The views of batch `index`, which may be none. Called from any thread.
  using Plan = std::function<std::vector<View>(std::int64_t index)>;

  Loader(Split split, std::int64_t batch_count, Plan plan, const LoaderOptions& options);
  ~Loader();

  /// Batches 0, 1, ... in order, then nothing. Rethrows the error of a batch when its turn comes.
  std::optional<Batch> next();
  /// The time that `next` has spent waiting.
  double seconds_waited() const;

 private:
  class Workers;
  std::unique_ptr<Workers> workers_;
};

}  // namespace wsol
