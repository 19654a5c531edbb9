#include "wsol/shards/loader.hpp"

#include <algorithm>
#include <condition_variable>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include "wsol/core/cache.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/images/mirror.hpp"

namespace wsol {

/// Each thread makes whole batches. The mutex is held only to claim one or to hand one over.
class Loader::Workers {
 public:
  Workers(Split split, std::int64_t batch_count, Plan plan, const LoaderOptions& options)
      : split_(std::move(split)), batch_count_(batch_count), plan_(std::move(plan)), options_(options) {
    for (int thread = 0; thread < std::max(options.threads, 1) && thread < batch_count; ++thread) {
      threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    }
  }

  std::optional<Batch> next() {
    const Stopwatch waiting;
    std::unique_lock lock(mutex_);
    if (delivered_ == batch_count_) return std::nullopt;
    changed_.wait(lock, [&] { return finished_.contains(delivered_); });
    auto batch = finished_.extract(delivered_++);
    changed_.notify_all();
    seconds_waited_ += waiting.seconds();
    return batch.mapped().get();
  }

  double seconds_waited() const { return seconds_waited_; }

 private:
  using Pixels = std::vector<std::uint8_t>;

  void work(const std::stop_token& stop) {
    const int ahead = std::max({options_.prefetch_batches, options_.threads, 1});
    std::unique_lock lock(mutex_);
    const auto has_room = [&] { return claimed_ < delivered_ + ahead; };
    while (changed_.wait(lock, stop, has_room) && !stop.stop_requested() && claimed_ < batch_count_) {
      const auto index = claimed_++;
      lock.unlock();
      std::packaged_task<Batch()> task([&] { return load(index, stop); });
      task();
      lock.lock();
      finished_[index] = task.get_future();
      changed_.notify_all();
    }
  }

  Batch load(std::int64_t index, const std::stop_token& stop) const {
    const int side = options_.resize_size;
    const int crop = options_.crop_size;
    Batch batch{plan_(index)};
    batch.pixels.resize(batch.views.size() * crop * crop * 3);
    Pixels resized(std::size_t{3} * side * side);
    auto* out = batch.pixels.data();
    for (const auto& view : batch.views) {
      if (stop.stop_requested()) break;
      if (std::min(view.left, view.top) < 0 || std::max(view.left, view.top) + crop > side) {
        throw Error("a crop of {} at {},{} does not fit an image resized to {}", crop, view.left, view.top, side);
      }
      read_resized(view.image, resized);
      for (int y = view.top; y < view.top + crop; ++y, out += 3 * crop) {
        const auto* row = &resized[std::size_t{3} * ((y * side) + view.left)];
        if (view.is_flipped) {
          mirror_pixels(row, crop, out);
        } else {
          std::copy_n(row, 3 * crop, out);
        }
      }
    }
    return batch;
  }

  void read_resized(std::int64_t image, Pixels& resized) const {
    const int side = options_.resize_size;
    const auto content = options_.cache != nullptr ? split_.content(image) : std::nullopt;
    if (!content) return split_.read_pixels(image, side, resized);
    const auto key = fmt::format("pixels {} {} {}", split_.dataset(), *content, side);
    if (const auto kept = options_.cache->find<Pixels>(key)) {
      resized = *kept;
    } else {
      split_.read_pixels(image, side, resized);
      options_.cache->keep(key, std::make_shared<Pixels>(resized), std::ssize(resized));
    }
  }

  Split split_;
  std::int64_t batch_count_;
  Plan plan_;
  LoaderOptions options_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::int64_t claimed_ = 0;
  std::int64_t delivered_ = 0;
  std::map<std::int64_t, std::future<Batch>> finished_;
  double seconds_waited_ = 0;
  std::vector<std::jthread> threads_;  // Last, so that they end before what they use.
};

Loader::Loader(Split split, std::int64_t batch_count, Plan plan, const LoaderOptions& options)
    : workers_(std::make_unique<Workers>(std::move(split), batch_count, std::move(plan), options)) {}

Loader::~Loader() = default;

std::optional<Batch> Loader::next() { return workers_->next(); }

double Loader::seconds_waited() const { return workers_->seconds_waited(); }

}  // namespace wsol
