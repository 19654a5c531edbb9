#include "run_monitor.hpp"

#include "wsol/core/log.hpp"
#include "wsol/eval/overlay.hpp"
#include "wsol/metrics/unmeasured.hpp"
#include "wsol/shards/pictures.hpp"
#include "wsol/train/run_progress.hpp"

namespace wsol {
namespace {

constexpr double seconds_between_progress_files = 5;
constexpr std::int64_t watched_images = 4;

/// Of the same images in every epoch, spread over the split so that their classes differ.
std::vector<std::pair<std::string, std::string>> watched_overlays(const Result& result, const Split& val,
                                                                  MapSource& source, int side) {
  const auto count = std::min(watched_images, val.size());
  std::vector<std::int64_t> chosen(count);
  for (std::int64_t place = 0; place < count; ++place) chosen[place] = place * val.size() / count;
  const auto images = val.select(chosen).scored_classes();
  const auto maps = read_all_maps(source, images);
  std::vector<std::pair<std::string, std::string>> files;
  for (std::int64_t image = 0; image < count; ++image) {
    const auto drawn = draw_overlay(read_picture(images, image, side), maps[image], images, image, result.rule,
                                    result.quality_threshold);
    files.emplace_back(fmt::format("val/image_{}", image + 1), contact_sheet(drawn.panels, {}, 2, ".png"));
  }
  return files;
}

}  // namespace

RunMonitor::RunMonitor(const TrainConfig& config, const RunState& start, std::int64_t steps_per_epoch, bool is_root)
    : folder_(config.run.folder()),
      epochs_(config.epochs),
      steps_per_epoch_(steps_per_epoch),
      is_root_(is_root),
      steps_done_((start.epochs_done * steps_per_epoch) + start.batches_done) {
  if (!is_root) return;
  save_progress();
  const bool has_validated = !start.history.empty() && start.batches_done == 0;
  if (config.run.tensorboard) survive([&] { events_.emplace(folder_, EventLog::Start{steps_done_, has_validated}); });
}

void RunMonitor::note_step(double rate, std::int64_t batch_size) {
  if (!is_root_) return;
  ++steps_done_;
  if (++steps_timed_ > 0) step_seconds_ += since_step_.seconds();
  since_step_ = {};
  if (events_) steps_without_loss_.push_back({unix_time_now(), rate, batch_size});
  if (since_progress_.seconds() >= seconds_between_progress_files) save_progress();
}

void RunMonitor::note_losses(std::span<const StepLoss> losses) {
  if (!events_) return;
  const auto steps = std::exchange(steps_without_loss_, {});
  std::vector<EventLog::Entry> entries;
  std::int64_t images = 0;
  for (std::int64_t i = 0; i < std::ssize(steps); ++i) {
    const auto& [time, rate, batch_size] = steps[i];
    entries.push_back(
        {steps_done_ - std::ssize(steps) + i + 1,
         time,
         {{"train/loss", losses[i].total / static_cast<double>(batch_size)}, {"train/learning_rate", rate}}});
    for (const auto& [name, sum] : losses[i].terms)
      entries.back().scalars.emplace_back("train/loss/" + name, sum / static_cast<double>(batch_size));
    images += batch_size;
  }
  // Only now has the device caught up, so this is the one moment at which a rate is true.
  entries.back().scalars.emplace_back("train/images_per_second", static_cast<double>(images) / since_losses_.seconds());
  since_losses_ = {};
  survive([&] { events_->write(entries); });
}

void RunMonitor::note_validation(const Result& result, double seconds, const Split& val, MapSource& source, int side) {
  if (!is_root_) return;
  validation_seconds_ = seconds;
  save_progress();
  if (events_) {
    EventLog::Entry entry{steps_done_, unix_time_now()};
    if (measured_localization(result)) entry.scalars.emplace_back("val/" + result.metric, result.localization);
    for (const auto& score : result.scores) entry.scalars.emplace_back("val/" + score.name, score.value);
    if (result.classification) entry.scalars.emplace_back("val/Classification", *result.classification);
    if (measured_localization(result)) survive([&] { entry.png_images = watched_overlays(result, val, source, side); });
    survive([&] { events_->write({entry}); });
  }
  since_step_ = since_losses_ = {};
}

void RunMonitor::save_progress() {
  const auto per_epoch = static_cast<double>(steps_per_epoch_);
  RunProgress progress{epochs_, static_cast<double>(steps_done_) / per_epoch};
  if (steps_timed_ > 0) {
    progress.seconds_per_epoch = (step_seconds_ / static_cast<double>(steps_timed_) * per_epoch) + validation_seconds_;
  }
  survive([&] { write_run_progress(folder_, progress); });
  since_progress_ = {};
}

void RunMonitor::survive(const std::function<void()>& write) {
  try {
    write();
  } catch (const std::exception& error) {
    if (!std::exchange(has_warned_, true)) log::warn("the run's progress may not be shown: {}", describe(error).what());
  }
}

}  // namespace wsol
