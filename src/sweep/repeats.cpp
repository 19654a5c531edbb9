#include "wsol/sweep/repeats.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <sstream>

#include "comparable.hpp"
#include "map_paths.hpp"
#include "wsol/core/log_focus.hpp"
#include "wsol/core/text.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/dist/work_queue.hpp"
#include "wsol/fetch/hub.hpp"
#include "wsol/metrics/seeds.hpp"
#include "wsol/records/repeats_layout.hpp"
#include "wsol/train/choices.hpp"
#include "wsol/train/run.hpp"
#include "wsol/train/run_folder.hpp"

namespace wsol {
namespace {

/// Refuses a folder that holds something else, or seeds that are neither resumed nor overridden.
void check_folder(const RepeatsLayout& files, const RunOptions& run, int count) {
  if (!files.is_repeats() && !is_unused_folder(files.folder)) {
    throw InputError("{} exists and was not made with --repeats, so it is left alone; choose another --experiment_name",
                     files.folder);
  }
  if (files.is_repeats() && !run.resume && (!run.override_cache || count == 0)) {
    throw InputError(
        "{} already holds the seeds of --repeats; continue them with --resume, replace them with --override_cache and "
        "--repeats, or choose another --experiment_name",
        files.folder);
  }
}

/// Removes the runs of the seeds that are overridden, all of them before any is trained again, so that the folder never
/// holds two experiments.
void remove_seeds(const RepeatsLayout& files, const TrainConfig& config) {
  auto runs = files.runs();
  std::erase_if(runs, [](const RunLayout& run) { return !run.is_run(); });
  Output locks;
  for (const auto& run : runs) {
    locks.lock(run.folder);
    refuse_own_weights(run, config);
  }
  for (const auto& run : runs) remove_run(run);
}

/// What the ranks need of a seed's result.
struct SeedScore {
  std::int64_t seed;
  Result result;  ///< Only its headline and its provenance.
};

/// Every rank's scores, on every rank and in the order of the seeds. Collective.
std::vector<SeedScore> gather_scores(const std::vector<SeedScore>& own, const Communicator& world) {
  std::string joined;
  for (const auto& [seed, result] : own) {
    joined += format_settings({{"seed", fmt::to_string(seed)},
                               {"metric", result.metric},
                               {"localization", fmt::to_string(result.localization)},
                               {"provenance", format_provenance(result.provenance)}});
    joined += '\0';
  }
  std::vector<SeedScore> all;
  for (const auto& message : world.all_gather(joined)) {
    std::istringstream texts(message);
    for (std::string text; std::getline(texts, text, '\0');) {
      auto fields = parse_settings(text, "a seed's score");
      auto& result = all.emplace_back(SeedScore{std::stoll(fields["seed"])}).result;
      result.metric = fields["metric"];
      result.localization = parse_number(fields["localization"]).value_or(NAN);
      result.provenance = parse_provenance(fields["provenance"], "a seed's score");
    }
  }
  std::ranges::sort(all, {}, &SeedScore::seed);
  return all;
}

void print_summary(const std::vector<SeedScore>& scores) {
  if (scores.empty()) return;
  const auto& first = scores.front();
  std::vector<std::vector<std::string>> rows{{"Seed", "Test " + first.result.metric}};
  std::vector<double> values;
  for (const auto& [seed, result] : scores) {
    rows.push_back({fmt::to_string(seed), fmt::format("{:.2f}", result.localization)});
    values.push_back(result.localization);
  }
  log::info("\n{}", format_table(rows));
  for (const auto& [seed, result] : scores) {
    const auto found = experiment_differences(first.result, result);
    if (found.empty()) continue;
    log::warn("seeds {} and {} are not averaged, since they differ in {}", first.seed, seed, found.front().name);
    return;
  }
  log::info("Test {} over {} seed{}: {}", first.result.metric, values.size(), values.size() == 1 ? "" : "s",
            format_spread(spread_of(values)));
}

/// The seeds of one experiment, in progress. Every member function is collective over the world.
class Seeds {
 public:
  /// Takes the folder if it exists, changing nothing in it yet.
  Seeds(const TrainConfig& config, int count, const Communicator& world)
      : config_(config), world_(world), files_{config.run.folder()}, device_(choose_device(config.run.device, world)) {
    Settings earlier;
    world.on_root([&] {
      if (files_.is_repeats()) output_.lock(files_.folder);
      check_folder(files_, config.run, count);
      is_new_ = !files_.is_repeats();
      if (is_new_ || !config.run.resume) return;
      resumed_ = files_.read();
      earlier = overlay(resumed_->choices, {{"repeats", fmt::to_string(resumed_->count)}});
    });
    earlier = parse_settings(world.broadcast(format_settings(earlier)), files_.definition.string());
    count_ = std::max(count, earlier.contains("repeats") ? std::stoi(earlier.at("repeats")) : 1);
    if (config.seed > INT64_MAX - count_) throw InputError("--seed {} leaves no room to count up", config.seed);
    groups_ = std::min(count_, world.size());
    if (world.size() % groups_ != 0 && !config.sync_bn) {
      throw InputError(
          "with --sync_bn FALSE the number of ranks is part of the experiment, and {} ranks do not divide among {} "
          "seeds",
          world.size(), count_);
    }
    settle_choices(config_, device_, world.size() / groups_, earlier);
  }

