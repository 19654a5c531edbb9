#include "commands.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/eval/command.hpp"
#include "wsol/fetch/hub.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/metrics/experiment.hpp"
#include "wsol/train/config.hpp"
#include "wsol/train/model_source.hpp"
#include "wsol/train/provenance.hpp"
#include "wsol/train/run_folder.hpp"

namespace wsol {
namespace {

/// The flags that name a model as the source of maps.
struct ModelChoice {
  fs::path checkpoint;
  bool pretrained = false;
  std::string pretrained_path;
  std::string device = "auto";
  ModelConfig network;
  Extraction extraction;
  Settings training;  ///< What the result records of the checkpoint's run.

  void add_flags(Flags& flags) {
    flags.add("checkpoint", &checkpoint, "a checkpoint, or a run folder for the one that it tests");
    flags.add("pretrained", &pretrained, "the pretrained network as it is, on ImageNet: a ResNet, ViT or DeiT");
    flags.add("pretrained_path", &pretrained_path, "its weights: a safetensors file or a Hugging Face repository")
        .default_text("the backbone's own");
    flags.add("device", &device, "where the model runs").choices({"auto", "cpu", "cuda"});
    network.add_flags(flags);
    extraction.add_flags(flags);
  }
};

/// Takes the network from the checkpoint. Flags may repeat what it states, but not contradict it.
void adopt_network(const Checkpoint& checkpoint, const Settings& given, ModelConfig& network) {
  auto stored = model_config_of(checkpoint);
  Flags stored_flags;
  Flags asked_flags;
  stored.add_flags(stored_flags);
  network.add_flags(asked_flags);
  for (const auto& [name, value] : stored_flags.values()) {
    if (given.contains(name) && asked_flags.values().at(name) != value) {
      throw InputError("--{} is {}, but {} was trained with {}", name, given.at(name), checkpoint.file.origin, value);
    }
  }
  asked_flags.apply(stored_flags.values());
}

std::unique_ptr<MapSource> open_model(ModelChoice& model, const EvaluateCommand& command, const Settings& given,
                                      const Communicator& world) {
  if (given.contains("predictions")) throw InputError("--predictions is for stored maps; a model makes its own");
  const auto dataset = canonical_dataset_name(command.data);
  InferenceOptions options{choose_device(model.device, world), command.data.worker_threads(),
                           command.source.normalization().value_or(Normalization::minmax),
                           command.source.ivr_percentile};
  if (model.checkpoint.empty()) {
    if (model.pretrained_path.empty()) model.pretrained_path = default_weights_repository(model.network.architecture);
    options.extraction = model.extraction;
    return pretrained_source(model.network, model.pretrained_path, dataset, options, world);
  }
  world.on_root([&] { model.checkpoint = checkpoint_of(model.checkpoint); });
  model.checkpoint = world.broadcast(model.checkpoint.string());
  auto checkpoint = as_checkpoint(read_safetensors(model.checkpoint, world));
  adopt_network(checkpoint, given, model.network);
  model.training = describe_training(checkpoint);
  if (!given.contains("name") && !given.contains("extractor")) model.training["name"] = checkpoint.settings["name"];
  auto as_trained = checkpoint.settings;
  if (given.contains("extractor")) as_trained.erase("extractor_layer");
  options.extraction = model.extraction = extraction_from(overlay(given, as_trained));
  if (command.split == "val" && find_method(model.network.wsol_method).trains_on_truth) {
    log::warn("{} trains on val, so this score includes images that it has seen", model.network.wsol_method);
  }
  return checkpoint_source(std::move(checkpoint), options);
}

}  // namespace

Status evaluate_command(std::span<const std::string> arguments, const Communicator& world) {
  EvaluateCommand command;
  ModelChoice model;
  Flags flags;
  command.add_flags(flags);
  flags.section("In tables and figures");
  std::string name;
  flags.add("name", &name, "the method's name. Stored maps of one name, each with its own --seed, are averaged")
      .default_text("--wsol_method, or the output's");
  auto without_model = flags;
  flags.section("Model (with stored maps, --architecture only names their column, and may be any text)");
  model.add_flags(flags);
  flags.section("Job");
  double timeout = RunOptions().timeout;
  flags.add("timeout", &timeout, "end the job if a rank is silent for this many seconds; 0 never").range(0, 1e7);
  if (wants_help(arguments)) {
    log::info(
        "Usage: wsol_dist evaluate --dataset NAME --split val|test --output FILE.json\n"
        "         (--scoremap_root PATH | --checkpoint FILE|RUN | --baseline center | --pretrained TRUE)\n\n"
        "  wsol_dist evaluate --dataset CUB --scoremap_root maps/ --output cub.json\n"
        "  mpirun -np 4 wsol_dist evaluate --dataset CUB --checkpoint train_log/run/best_checkpoint.safetensors\n{}",
        flags.help());
    return Status::success;
  }
  const auto given = expand_box_v2_metric(flags.parse(arguments));
  auto checked = given;
  if (given.contains("scoremap_root") && given.contains("architecture")) {
    check_display_name("--architecture", checked.extract("architecture").mapped());
  }
  flags.apply(checked);
  check_display_name("--name", name);
  if (!given.contains("pretrained")) model.pretrained = !model.pretrained_path.empty();
  if (int{command.source.names_a_source()} + int{!model.checkpoint.empty()} + int{model.pretrained} != 1) {
    throw InputError("name one source of score maps: --scoremap_root, --checkpoint, --baseline center or --pretrained");
  }
  if (command.source.names_a_source()) {
    // --architecture and --wsol_method still say, for reports, whose maps these are.
    command.run(*open_map_source(command.source), 0, overlay(without_model.values(), given),
                world.with_timeout(timeout));
  } else {
    const auto source = open_model(model, command, given, world);
    command.run(*source, model.extraction.side(model.network), overlay(model.training, flags.values()),
                world.with_timeout(timeout));
  }
  return Status::success;
}

}  // namespace wsol
