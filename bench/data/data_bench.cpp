// Our side of run.py: opens a train split, loads batches from it, and prints what that cost.

#include <array>
#include <ctime>

#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/core/random.hpp"
#include "wsol/dist/job.hpp"
#include "wsol/shards/loader.hpp"

namespace wsol {
namespace {

constexpr int batch_size = 32;
constexpr int resize_size = 256;
constexpr int crop_size = 224;

/// Training does this on its device. The reference's loader does it itself, so it is timed here too.
void normalize(const Batch& batch, std::vector<float>& floats) {
  constexpr std::size_t row = 3 * crop_size;
  std::array<float, row> scale{};
  std::array<float, row> shift{};
  for (std::size_t i = 0; i < row; ++i) {
    const float deviation = std::array{0.229F, 0.224F, 0.225F}[i % 3];
    scale[i] = 1 / (255 * deviation);
    shift[i] = -std::array{0.485F, 0.456F, 0.406F}[i % 3] / deviation;
  }
  floats.resize(batch.pixels.size());
  for (std::size_t start = 0; start < floats.size(); start += row) {
    const auto* in = &batch.pixels[start];
    auto* out = &floats[start];
    for (std::size_t i = 0; i < row; ++i) out[i] = (static_cast<float>(in[i]) * scale[i]) + shift[i];
  }
}

/// The CPU seconds of all threads for one image.
double load(const Split& split, int batches, bool to_floats) {
  const auto plan = [&](std::int64_t batch) {
    RandomStream random(0, "bench", {batch});
    const auto offset = [&] { return static_cast<int>(random.below(resize_size - crop_size + 1)); };
    std::vector<View> views(batch_size);
    for (auto& view : views) view = {random.below(split.size()), offset(), offset(), random.chance(0.5)};
    return views;
  };
  std::vector<float> floats;
  const auto start = std::clock();
  Loader loader(split, batches, plan, {resize_size, crop_size});
  while (const auto batch = loader.next()) {
    if (to_floats) normalize(*batch, floats);
  }
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / (batches * batch_size);
}

}  // namespace
}  // namespace wsol

int main(int argc, char** argv) {
  using namespace wsol;
  return run_job([&](const Communicator& world) {
    DataOptions options;
    int batches = 20;
    bool to_floats = false;
    Flags flags;
    options.add_flags(flags);
    flags.add("batches", &batches, "of 32 images").range(1);
    flags.add("to_floats", &to_floats, "also normalise the pixels");
    flags.apply(flags.parse(std::vector<std::string>(argv + 1, argv + argc)));
    const Stopwatch opening;
    const auto split = open_split(options, {"train", resize_size}, world);
    const double open_seconds = opening.seconds();
    log::info("{} {}", open_seconds, load(split, batches, to_floats));
    return Status::success;
  });
}
