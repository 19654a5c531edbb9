#include <algorithm>
#include <cmath>

#include "status_parts.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/eval/result.hpp"
#include "wsol/metrics/unmeasured.hpp"
#include "wsol/records/layout.hpp"
#include "wsol/train/history.hpp"
#include "wsol/train/run_progress.hpp"

namespace wsol::status {
namespace {

std::string validation_line(const History& history) {
  const auto last = std::ranges::find(history.rbegin(), history.rend(), "val", &EpochRecord::split);
  if (last == history.rend()) return "not validated yet";
  const auto& best = best_validation(history);
  const auto figure = last->localization ? &EpochRecord::localization : &EpochRecord::classification;
  return fmt::format("val {} {:.2f} after epoch {}; the best was {:.2f}, after epoch {}",
                     last->localization ? "localization" : "classification", ((*last).*figure).value_or(0), last->epoch,
                     (best.*figure).value_or(0), best.epoch);
}

std::string training_line(const RunProgress& progress) {
  const double epochs_left = progress.epochs - progress.epochs_done;
  if (epochs_left <= 0)
    return fmt::format("all {} epochs are trained; the last validation and the test are left", progress.epochs);
  const double whole_epochs = std::floor(progress.epochs_done);
  const auto place =
      fmt::format("{:.0f}% through epoch {:.0f} of {}", std::floor(100 * (progress.epochs_done - whole_epochs)),
                  whole_epochs + 1, progress.epochs);
  if (!progress.seconds_per_epoch) return place + "; too early to tell the time left";
  return fmt::format("{}; about {} of training left, and then the test", place,
                     format_duration(epochs_left * *progress.seconds_per_epoch));
}

}  // namespace

Lines of_run(const fs::path& folder) {
  const RunLayout run{folder};
  const auto holder = FolderLock::holder_of(folder);
  if (!holder && fs::exists(run.result)) {
    const auto result = read_result(run.result);
    return {"finished", fmt::format("{} {}", result.split, localization_in_words(result))};
  }
  Lines lines{holder ? fmt::format("running ({})", *holder) : "not running; --resume continues it"};
  const auto progress = read_run_progress(folder);
  if (progress) lines.push_back(training_line(*progress));
  if (holder && !progress) lines.emplace_back("preparing its data and network");
  if (fs::exists(run.metrics)) lines.push_back(validation_line(read_history(run.metrics)));
  if (const auto last = last_log_line(folder); !holder && !last.empty()) lines.push_back("its log ends: " + last);
  return lines;
}

}  // namespace wsol::status
