#include "wsol/train/run.hpp"

#include <csignal>

#include "resume_checks.hpp"
#include "trainer.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/train/choices.hpp"
#include "wsol/train/model_source.hpp"
#include "wsol/train/provenance.hpp"

namespace wsol {
namespace {

/// The checkpoint that --eval_checkpoint_type names, as it is on disk.
Checkpoint checkpoint_to_test(const TrainConfig& config, const RunState& state, const RunFolder& folder,
                              const Communicator& group) {
  const bool is_best = config.eval_checkpoint_type == "best";
  auto checkpoint = as_checkpoint(
      read_safetensors(folder / (is_best ? run_files::best_checkpoint : run_files::last_checkpoint), group));
  check_is_of_run(checkpoint, config, state);
  return checkpoint;
}

/// Scores the chosen checkpoint, as it is on disk, on val and then on test, so that test is also scored at val's
/// thresholds.
Result test(const TrainConfig& config, const Split& val, const Split& test_split, const RunState& state,
            const RunFolder& folder, const Device& device, const Communicator& group) {
  auto checkpoint = checkpoint_to_test(config, state, folder, group);
  checkpoint.class_names = val.class_names();  // The lists are those that it was trained on, whatever their names now.
  const auto source = checkpoint_source(checkpoint, {device, config.data.worker_threads()});
  log::info("Testing the {} checkpoint, of epoch {}", config.eval_checkpoint_type, checkpoint.state->epochs_done);

  auto options = config.eval;
  options.save_scoremaps.clear();
  auto on_val = evaluate(val, *source, options, group);
  options.thresholds_from = on_val;
  options.save_scoremaps = config.eval.save_scoremaps;
  options.default_scoremap_path = folder / run_files::scoremaps;
  // Maps there are of an earlier test of this run, which may have had other images.
  if (options.scoremap_path() == options.default_scoremap_path)
    group.on_root([&] { fs::remove_all(options.default_scoremap_path); });
  auto result = evaluate(test_split, *source, options, group);
  result.settings = overlay(config.settings(), describe_training_inputs(config.settings(), state.inputs));
  if (!config.sync_bn) result.settings["training.ranks"] = fmt::to_string(group.size());
  on_val.settings = result.settings;

  if (const int best = best_validation(state.history).epoch;
      config.eval_checkpoint_type == "best" && best != checkpoint.state->epochs_done) {
    result.notes.push_back(fmt::format(
        "The best checkpoint is of epoch {} before an interruption; as repeated, the run was best in epoch {}",
        checkpoint.state->epochs_done, best));
  }

  auto history = state.history;
  history.push_back({checkpoint.state->epochs_done, "test", std::nullopt, result.classification, result.localization});
  folder.save_history(history);
  group.on_root([&] {
    write_result(folder / run_files::val_result, on_val);
    write_result(folder / run_files::result, result);  // Last: it marks the run as finished.
  });
  return result;
}

/// Refuses now, and not after training, a --save_scoremaps that would replace something.
void check_map_output(const TrainConfig& config, const Split& test_split) {
  auto options = config.eval;
  options.default_scoremap_path.clear();  // The run's own, which is judged with its folder.
  if (const auto path = options.scoremap_path(); !path.empty()) check_scoremap_output(path, test_split);
}

/// A finished run takes a new --name, which would otherwise cost its training.
void rename_result(Result& result, const TrainConfig& config) {
  if (config.run.name.empty() || result.settings["name"] == config.run.name) return;
  result.settings["name"] = config.run.name;
  write_result(config.run.folder() / run_files::result, result);
}

struct Outcome {
  RunState state;
  Result result;
};

Outcome carry_out(TrainConfig& config, int last_epoch, bool with_test, const Device& device,
                  const Communicator& ranks) {
  const auto group = ranks.with_timeout(config.run.timeout);
  const auto patient = ranks.with_timeout(0);  // Packing can take hours.
  RunFolder folder(config.run, group);
  try {
    auto resumed = folder.checkpoint_to_resume();
    settle_choices(config, device, group.size(), resumed ? resumed->settings : Settings());
    if (resumed) check_settings_to_resume(*resumed, config);
    const auto data = open_training_data(config, patient);
    const auto inputs = inputs_of(config, data, patient);
    if (resumed) check_inputs_to_resume(*resumed, config, inputs);
    // Opened now, so that a fault in it costs no training.
    std::optional<Split> test_split;
    if (with_test) test_split = open_split(config.data, {"test", config.extraction.side(config.model)}, patient);

    Outcome outcome;
    if (resumed && resumed->state->epochs_done == config.epochs && folder.has(run_files::result)) {
      outcome.state = *resumed->state;
      if (!with_test) return outcome;
      group.on_root([&] {
        outcome.result = read_result(folder / run_files::result);
        check_result_is_current(outcome.result, config, *test_split);
        rename_result(outcome.result, config);
        log::info("{} is finished.\n\n{}", config.run.folder(), format_result(outcome.result));
      });
      return outcome;
    }
    if (with_test) group.on_root([&] { check_map_output(config, *test_split); });
    {
      Trainer trainer(config, data, inputs, resumed, folder, device, group);
      if (resumed && is_extension(*resumed, config) && folder.has(run_files::result))
        folder.set_results_aside(*resumed);
      resumed.reset();
      folder.begin(config.settings());
      introduce(config, data.train.size(), data.val.size(), group.size());
      catch_stop_signals({SIGUSR1, SIGUSR2, SIGTERM});
      outcome.state = trainer.train_until(last_epoch);
    }
    if (with_test) {
      outcome.result = test(config, data.val, *test_split, outcome.state, folder, device, group);
      log::info("\n{}", format_result(outcome.result));
    }
    return outcome;
  } catch (const std::exception& exception) {
    folder.log_failure(exception);
    throw;
  }
}

}  // namespace

History train(TrainConfig config, int last_epoch, const Device& device, const Communicator& group) {
  return train_until(std::move(config), last_epoch, device, group).history;
}

RunState train_until(TrainConfig config, int last_epoch, const Device& device, const Communicator& group) {
  return carry_out(config, last_epoch, false, device, group).state;
}

Result train_and_test(TrainConfig config, const Device& device, const Communicator& group) {
  return carry_out(config, config.epochs, true, device, group).result;
}

}  // namespace wsol
