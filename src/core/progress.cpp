#include "wsol/core/progress.hpp"

#include <algorithm>
#include <cmath>

#include "wsol/core/log.hpp"

namespace wsol {

std::string format_duration(double seconds) {
  const auto whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

Progress::Progress(std::string task, std::int64_t total, std::string unit, std::int64_t done)
    : task_(std::move(task)), unit_(std::move(unit)), total_(total), done_earlier_(done), done_(done) {}

Progress::~Progress() {
  if (log::is_interactive()) log::redraw("");
}

void Progress::advance(std::int64_t amount) {
  constexpr int bar_width = 20;
  const std::scoped_lock lock(mutex_);
  done_ = std::min(done_ + amount, total_);
  const bool line_is_due = since_line_.seconds() >= 30;
  const bool bar_is_due = log::is_interactive() && since_bar_.seconds() >= 0.1;
  if (done_ <= done_earlier_ || (!line_is_due && !bar_is_due)) return;

  const double rate = static_cast<double>(done_ - done_earlier_) / since_start_.seconds();
  const auto figures = fmt::format("{}/{}  {:.1f} {}/s  {} left", done_, total_, rate, unit_,
                                   format_duration(static_cast<double>(total_ - done_) / rate));
  if (line_is_due) {
    log::info("{}  {}", task_, figures);
    since_line_ = {};
  }
  if (bar_is_due) {
    log::redraw(fmt::format("{} [{:<{}}] {}", task_, std::string(done_ * bar_width / total_, '='), bar_width, figures));
    since_bar_ = {};
  }
}

}  // namespace wsol
