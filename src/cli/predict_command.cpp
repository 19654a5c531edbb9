#include "commands.hpp"
#include "wsol/core/log.hpp"
#include "wsol/predict/predict.hpp"

namespace wsol {

Status predict_command(std::span<const std::string> arguments, const Communicator& world) {
  PredictOptions options;
  Flags flags;
  options.add_flags(flags);
  if (wants_help(arguments)) {
    log::info(
        "Usage: [mpirun -np N] wsol_dist predict [--checkpoint FILE|RUN] --output FILE.json\n"
        "         (--images FOLDER | --dataset NAME --split SPLIT)\n\n"
        "Writes a class and a box for each image, as COCO JSON. With no checkpoint, it fits the probe to the images "
        "and\n"
        "boxes their objects. The same command continues a job that was stopped.\n\n"
        "  wsol_dist predict --images photos/ --output boxes.json --save_masks masks/\n"
        "  wsol_dist predict --checkpoint train_log/first --images photos/ --output boxes.json --save_overlays seen/\n"
        "  wsol_dist predict --checkpoint train_log/first --dataset CUB --split train --use_true_class --output "
        "boxes.json\n{}",
        flags.help());
    return Status::success;
  }
  options.given = flags.parse(arguments);
  flags.apply(options.given);
  predict(options, world);
  return Status::success;
}

}  // namespace wsol
