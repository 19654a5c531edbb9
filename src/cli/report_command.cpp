#include <vector>

#include "commands.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/dist/job.hpp"
#include "wsol/report/report.hpp"
#include "wsol/train/model_source.hpp"

namespace wsol {

Status report_command(std::span<const std::string> arguments, const Communicator& world) {
  ReportOptions options{.threads = cores_of_rank(), .reopen_model = reopen_model_source};
  Flags flags;
  options.add_flags(flags);
  if (wants_help(arguments)) {
    log::info(
        "Usage: wsol_dist report RUN... [--flag value]...\n\n"
        "Writes one HTML file that needs no network. A RUN is a run folder, a result file or a sweep folder.\n\n"
        "  wsol_dist report train_log/first --save_overlays overlays/\n"
        "  wsol_dist report train_log/*/ --output table.tex\n{}",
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
