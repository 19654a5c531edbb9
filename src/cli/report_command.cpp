#include <vector>

#include "commands.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/dist/job.hpp"
#include "wsol/report/report.hpp"
#include "wsol/train/localizer.hpp"

namespace wsol {

ReportOptions report_options_with_models() { return {.threads = cores_of_rank(), .reopen_model = reopen_model_source}; }

Status report_command(std::span<const std::string> arguments, const Communicator& world) {
  auto options = report_options_with_models();
  Flags flags;
  options.add_flags(flags);
  if (wants_help(arguments)) {
    log::info(
        "Usage: wsol_dist report RUN... [--flag value]...\n\n"
        "Writes one HTML file that needs no network. A RUN is a run folder, a result file or a sweep folder.\n"
        "For a file of predictions, the page shows its least certain boxes to review.\n\n"
        "  wsol_dist report boxes.json\n"
        "  wsol_dist report train_log/first --save_overlays overlays/\n"
        "  wsol_dist report train_log/*/ --columns iou30 iou50 iou70 top1 --scores absolute --output table.tex\n{}",
        flags.help());
    return Status::success;
  }
  std::vector<std::string> inputs;
  flags.apply(flags.parse(arguments, &inputs));
  world.on_root([&] {
    const auto output = write_report({inputs.begin(), inputs.end()}, options);
    log::info("Report: {}", fs::absolute(output).lexically_normal().string());
  });
  return Status::success;
}

}  // namespace wsol
