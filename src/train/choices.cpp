#include "wsol/train/choices.hpp"

#include "wsol/core/log.hpp"
#include "wsol/train/batch_plan.hpp"

namespace wsol {

void settle_choices(TrainConfig& config, const Device& device, int ranks, const Settings& earlier) {
  config.run.device = device.name();
  if (config.precision == "auto") {
    config.precision = device.has_native_bf16 ? "bf16" : "fp32";
    if (earlier.contains("precision")) config.precision = earlier.at("precision");
  }
  if (const int per_rank = std::exchange(config.batch_size_per_rank, 0); per_rank > 0) {
    config.batch_size = earlier.contains("batch_size") ? std::stoi(earlier.at("batch_size")) : per_rank * ranks;
    if (config.batch_size != per_rank * ranks) {
      log::warn("--batch_size_per_rank applies when a run starts; this one keeps its batch of {}", config.batch_size);
    }
  }
}

std::vector<std::string> cautions(const TrainConfig& config, int ranks) {
  constexpr int least_images_for_a_gpu = 8;
  const bool is_on_gpus = config.run.device == "cuda";
  std::vector<std::string> lines;
  if (config.is_untuned) {
    lines.push_back(
        fmt::format("--lr {} and the method's defaults are untuned for this case; wsol_dist sweep tunes them",
                    config.optimiser.lr));
  }
  if (is_on_gpus && ranks > 1 && config.batch_size < least_images_for_a_gpu * ranks) {
    lines.push_back(fmt::format(
        "a batch of {} leaves each of {} GPUs fewer than {} images, so they will be little faster than one. To use "
        "them "
        "well, in another experiment with a larger batch, add: --batch_size_per_rank 32 --norm_group_size 32 "
        "--lr_scaling linear --warmup_epochs 1",
        config.batch_size, ranks, least_images_for_a_gpu));
  }
  if (ranks > 1 && config.norm_group_size > 1 && share_unit(config.batch_size, config.norm_group_size, ranks) == 1) {
    lines.push_back(fmt::format(
        "groups of {} in a batch of {} do not line up with {} ranks, which is slower; the result is the same",
        config.norm_group_size, config.batch_size, ranks));
  }
  if (!is_on_gpus && config.precision == "tf32")
    lines.emplace_back("only GPUs have tf32, so this job computes in fp32");
  return lines;
}

void introduce(const TrainConfig& config, std::int64_t train_images, std::int64_t val_images, int ranks) {
  log::info("Training {} {} on {}: {} train and {} val images, batch {}, {} epochs, {} on {}, {} ranks",
            config.model.architecture, config.model.wsol_method, config.data.dataset_name, train_images, val_images,
            config.batch_size, config.epochs, config.precision, config.run.device, ranks);
  for (const auto& line : cautions(config, ranks)) log::warn("{}", line);
}

}  // namespace wsol
