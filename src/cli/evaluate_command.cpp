#include "commands.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/eval/command.hpp"
#include "wsol/fetch/hub.hpp"
#include "wsol/metrics/experiment.hpp"
#include "wsol/train/config.hpp"
#include "wsol/train/localizer.hpp"
#include "wsol/train/refinement.hpp"
#include "wsol/train/training_data.hpp"
#include "wsol/train/verdicts.hpp"

namespace wsol {
namespace {

/// The flags that name a model as the source of maps.
struct ModelChoice {
  std::string name;
  fs::path checkpoint;
  bool pretrained = false;
  std::string pretrained_path;
  std::string device = "auto";
  ModelConfig network;
  Extraction extraction;
  RefineOptions refinement;

  void add_flags(Flags& flags) {
    flags.add("checkpoint", &checkpoint, "a checkpoint, or a run folder for the one that it tests");
    flags.add("pretrained", &pretrained,
              "the pretrained network as it is, on ImageNet; a transformer's trunk on any dataset");
    flags.add("pretrained_path", &pretrained_path, "its weights: a safetensors file or a Hugging Face repository")
        .default_text("the backbone's own");
    flags.add("device", &device, "where the model runs").choices({"auto", "cpu", "cuda"});
    network.add_flags(flags);
    extraction.add_flags(flags);
    refinement.add_flags(flags);
  }
};

/// Takes the network from the checkpoint. Flags may repeat what it states, but not contradict it.
void adopt_network(const Checkpoint& checkpoint, const Settings& given, ModelConfig& network) {
  auto stored = model_config_of(checkpoint);
  Flags stored_flags;
  Flags asked_flags;
  stored.add_flags(stored_flags);
  network.add_flags(asked_flags);
  for (const auto& [name, value] : stored_flags.values_in_use()) {
    if (given.contains(name) && asked_flags.values().at(name) != value) {
      throw InputError("--{} is {}, but {} was trained with {}", name, given.at(name), checkpoint.file.origin, value);
    }
  }
  asked_flags.apply(stored_flags.values());
}

/// Reads the checkpoint, and takes from it what the flags leave open.
Checkpoint adopt_checkpoint(ModelChoice& model, EvaluateCommand& command, const Settings& given,
                            const Communicator& world) {
  auto checkpoint = open_checkpoint("--checkpoint", model.checkpoint, world);
  const auto& stage = checkpoint.provenance.stage;
  if (stage && !stage->is_final() && model.checkpoint != checkpoint.file.origin) {
    throw InputError("the run {} is unfinished, at {}; finish it with --resume, or to score it as it stands, name {}",
                     model.checkpoint, stage->name(), checkpoint.file.origin);
  }
  model.checkpoint = checkpoint.file.origin;
  adopt_network(checkpoint, given, model.network);
  auto as_trained = checkpoint.settings;
  if (!given.contains("name") && !given.contains("extractor") && !given.contains("refine"))
    model.name = as_trained["name"];
  if (given.contains("extractor")) as_trained.erase("extractor_layer");
  model.extraction = extraction_from(overlay(given, as_trained));
  if (as_trained["dataset_name"] == canonical_dataset_name(command.data) && mask_rule_in(given).empty()) {
    Flags data_flags;
    command.data.add_flags(data_flags);
    data_flags.apply(mask_rule_in(as_trained));
  }
  confirm_training_data(checkpoint, command.data, command.split, world);
  command.notes = verdicts_on_training(checkpoint);
  return checkpoint;
}

Localizer open_model(ModelChoice& model, EvaluateCommand& command, const Settings& given, const Communicator& world) {
  if (given.contains("predictions")) throw InputError("--predictions is for stored maps; a model makes its own");
  const auto dataset = canonical_dataset_name(command.data);
  const auto device = choose_device(model.device, world);
  const MapOptions maps{command.source.normalization().value_or(Normalization::minmax), command.source.ivr_percentile};
  if (model.checkpoint.empty()) {
    if (model.extraction.extractor == "affinity" && !given.contains("architecture")) {
      model.network.architecture = "dinov2_small";
    }
    if (model.pretrained_path.empty()) model.pretrained_path = default_weights_repository(model.network.architecture);
    return pretrained_localizer(model.network, model.pretrained_path, dataset,
                                {device, model.extraction, maps, model.refinement.open(device, world)}, world);
  }
  const auto checkpoint = adopt_checkpoint(model, command, given, world);
  if (const auto trained_on = checkpoint.provenance.flag("dataset_name");
      !trained_on.empty() && trained_on != dataset) {
    log::warn(
        "{} was trained on {}, not on {}{}", checkpoint.file.origin, trained_on, dataset,
        checkpoint.class_names.empty() ? "; it has no class names, so the labels are taken to mean the same" : "");
  }
  const LocalizerOptions options{device, model.extraction, maps, model.refinement.open(device, world)};
  std::optional<Localizer> localizer;
  world.together([&] { localizer.emplace(checkpoint, options); });
  return *std::move(localizer);
}

}  // namespace

Status evaluate_command(std::span<const std::string> arguments, const Communicator& world) {
  EvaluateCommand command;
  ModelChoice model;
  Flags flags;
  command.add_flags(flags);
  flags.section("In tables and figures");
  flags.add("name", &model.name, "the method's name. Stored maps of one name, each with its own --seed, are averaged")
      .default_text("--wsol_method, or the output's");
  auto without_model = flags;
  flags.section("Model (with stored maps, --architecture only names their column, and may be any text)");
  model.add_flags(flags);
  flags.section("Job");
  double timeout = RunOptions().timeout;
  flags.add("timeout", &timeout, "end the job if a rank is silent for this many seconds; 0 never").range(0, 1e7);
  if (wants_help(arguments)) {
    log::info(
        "Usage: [mpirun -np N] wsol_dist evaluate --dataset NAME [--split val|test] [--output FILE.json]\n"
        "         (--scoremap_root PATH | --checkpoint FILE|RUN | --baseline center | --pretrained TRUE)\n\n"
        "Scores the maps of one source against a split's boxes or masks.\n\n"
        "  wsol_dist evaluate --dataset CUB --scoremap_root maps/ --normalize minmax --output cub.json\n"
        "  wsol_dist evaluate --dataset CUB --extractor affinity\n"
        "  mpirun -np 4 wsol_dist evaluate --dataset CUB --checkpoint train_log/run --extractor gradcam\n{}",
        flags.help());
    return Status::success;
  }
  const auto given = expand_box_v2_metric(flags.parse(arguments));
  auto checked = given;
  if (given.contains("scoremap_root") && given.contains("architecture")) {
    check_display_name("--architecture", checked.extract("architecture").mapped());
  }
  flags.apply(checked);
  check_display_name("--name", model.name);
  if (!given.contains("pretrained")) {
    const bool needs_only_a_trunk =
        model.extraction.extractor == "affinity" && model.checkpoint.empty() && !command.source.names_a_source();
    model.pretrained = needs_only_a_trunk || !model.pretrained_path.empty();
  }
  if (int{command.source.names_a_source()} + int{!model.checkpoint.empty()} + int{model.pretrained} != 1) {
    throw InputError("name one source of score maps: --scoremap_root, --checkpoint, --baseline center or --pretrained");
  }
  if (command.source.names_a_source()) {
    // --architecture and --wsol_method still say, for reports, whose maps these are.
    auto maps = open_map_source(command.source);
    const auto device = given.contains("refine") ? choose_device(model.device, world) : Device();
    const auto refiner = model.refinement.open(device, world);
    if (refiner) maps = refined_maps(std::move(maps), refiner, command.data.worker_threads());
    command.run(*maps, refiner ? map_side : 0, overlay(without_model.values(), given), world.with_timeout(timeout));
  } else {
    ModelMaps maps(open_model(model, command, given, world), command.data.worker_threads());
    command.run(maps, maps.side(), flags.values_in_use(), world.with_timeout(timeout));
  }
  return Status::success;
}

}  // namespace wsol