  /// Packs and downloads once with all ranks, refuses whatever would refuse a seed, and only then writes the folder.
  void prepare() {
    const auto refuse_changes = [&](const Provenance& today) {
      world_.on_root([&] {
        const auto changes = resumed_ ? differences_but_for_length(resumed_->provenance, today) : Differences();
        if (changes.empty()) return;
        throw InputError("cannot resume {}: {} since it began. Restore that, or choose another --experiment_name",
                         files_.folder, describe(changes));
      });
    };
    refuse_changes({config_.record()});  // Before any data is packed.
    const auto data = open_training_data(config_, world_);
    const auto provenance = provenance_of(config_, data, world_);
    refuse_changes(provenance);
    require_truth_to_compare(data.val);
    require_truth_to_compare(open_test_split(config_, data, provenance, world_));
    world_.on_root([&] {
      if (config_.pretrained) find_weight_files(config_.pretrained_path);
      if (is_new_) {
        output_.lock(files_.folder);
        check_folder(files_, {}, count_);  // Another job may have come and gone.
      } else if (!resumed_) {
        remove_seeds(files_, config_);
      }
      files_.write({config_.seed, count_, config_.settings(), provenance});
    });
  }

  /// The scores of the seeds that did not diverge. Throws Stopped.
  std::vector<SeedScore> train() const {
    const auto budget = cache_budget(config_.run, world_);
    const auto ranks = world_.split(world_.rank() * groups_ / world_.size());
    Worker worker(device_, ranks, budget);
    catch_stop_signals({SIGTERM, SIGINT});
    log::info("Training {} seeds in {}, {} at a time. What follows is the first rank's, and each has its own log.",
              count_, files_.seeds, groups_);
    std::vector<SeedScore> scores;
    bool is_stopped = false;
    share_out(count_, world_, ranks, [&](std::int64_t index) {
      const auto seed = config_.seed + index;
      std::string outcome;
      try {
        if (ranks.any(stop_was_signalled())) throw Stopped("stopped between seeds");
        const auto result = train_and_test(config_of(seed), worker);
        if (ranks.is_root()) scores.push_back({seed, result});
        outcome = fmt::format("test {} {:.2f}", result.metric, result.localization);
      } catch (const Diverged& divergence) {
        outcome = divergence.what();
      } catch (const Stopped&) {
        is_stopped = true;
        return false;
      }
      const log::Quietness each_group_reports(!ranks.is_root());
      log::info("Seed {}: {}", seed, outcome);
      return true;
    });
    if (world_.any(is_stopped)) throw Stopped("Stopped by a signal; continue with --resume");
    return gather_scores(scores, world_);
  }

  int count() const { return count_; }

 private:
  TrainConfig config_of(std::int64_t seed) const {
    auto config = config_;
    config.eval.seed = config.seed = seed;
    config.run.experiment_name = RepeatsLayout{config_.run.experiment_name}.seed(seed).folder;
    config.run.resume = true;
    set_maps_apart(config.eval, fmt::to_string(seed));
    return config;
  }

  TrainConfig config_;
  Communicator world_;
  RepeatsLayout files_;
  Device device_;
  Output output_;
  bool is_new_ = false;                       ///< On the root.
  std::optional<RepeatsDefinition> resumed_;  ///< On the root.
  int count_ = 0;
  int groups_ = 1;
};

}  // namespace

bool holds_repeats(const RunOptions& run, const Communicator& world) {
  std::error_code absent;
  return world.any(world.is_root() && fs::exists(RepeatsLayout{run.folder()}.definition, absent));
}

void train_repeats(const TrainConfig& config, int count, const Communicator& world) {
  Seeds seeds(config, count, world);
  seeds.prepare();
  const auto scores = seeds.train();
  print_summary(scores);
  if (std::ssize(scores) < seeds.count()) {
    throw Diverged("{} of {} seeds diverged, and are left out; their logs are under {}. Try a lower --lr",
                   seeds.count() - std::ssize(scores), seeds.count(), RepeatsLayout{config.run.folder()}.seeds);
  }
}

}  // namespace wsol
