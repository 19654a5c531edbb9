#include "wsol/train/choices.hpp"

#include <algorithm>
#include <regex>

#include "wsol/core/log.hpp"
#include "wsol/train/batch_plan.hpp"

namespace wsol {
namespace {

std::string as_shell_word(const std::string& text) {
  static const std::regex plain(R"([\w./+,:=@-])");
  const auto is_plain = [](char letter) { return std::regex_match(&letter, &letter + 1, plain); };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  return fmt::format("'{}'", std::regex_replace(text, std::regex("'"), R"('\'')"));
}

/// The job's command with some flags changed.
std::string changed_command(const Invocation& job, const Settings& changes) {
  auto flags = overlay(changes, job.flags);
  flags.erase("override_cache");
  const char* nodes = std::getenv("SLURM_JOB_NUM_NODES");
  auto command = nodes != nullptr && std::getenv("WSOL_SLURM_DIR") != nullptr
                     ? fmt::format("slurm/submit --nodes={} --ntasks={} train", nodes, job.ranks)
                     : fmt::format("mpirun -np {} wsol_dist", job.ranks);
  for (const auto& [name, value] : flags) command += fmt::format(" --{} {}", name, as_shell_word(value));
  return command;
}

/// `most_ranks` is as many as the batch keeps busy.
std::string better_uses(const TrainConfig& config, int most_ranks) {
  const auto& job = config.run.invocation;
  if (!job) return fmt::format("Use --ranks_per_trial {} or fewer, and more trials will run at a time", most_ranks);
  const auto& name = job->flags.at("experiment_name");
  int seeds = (job->ranks + most_ranks - 1) / most_ranks;
  while (!config.sync_bn && job->ranks % seeds != 0) ++seeds;
  auto same_batch = *job;
  if (same_batch.flags.erase("batch_size_per_rank") > 0)
    same_batch.flags["batch_size"] = fmt::to_string(config.batch_size);
  auto any_batch = *job;
  any_batch.flags.erase("batch_size");
  any_batch.flags.erase("sync_bn");
  return fmt::format(
      "To use them well, train {} seeds of this experiment side by side:\n  {}\nor make another experiment with a "
      "larger "
      "batch:\n  {}",
      seeds, changed_command(same_batch, {{"repeats", fmt::to_string(seeds)}, {"experiment_name", name + "_seeds"}}),
      changed_command(any_batch, {{"batch_size_per_rank", "32"},
                                  {"norm_group_size", "32"},
                                  {"lr_scaling", "linear"},
                                  {"warmup_epochs", "1"},
                                  {"experiment_name", name + "_large_batch"}}));
}

}  // namespace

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
  const bool is_on_gpus = config.run.device == "cuda";
  std::vector<std::string> lines;
  if (config.is_untuned) {
    lines.push_back(
        fmt::format("--lr {} and the method's defaults are untuned for this case; wsol_dist sweep tunes them",
                    config.optimiser.lr));
  }
  const int least_images = is_on_gpus ? 8 : 1;
  if (ranks > 1 && config.batch_size < least_images * ranks) {
    const auto fault = is_on_gpus ? fmt::format("each of {} GPUs fewer than {} images", ranks, least_images)
                                  : fmt::format("some of {} ranks no image", ranks);
    lines.push_back(fmt::format("a batch of {} leaves {}, so they will be little faster than fewer. {}",
                                config.batch_size, fault,
                                better_uses(config, std::max(config.batch_size / least_images, 1))));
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
