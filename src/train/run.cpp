#include "wsol/train/run.hpp"

#include <csignal>

#include "trainer.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/eval/seen_images.hpp"
#include "wsol/train/choices.hpp"
#include "wsol/train/localizer.hpp"
#include "wsol/train/method_identity.hpp"

namespace wsol {
namespace {

void check_resumable(const Checkpoint& resumed, const Provenance& today, const RunLayout& run) {
  if (!resumed.state || !resumed.provenance.stage)
    throw InputError("{} holds no training state to resume", resumed.file.origin);
  if (const auto changes = differences_but_for_length(resumed.provenance, today); !changes.empty()) {
    throw InputError("cannot resume {}: {} since it began. Restore that, or choose another --experiment_name",
                     run.folder, describe(changes));
  }
}

/// The checkpoint that --eval_checkpoint_type names, as it is on disk, where a user may have replaced it.
Checkpoint checkpoint_to_test(const TrainConfig& config, const Provenance& run, const RunLayout& files,
                              const Communicator& group) {
  const auto& path = config.eval_checkpoint_type == "best" ? files.best_checkpoint : files.last_checkpoint;
  auto checkpoint = as_checkpoint(read_safetensors(path, group));
  if (!checkpoint.state || !differences_but_for_length(checkpoint.provenance, run).empty()) {
    throw InputError("{} is not of this run, so it is not tested as this run's; put the run's own back", path);
  }
  checkpoint.provenance = run;
  checkpoint.provenance.stage = {config.epochs, 0, config.epochs, config.eval_checkpoint_type == "best"};
  return checkpoint;
}

/// Scores the chosen checkpoint on val and then on test, so that test is also scored at val's thresholds.
Result test(const TrainConfig& config, const Split& val, const Split& test_split, const Provenance& run,
            History history, const RunFolder& folder, const Device& device, const Communicator& group) {
  const auto& files = folder.files();
  auto checkpoint = checkpoint_to_test(config, run, files, group);
  checkpoint.class_names = val.class_names();  // The lists are those that it was trained on, whatever their names now.
  const int epoch = checkpoint.state->epochs_done;
  ModelMaps maps({checkpoint, {device, config.extraction}}, config.data.worker_threads());
  log::info("Testing the {} checkpoint, of epoch {}", config.eval_checkpoint_type, epoch);

  auto options = config.eval;
  options.save_scoremaps.clear();
  options.finds_largest_contour_threshold = true;
  auto on_val = evaluate(val, maps, options, group);
  options = config.eval;
  options.thresholds_from = on_val;
  options.default_scoremap_path = files.scoremaps;
  // Maps there are of an earlier test of this run, which may have had other images.
  if (options.scoremap_path() == files.scoremaps) group.on_root([&] { fs::remove_all(files.scoremaps); });
  auto result = evaluate(test_split, maps, options, group);
  on_val.settings = result.settings = config.settings();

  if (const int best = best_validation(history).epoch; config.eval_checkpoint_type == "best" && best != epoch) {
    result.notes.push_back(fmt::format(
        "The best checkpoint is of epoch {} before an interruption; as repeated, the run was best in epoch {}", epoch,
        best));
  }

  history.push_back({epoch, "test", std::nullopt, result.classification, result.localization});
  folder.save_history(history);
  group.on_root([&] {
    write_result(files.val_result, on_val);
    write_result(files.result, result);  // Last: it marks the run as finished.
  });
  return result;
}

/// Refuses now, and not after training, a --save_scoremaps that would replace something.
void check_map_output(const TrainConfig& config, const Split& test_split) {
  auto options = config.eval;
  options.default_scoremap_path.clear();  // The run's own, which is judged with its folder.
  if (const auto path = options.scoremap_path(); !path.empty()) check_map_place(path, map_set_of(test_split, {}, {}));
}

/// The result of a finished run. It takes a new --name, which would otherwise cost its training.
Result finished_result(const TrainConfig& config, const Provenance& today, const Split& test_split,
                       const RunLayout& files) {
  auto result = read_result(files.result);
  if (result.split != test_split.name() || !differences(result.provenance, today).empty()) {
    throw InputError("{} is not this run's test result; move it away, and the same command tests the run again",
                     files.result);
  }
  check_tested_on(result, files.result, test_split);
  if (!config.run.name.empty() && std::exchange(result.settings["name"], config.run.name) != config.run.name) {
    write_result(files.result, result);
  }
  log::info("{} is finished.\n\n{}", files.folder, format_result(result));
  return result;
}

struct Outcome {
  History history;
  Result result;
};

Outcome carry_out(TrainConfig& config, int last_epoch, bool with_test, const Device& device,
                  const Communicator& ranks) {
  const auto group = ranks.with_timeout(config.run.timeout);
  const auto patient = ranks.with_timeout(0);  // Packing can take hours.
  RunFolder folder(config.run, group);
  try {
    folder.refuse_own("--init_from", config.init_from);
    if (config.pretrained) folder.refuse_own("--pretrained_path", config.pretrained_path);
    auto resumed = folder.checkpoint_to_resume();
    if (resumed) continue_with_method_file(*resumed, config.model);
    settle_choices(config, device, group.size(), resumed ? resumed->settings : Settings());
    if (resumed) check_resumable(*resumed, {config.record()}, folder.files());  // Before any data is packed.
    const auto data = open_training_data(config, patient);
    auto provenance = provenance_of(config, data, patient);
    if (resumed) check_resumable(*resumed, provenance, folder.files());
    // Opened now, so that a fault in it costs no training.
    const auto test_split =
        with_test ? std::optional(open_test_split(config, data, provenance, patient)) : std::nullopt;

    Outcome outcome;
    const bool has_result = resumed && folder.has(folder.files().result);
    if (has_result && resumed->state->epochs_done == config.epochs) {
      if (with_test)
        group.on_root([&] { outcome.result = finished_result(config, provenance, *test_split, folder.files()); });
      return {resumed->state->history, outcome.result};
    }
    if (with_test) group.on_root([&] { check_map_output(config, *test_split); });
    {
      Trainer trainer(config, data, provenance, resumed, folder, device, group);
      provenance = trainer.provenance();
      if (with_test) require_unseen(provenance, *test_split);  // Now with what its starting weights have seen.
      if (has_result && resumed->provenance.stage->epochs < config.epochs) folder.set_results_aside(*resumed);
      resumed.reset();
      folder.begin(config.settings());
      group.on_root([&] { keep_method_file(folder.files()); });
      introduce(config, data.train.size(), data.val.size(), group.size());
      catch_stop_signals({SIGUSR1, SIGUSR2, SIGTERM});
      outcome.history = trainer.train_until(last_epoch);
    }
    if (with_test) {
      outcome.result = test(config, data.val, *test_split, provenance, outcome.history, folder, device, group);
      log::info("\n{}", format_result(outcome.result));
    }
    return outcome;
  } catch (const std::exception& exception) {
    folder.log_failure(exception);
    throw;
  }
}

}  // namespace

History train_until(TrainConfig config, int last_epoch, const Device& device, const Communicator& group) {
  return carry_out(config, last_epoch, false, device, group).history;
}

Result train_and_test(TrainConfig config, const Device& device, const Communicator& group) {
  return carry_out(config, config.epochs, true, device, group).result;
}

void check_tested_on(const Result& result, const fs::path& path, const Split& test) {
  if (const auto changes = differences(result.scored_on(), images_used(test), "test"); !changes.empty()) {
    throw InputError(
        "{} since {} was scored. Move that file away to have the same command test again, or score the checkpoint "
        "with wsol_dist evaluate",
        describe(changes), path);
  }
}

}  // namespace wsol
