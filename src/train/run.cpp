#include "wsol/train/run.hpp"

#include <fmt/ranges.h>

#include <csignal>

#include "trainer.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/train/choices.hpp"
#include "wsol/train/model_source.hpp"

namespace wsol {
namespace {

void check_resumable(const Checkpoint& resumed, const TrainConfig& config) {
  if (!resumed.state) throw InputError("{} holds no training state to resume", resumed.file.origin);
  const auto changes = changed_hyperparameters(resumed.settings, config.settings());
  if (!changes.empty()) {
    throw InputError("cannot resume {} with other hyperparameters: {}", config.run.folder(), fmt::join(changes, "; "));
  }
}

/// Scores the chosen checkpoint, as it is on disk, on val and then on test, so that test is also scored at val's
/// thresholds.
Result test(const TrainConfig& config, const Split& val, const Split& test_split, History history,
            const RunFolder& folder, const Device& device, const Communicator& group) {
  const auto* name = config.eval_checkpoint_type == "best" ? run_files::best_checkpoint : run_files::last_checkpoint;
  const auto checkpoint = as_checkpoint(read_safetensors(folder / name, group));
  const auto source = checkpoint_source(checkpoint, {device, config.data.worker_threads()});
  log::info("Testing the {} checkpoint, of epoch {}", config.eval_checkpoint_type, checkpoint.state->epochs_done);

  auto options = config.eval;
  options.save_scoremaps.clear();
  auto on_val = evaluate(val, *source, options, group);
  options.thresholds_from = on_val;
  options.save_scoremaps = config.eval.save_scoremaps;
  options.default_scoremap_path = folder / run_files::scoremaps;
  auto result = evaluate(test_split, *source, options, group);
  on_val.settings = result.settings = config.settings();

  history.push_back({checkpoint.state->epochs_done, "test", std::nullopt, result.classification, result.localization});
  folder.save_history(history);
  group.on_root([&] {
    write_result(folder / run_files::val_result, on_val);
    write_result(folder / run_files::result, result);  // Last: it marks the run as finished.
  });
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
    auto resumed = folder.checkpoint_to_resume();
    settle_choices(config, device, group.size(), resumed ? resumed->settings : Settings());
    if (resumed) check_resumable(*resumed, config);
    Outcome outcome;
    if (resumed && resumed->state->epochs_done == config.epochs &&
        group.any(group.is_root() && fs::exists(folder / run_files::result))) {
      outcome.history = resumed->state->history;
      group.on_root([&] {
        outcome.result = read_result(folder / run_files::result);
        log::info("{} is finished.\n\n{}", config.run.folder(), format_result(outcome.result));
      });
      return outcome;
    }
    const auto data = open_training_data(config, patient);
    // Opened now, so that a fault in it costs no training.
    std::optional<Split> test_split;
    if (with_test) test_split = open_split(config.data, {"test", config.model.crop_size}, patient);
    {
      Trainer trainer(config, data, std::exchange(resumed, std::nullopt), folder, device, group);
      folder.begin(config.settings());
      introduce(config, data.train.size(), data.val.size(), group.size());
      catch_stop_signals({SIGUSR1, SIGUSR2, SIGTERM});
      outcome.history = trainer.train_until(last_epoch);
    }
    if (with_test) {
      outcome.result = test(config, data.val, *test_split, outcome.history, folder, device, group);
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
  return carry_out(config, last_epoch, false, device, group).history;
}

Result train_and_test(TrainConfig config, const Device& device, const Communicator& group) {
  return carry_out(config, config.epochs, true, device, group).result;
}

}  // namespace wsol
