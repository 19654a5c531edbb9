#include <vector>

#include "commands.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/log.hpp"
#include "wsol/report/figure.hpp"

namespace wsol {

Status figure_command(std::span<const std::string> arguments, const Communicator& world) {
  FigureOptions options{.common = report_options_with_models()};
  options.common.output = "figure.pdf";
  Flags flags;
  options.add_flags(flags);
  if (wants_help(arguments)) {
    log::info(
        "Usage: wsol_dist figure RUN... [--flag value]...\n\n"
        "Draws a figure for a paper. A RUN is a run folder, a result file or a sweep folder, and all are of one "
        "split.\n\n"
        "  wsol_dist figure train_log/cam train_log/adl ours.json --choose difference --rows 6 --output maps.pdf\n"
        "  wsol_dist figure train_log/*/ --kind curves --ious 50 --output curves.pdf\n{}",
        flags.help());
    return Status::success;
  }
  std::vector<std::string> inputs;
  const auto given = flags.parse(arguments, &inputs);
  flags.apply(given);
  if (given.contains("image_ids") && (given.contains("choose") || given.contains("rows"))) {
    throw InputError("--image_ids names the images, so --choose and --rows do not apply");
  }
  world.on_root([&] {
    log::info("Caption: {}", write_figure({inputs.begin(), inputs.end()}, options));
    log::info("Figure: {}", fs::absolute(options.common.output).lexically_normal().string());
  });
  return Status::success;
}

}  // namespace wsol
