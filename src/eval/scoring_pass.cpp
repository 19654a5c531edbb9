#include "scoring_pass.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <tuple>

#include "wsol/core/parallel.hpp"

namespace wsol {
namespace {

struct Job {
  std::int64_t image;
  std::int64_t position;
  std::shared_ptr<const MapBatch> batch;
};

/// Images on their way from the source's thread to the workers.
class JobQueue {
 public:
  explicit JobQueue(std::int64_t enough) : enough_(enough) {}

  /// Waits until few enough are left to ask for another batch. False once the queue is closed.
  bool wait_for_room() {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return is_closed_ || std::ssize(jobs_) <= enough_; });
    return !is_closed_;
  }

  void push(ImageRange images, const std::shared_ptr<const MapBatch>& batch) {
    const std::scoped_lock lock(mutex_);
    for (std::int64_t i = 0; i < images.count; ++i) jobs_.push_back({images.first + i, i, batch});
    has_job_.notify_all();
  }

  /// Nothing once the queue is closed.
  std::optional<Job> pop() {
    std::unique_lock lock(mutex_);
    has_job_.wait(lock, [&] { return is_closed_ || !jobs_.empty(); });
    if (is_closed_) return std::nullopt;
    auto job = std::move(jobs_.front());
    jobs_.pop_front();
    if (std::ssize(jobs_) == enough_) has_room_.notify_one();
    return job;
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
    has_job_.notify_all();
    has_room_.notify_all();
  }

 private:
  std::int64_t enough_;
  std::mutex mutex_;
  std::condition_variable has_job_;
  std::condition_variable has_room_;
  std::deque<Job> jobs_;
  bool is_closed_ = false;
};

}  // namespace

void visit_images(const Split& split, MapSource& source, const std::vector<ImageRange>& batches, int threads,
                  const VisitImage& visit) {
  source.begin(split, batches);
  if (batches.empty()) return;
  std::int64_t images = 0;
  for (const auto& batch : batches) images += batch.count;
  JobQueue queue(std::max<std::int64_t>(batches.front().count, 2 * threads));

  // Jobs are taken in order, so whichever fails first, all earlier ones finish, and the earliest failure is reported.
  std::mutex failure_mutex;
  std::exception_ptr failure;
  std::int64_t failed_image = split.size();
  const auto work = [&](std::int64_t /*index*/, int worker) {
    const auto job = queue.pop();
    try {
      if (job) visit(job->image, *job->batch, job->position, worker);
    } catch (...) {
      queue.close();
      const std::scoped_lock lock(failure_mutex);
      if (job->image < failed_image) std::tie(failed_image, failure) = std::pair(job->image, std::current_exception());
    }
  };
  auto workers = std::async(std::launch::async, [&] {
    try {
      parallel_for(images, threads, work);
    } catch (...) {  // A thread could not start.
      queue.close();
      throw;
    }
  });
  try {
    for (const auto& batch : batches) {
      if (!queue.wait_for_room()) break;
      queue.push(batch, std::make_shared<const MapBatch>(source.next()));
    }
  } catch (...) {
    queue.close();
    throw;  // The future's destructor waits for the workers.
  }
  workers.get();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace wsol
