#include "wsol/train/run.hpp"

#include <list>

#include "trainer.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/eval/seen_images.hpp"
#include "wsol/metrics/unmeasured.hpp"
#include "wsol/train/localizer.hpp"
#include "wsol/train/verdicts.hpp"

namespace wsol {
namespace {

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
            History history, const RunFolder& folder, Worker& worker, const Communicator& group) {
  const auto& files = folder.files();
  auto checkpoint = checkpoint_to_test(config, run, files, group);
  checkpoint.class_names = val.class_names();  // The lists are those that it was trained on, whatever their names now.
  const int epoch = checkpoint.state->epochs_done;
  worker.cache.begin_task(/*keeps_more=*/false);
  ModelMaps maps({checkpoint, {.device = worker.device, .extraction = config.extraction, .cache = &worker.cache}},
                 config.data.worker_threads());
  log::info("Testing the {} checkpoint, of epoch {}", config.eval_checkpoint_type, epoch);

  auto options = config.eval;
  options.save_scoremaps.clear();
  options.finds_largest_contour_threshold = true;
  auto on_val = evaluate(val, maps, options, group);
  options = config.eval;
  if (measured_localization(on_val)) options.thresholds_from = on_val;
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

  checkpoint.state->history = history;  // The best checkpoint's own ends at its epoch.
  std::ranges::move(verdicts_on_training(checkpoint), std::back_inserter(result.notes));

  history.push_back({epoch, "test", std::nullopt, result.classification, measured_localization(result)});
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

/// `run` is open, and has no result at its present length.
void train_alone(OpenRun& run, const Split& test_split, Worker& worker, const Communicator& group) {
  group.on_root([&] { check_map_output(run.config(), test_split); });
  Trainer trainer(worker, group);
  auto network = run.make_network(trainer.tensors());
  require_unseen(run.provenance(), test_split);  // Now with what its starting weights have seen.
  run.begin(network);
  trainer.add(run, std::move(network));
  trainer.train();
}

}  // namespace

std::vector<RunOutcome> train_together(const std::vector<RunGoal>& goals, Worker& worker) {
  std::list<OpenRun> runs;
  try {
    Trainer trainer(worker, worker.ranks.with_timeout(goals.front().config.run.timeout));
    // One by one, so that only one run's checkpoint, and one copy of what they share, are in memory at a time.
    for (const auto& [config, last_epoch] : goals) {
      auto& run = runs.emplace_back(config, last_epoch, worker);
      run.open();
      if (run.is_finished()) continue;
      auto network = run.make_network(trainer.tensors());
      run.begin(network);
      trainer.add(run, std::move(network));
    }
    trainer.train();
  } catch (const std::exception& exception) {
    for (auto& run : runs) {
      if (!run.divergence()) run.log_failure(exception);
    }
    throw;
  }
  std::vector<RunOutcome> outcomes;
  outcomes.reserve(runs.size());
  for (const auto& run : runs) outcomes.push_back({run.state().history, run.divergence()});
  return outcomes;
}

Result train_and_test(const TrainConfig& wanted, Worker& worker) {
  const auto group = worker.ranks.with_timeout(wanted.run.timeout);
  OpenRun run(wanted, wanted.epochs, worker);
  const auto& config = run.config();
  Result result;
  try {
    run.open();
    // Opened now, so that a fault in it costs no training.
    const auto test_split = open_test_split(config, run.data(), run.provenance(), group.with_timeout(0));
    if (run.is_finished()) {
      group.on_root([&] { result = finished_result(config, run.provenance(), test_split, run.folder().files()); });
      return result;
    }
    train_alone(run, test_split, worker, group);
    if (run.divergence()) throw Diverged("{}", *run.divergence());
    if (group.any(stop_was_signalled())) throw Stopped("Stopped by a signal before the test; continue with --resume");
    result =
        test(config, run.data().val, test_split, run.provenance(), run.state().history, run.folder(), worker, group);
    log::info("\n{}", format_result(result));
    return result;
  } catch (const std::exception& exception) {
    if (!run.divergence()) run.log_failure(exception);
    throw;
  }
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
