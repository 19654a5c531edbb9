// Runs and sweeps.
#include <nlohmann/json.hpp>

#include "user.hpp"

namespace wsol::test {
namespace {

constexpr const char* model_flags =
    "--architecture tiny --batch_size 4 --resize_size 64 --crop_size 64 --lr_decay_frequency 9 --precision fp32 "
    "--device cpu --bootstrap_resamples 0 --cam_curve_interval 0.05 --experiment_name {0}";

std::string sweep_line(int trials, int repeats) {
  return fmt::format("wsol_dist sweep {} --epochs 1 --space rates.space --trials {} --repeats {}", model_flags, trials,
                     repeats);
}

}  // namespace

User::Due User::due_of_training(const Experiment& experiment) const {
  const auto test = sources_.contents("test");
  for (const char* split : {"train", "val"}) {
    if (overlap(test, sources_.contents(split))) return {.must_refuse = fmt::format("test has an image of {}", split)};
  }
  const bool is_whole = sources_.is_whole("train") && sources_.is_whole("val") && sources_.is_whole("test");
  return {.may_refuse = !is_whole || experiment.data_seen.size() > experiment.data_seen.count(sources_.digest())};
}

void User::give_up_if_refused(Experiment& experiment, int status) {
  if (status == refused_status && random_.chance(0.5)) experiment = {experiment.stem, experiment.generation + 1};
}

void User::train_run(bool overrides) {
  const auto line = fmt::format("wsol_dist train {} --eval_checkpoint_type best --epochs {}", model_flags, run_.size);
  Command command{.line = line + (overrides ? " --override_cache" : " --resume"),
                  .output = run_.folder(),
                  .due = due_of_training(overrides ? Experiment() : run_),
                  .moments = 35};
  if (overrides) command.replaced = {run_.folder()};
  command.is_right = [&](const Score& score) {
    const auto expected = fresh_score(line, run_.folder(), sources_);
    return expected && expected->whole == score.whole;
  };
  command.on_end = [&](int status) {
    if (status == 0) run_.data_seen.clear();
    if (status != refused_status) run_.data_seen.insert(sources_.digest());
    // What is left of a run that was partly deleted may be refused.
    if (overrides && status != 0 && status != refused_status) run_.data_seen.insert(0);
    for (const auto& [path, content] : read_files(home_ / run_.folder())) {
      if (path.extension() != ".safetensors") continue;
      learnt_.try_emplace(std::hash<std::string>()(content), sources_.contents("train"), sources_.contents("val"),
                          edits_.contains({Edit::Kind::swap_labels}));
    }
  };
  give_up_if_refused(run_, perform(command));
}

void User::extend_run() {
  run_.size = 2;
  train();
}

void User::sweep() {
  const int trials = 1 + static_cast<int>(random_.below(3));
  const int repeats = random_.chance(0.3) ? 2 : 1;
  Command command{.line = sweep_line(trials, repeats),
                  .output = sweep_.folder(),
                  .due = due_of_training(sweep_),
                  .moments = 30 + (15 * trials)};
  // A sweep that is made smaller keeps what it has finished, and may take up what it had begun.
  command.is_right = [&](const Score& score) {
    for (int kept = std::max(trials, sweep_.finished_size); kept <= sweep_.size; ++kept) {
      const auto expected = fresh_score(sweep_line(kept, 1), sweep_.folder(), sources_);
      if (expected && expected->whole == score.whole) return true;
    }
    return false;
  };
  command.on_end = [&](int status) {
    if (status == refused_status) return;
    sweep_.data_seen.insert(sources_.digest());
    sweep_.size = std::max(sweep_.size, trials);
  };
  const int status = perform(command);
  if (status == 0 && sources_.is_whole("test")) {
    const int seeds = seeds_of_sweep();
    EXPECT_GE(seeds, std::max(repeats, sweep_.finished_seeds)) << "seeds were dropped";
    sweep_.finished_seeds = seeds;
    sweep_.finished_size = std::max(sweep_.finished_size, trials);
  }
  give_up_if_refused(sweep_, status);
}

int User::seeds_of_sweep() {
  const auto winners = nlohmann::json::parse(read_file(home_ / sweep_.folder() / "trials.json")).at("winners");
  return static_cast<int>(std::ranges::count_if(winners, [&](const nlohmann::json& winner) {
    return fs::exists(home_ / sweep_.folder() / winner.get<std::string>() / "result.json");
  }));
}

void User::damage_a_trial() {
  const auto record = home_ / sweep_.folder() / "trials/00000/trial.ini";
  if (!fs::exists(record)) return;
  auto text = read_file(record);
  if (text.empty()) return;
  const auto place = random_.below(std::ssize(text));
  if (random_.chance(0.5)) {
    text.resize(place);
  } else {
    text[place] = '9';
  }
  note("damage trial.ini:\n" + text);
  ++tally_["damaged trials"];
  write_file(record, text);
}

}  // namespace wsol::test
