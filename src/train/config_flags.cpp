#include "wsol/core/flags.hpp"
#include "wsol/train/config.hpp"

namespace wsol {

void RunOptions::add_flags(Flags& flags) {
  flags.section("Run", FlagRole::execution);
  flags.add("log_root", &log_root, "the folder of run folders");
  flags.add("experiment_name", &experiment_name, "this run's folder").default_text("DATASET_ARCHITECTURE_METHOD");
  flags.add("name", &name, "this run's name in tables and figures").default_text("its method's");
  flags.add("tensorboard", &tensorboard, "write event files for TensorBoard in the run folder");
  flags.add("resume", &resume, "continue the run if there is one, and start it otherwise");
  flags.add("override_cache", &override_cache, "replace an existing run, unless --resume is given too");
  flags.add("checkpoint_every_steps", &checkpoint_every_steps, "also save after this many steps; 0 never").range(0);
  flags.add("checkpoint_every_minutes", &checkpoint_every_minutes, "also save after this time; 0 never").range(0);
  flags.add("cache_gb", &cache_gb, "each rank's memory for work that would be repeated, such as decoding val")
      .range(0, 1e6)
      .default_text("a quarter of its share");
  flags.add("device", &device, "where to compute").choices({"auto", "cpu", "cuda"});
  flags.add("timeout", &timeout, "end the job if a rank is silent for this many seconds; 0 never").range(0, 1e7);
}

void TrainConfig::add_flags(Flags& flags) {
  flags.section("Data", FlagRole::data);
  data.add_flags(flags);
  flags.add("resize_size", &resize_size, "training images are resized to this before the random crop")
      .role(FlagRole::experiment)
      .range(64, 2048);
  flags.add("proxy_training_set", &proxy_training_set, "train on the proxy set, a tenth of each class");
  flags.add("num_val_sample_per_class", &num_val_sample_per_class, "val images of each class; 0 takes all").range(0);
  model.add_flags(flags);
  extraction.add_flags(flags);

  flags.section("Training");
  flags.add("pretrained", &pretrained, "start from ImageNet weights")
      .default_text("TRUE, except for tiny and tiny_vit");
  flags.add("pretrained_path", &pretrained_path, "those weights: a safetensors file or a Hugging Face repository")
      .known_by_content()
      .default_text("the backbone's own");
  flags.add("init_from", &init_from, "start from this checkpoint or run folder instead, head included")
      .known_by_content();
  flags.add("seed", &seed, "with the batch size, this defines the experiment").range(0);
  flags.add("epochs", &epochs, "passes over the training set").range(0).default_text("preset, or 10");
  flags.add("batch_size", &batch_size, "the whole batch, over all ranks").range(1);
  flags
      .add("batch_size_per_rank", &batch_size_per_rank,
           "sets batch_size to this times the ranks when a run starts; 0 does not")
      .range(0, 1 << 16);
  flags
      .add("norm_group_size", &norm_group_size,
           "batch statistics span this many consecutive samples; 0 the whole batch")
      .range(0);
  flags.add("optimizer", &optimiser.name, "sgd is with Nesterov momentum")
      .choices({"sgd", "adamw"})
      .default_text("preset, or sgd");
  flags.add("lr", &optimiser.lr, "the learning rate").range(0).default_text("preset, or 0.001");
  flags.add("lr_scaling", &optimiser.lr_scaling, "how lr grows with batch_size over the preset's batch")
      .choices({"none", "linear", "sqrt"});
  flags.add("warmup_epochs", &optimiser.warmup_epochs, "the rate rises linearly for this long; may be a fraction")
      .range(0);
  flags.add("lr_schedule", &optimiser.lr_schedule, "cosine falls to 0 over all the steps")
      .choices({"step", "cosine", "constant"})
      .default_text("preset, or step");
  flags.add("lr_decay_frequency", &optimiser.lr_decay_frequency, "epoch e uses lr * 0.1 ^ floor(e / this)")
      .range(1)
      .default_text("preset, or 3");
  flags
      .add("lr_decay_epochs", &optimiser.lr_decay_epochs,
           "if given, lr falls tenfold on entering each of these instead")
      .range(1)
      .default_text("preset, or none");
  flags.add("lr_bias_ratio", &optimiser.lr_bias_ratio, "a bias's rate over that of its layer's weight").range(0);
  flags.add("lr_classifier_ratio", &optimiser.lr_classifier_ratio, "the classifier's rate over lr").range(0);
  flags.add("momentum", &optimiser.momentum, "SGD's momentum, or AdamW's first beta").range(0, 1);
  flags.add("weight_decay", &optimiser.weight_decay, "on every parameter that is not exempt")
      .range(0)
      .default_text("preset");
  flags
      .add("weight_decay_exemption", &optimiser.weight_decay_exemption,
           "vectors are biases and norms' scales; tokens are cls_token and pos_embed")
      .choices({"none", "vectors", "vectors_and_tokens"});
  flags.add("precision", &precision, "of training; auto is bf16 where the hardware has it, and otherwise fp32")
      .choices({"auto", "fp32", "tf32", "bf16"});
  flags.add("sync_bn", &sync_bn, "FALSE gives each rank its own batch statistics, so the rank count then matters");
  flags.add("eval_checkpoint_type", &eval_checkpoint_type, "the checkpoint to test")
      .role(FlagRole::scoring)
      .choices({"last", "best"});

  flags.section("Scoring", FlagRole::scoring);
  eval.add_flags(flags);
  run.add_flags(flags);
}

Settings TrainConfig::settings() const {
  auto copy = *this;
  Flags flags;
  copy.add_flags(flags);
  auto values = flags.values_in_use();
  values.erase("resume");
  values.erase("override_cache");
  return values;
}

RecordedFlags TrainConfig::record() const {
  auto copy = *this;
  Flags flags;
  copy.add_flags(flags);
  return flags.record();
}

}  // namespace wsol
