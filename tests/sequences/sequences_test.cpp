// Random sequences of what users do. After each step the score is that of a fresh folder, or the command has refused;
// and no input has changed. WSOL_SEQUENCES says how many to run, and WSOL_FIRST_SEQUENCE from which seed.
#include <fmt/ranges.h>

#include <array>

#include "forked_commands.hpp"
#include "sources.hpp"
#include "wsol/core/random.hpp"
#include "wsol/eval/result.hpp"

namespace wsol::test {
namespace {

constexpr int steps_in_sequence = 20;
constexpr int side = 64;
constexpr int refused = static_cast<int>(Status::bad_input);
constexpr const char* model_flags =
    "--architecture tiny --batch_size 4 --resize_size 64 --crop_size 64 --lr_decay_frequency 9 --precision fp32 "
    "--device cpu --bootstrap_resamples 0 --cam_curve_interval 0.02";

/// A command that gives a score.
struct Scoring {
  std::string line;  ///< Without the data flags, and with {0} for `output`.
  fs::path output;   ///< A run's or a sweep's folder, or a result's file.
};

/// All that a command's output says of the data: the result, and the losses that led to it.
std::string score_in(const fs::path& output) {
  const auto result = read_result(output);
  auto score = fmt::format("lists {} images {} classification {} counts {}\n", result.fingerprint,
                           result.image_fingerprint.value_or(0), result.classification.value_or(-1), result.counts);
  for (const char* losses : {"metrics.jsonl", "trials.csv"}) {
    if (fs::exists(output / losses)) score += read_file(output / losses);
  }
  return score;
}

bool is_of_shards_alone(const fs::path& output) { return read_result(output).inputs["read_from"] == "shards alone"; }

/// One user's folder, and what they have done in it.
class User {
 public:
  User(std::int64_t seed, std::map<std::string, int>& tally)
      : random_(seed, "sequence"), has_masks_(seed % 4 == 3), tally_(tally) {
    write_file(home_ / "rates.space", "lr = loguniform 1e-3 0.05\n");
    write_sources();
  }

  void take_a_step() {
    using Step = void (User::*)();
    constexpr auto steps = std::to_array<Step>(
        {&User::edit, &User::edit, &User::edit, &User::undo, &User::move_a_root, &User::pack_a_split,
         &User::delete_or_restore_sources, &User::extend_training, &User::train, &User::train, &User::stop_training,
         &User::sweep, &User::sweep, &User::damage_a_trial, &User::evaluate_centre, &User::evaluate_checkpoint,
         &User::evaluate_checkpoint, &User::aim_at_a_file});
    (this->*pick(steps))();
    const auto [images, lists] = sources_after(edits_, has_masks_);
    EXPECT_TRUE(read_files(home_ / data_root_) == (has_sources_ ? images : Files())) << "the images have changed";
    EXPECT_TRUE(read_files(home_ / metadata_root_) == (has_sources_ ? lists : Files())) << "the lists have changed";
  }

  const std::string& diary() const { return diary_; }

 private:
  /// A run or a sweep, under a name that is given up once it has been refused.
  struct Experiment {
    std::string stem;
    int generation = 0;
    std::set<Edits> data_seen;

    std::string name() const { return fmt::format("{}{}", stem, generation); }
    fs::path folder() const { return fs::path("train_log") / name(); }
  };

  template <typename Choices>
  typename Choices::value_type pick(const Choices& choices) {
    const auto place = static_cast<std::ptrdiff_t>(random_.uniform() * static_cast<double>(choices.size()));
    return *std::next(choices.begin(), place);
  }
  bool chance(double probability) { return random_.uniform() < probability; }
  void note(const std::string& line) { diary_ += line + '\n'; }

  void write_sources() const {
    const auto [images, lists] = sources_after(edits_, has_masks_);
    write_files(home_ / data_root_, images);
    write_files(home_ / metadata_root_, lists);
  }

  Edits meaningful_edits() const {
    auto edits = edits_;
    edits.erase({Edit::Kind::resave_lists});
    return edits;
  }

  std::string data_flags(bool may_be_mistyped = false) {
    std::array roots{data_root_, metadata_root_};
    if (may_be_mistyped) roots.at(pick(std::array{0, 1})) += "_mistyped";
    return fmt::format(
        "--dataset Shapes --workers 1 --images_per_shard 3 --data_root {} --metadata_root {} --storage {}", roots[0],
        roots[1], pick(std::array{"auto", "auto", "original", "resized"}));
  }

  /// What the command gives where nothing has been packed or trained, or nothing if it refuses there.
  std::optional<std::string> fresh_score(const Scoring& command, bool can_be_kept) const {
    static std::map<std::tuple<std::string, Edits, bool>, std::optional<std::string>> kept;
    const std::tuple key(command.line, meaningful_edits(), has_masks_);
    if (can_be_kept && kept.contains(key)) return kept.at(key);
    const TemporaryFolder fresh;
    const auto [images, lists] = sources_after(meaningful_edits(), has_masks_);
    write_files(fresh / "dataset", images);
    write_files(fresh / "metadata", lists);
    fs::copy_file(home_ / "rates.space", fresh / "rates.space");
    const auto [status, output] = wsol_dist(fresh.path(), line_of(command) + " --dataset Shapes --workers 1");
    EXPECT_THAT(status, ::testing::AnyOf(0, refused)) << output;
    return kept[key] = status == 0 ? std::optional(score_in(fresh / command.output)) : std::nullopt;
  }

  static std::string line_of(const Scoring& command) {
    return fmt::format(fmt::runtime(command.line), command.output.filename());
  }

  /// Runs the command and judges it. It may refuse only if `may_refuse`, or if it would in a fresh folder.
  Outcome score(const Scoring& command, bool may_refuse, bool is_stopped = false) {
    // A mistyped root cannot be told from a deleted one once the root that was packed from has gone. The result must
    // then say that it is of the shards alone. Their labels and a run's data are then unknown here, so only the
    // baseline risks that.
    const bool is_mistyped = chance(0.08) && (!has_moved_a_root_ || command.line.starts_with("evaluate --baseline"));
    const auto line = fmt::format("{} {}", line_of(command), data_flags(is_mistyped));
    auto outcome = wsol_dist(home_.path(), line, is_stopped);
    note(fmt::format("{}{} -> {}\n{}", is_stopped ? "(stopped) " : "", line, outcome.status, outcome.output));
    if (is_stopped && outcome.status == static_cast<int>(Status::stopped_early)) {
      ++tally_["stopped"];
      return outcome;
    }
    const auto expected = fresh_score(command, /*can_be_kept=*/command.line.find("--checkpoint") == std::string::npos);
    if (outcome.status == refused) {
      ++tally_["refused"];
      EXPECT_TRUE(may_refuse || is_mistyped || !expected) << "it refused for no reason";
    } else if (outcome.status == 0 && is_mistyped && has_moved_a_root_ && is_of_shards_alone(home_ / command.output)) {
      ++tally_["of the shards alone"];
    } else if (outcome.status == 0) {
      ++tally_["scored"];
      EXPECT_EQ(score_in(home_ / command.output), expected.value_or("a refusal"));
    } else {
      ADD_FAILURE() << "it failed";
    }
    return outcome;
  }

  void continue_experiment(Experiment& experiment, const std::string& line, bool is_stopped) {
    experiment.data_seen.insert(meaningful_edits());
    const auto before = read_files(home_ / experiment.folder());
    if (score({line, experiment.folder()}, experiment.data_seen.size() > 1, is_stopped).status != refused) return;
    const auto after = read_files(home_ / experiment.folder());
    for (const auto& [path, content] : before) {
      const bool is_a_finished_run =
          path.filename() == "result.json" && before.contains(path.parent_path() / "config.ini");
      if (is_a_finished_run && !(after.contains(path) && after.at(path) == content))
        ADD_FAILURE() << path << " was lost";
    }
    if (chance(0.5)) experiment = {experiment.stem, experiment.generation + 1};
  }

  void edit() {
    using enum Edit::Kind;
    if (!has_sources_) return;
    Edit edit{pick(std::array{unlist_image, unlist_image, change_truth, replace_image, replace_image, lose_image,
                              swap_labels, resave_lists})};
    if (edit.kind == change_truth) {
      edit.split = pick(std::array{"val", "test"});
    } else if (edit.kind != swap_labels && edit.kind != resave_lists) {
      edit.split = pick(std::array{"train", "val", "test"});
    }
    note(edit.name());
    edits_.insert(edit);
    write_sources();
  }

  void undo() {
    if (!has_sources_ || edits_.empty()) return;
    const auto edit = pick(edits_);
    note("undo: " + edit.name());
    edits_.erase(edit);
    write_sources();
  }

  void move_a_root() {
    if (!has_sources_) return;
    auto& root = chance(0.5) ? data_root_ : metadata_root_;
    const auto earlier = std::exchange(root, root + "_2");
    const bool is_copied = chance(0.5);
    has_moved_a_root_ = has_moved_a_root_ || !is_copied;
    note(fmt::format("{} {} to {}", is_copied ? "copy" : "move", earlier, root));
    if (is_copied) {
      fs::copy(home_ / earlier, home_ / root, fs::copy_options::recursive);
    } else {
      fs::rename(home_ / earlier, home_ / root);
    }
  }

  bool pack_split(const std::string& split, const std::string& flags) {
    const auto [status, output] = pack(home_.path(), flags, split, side);
    note(fmt::format("pack {} {} -> {}\n{}", split, flags, status, output));
    EXPECT_EQ(status, edits_.contains({Edit::Kind::lose_image, split}) ? refused : 0);
    return status == 0;
  }

  void pack_a_split() { pack_split(pick(std::array{"train", "val", "test"}), data_flags()); }

  /// Deleting the sources after packing must keep working.
  void delete_or_restore_sources() {
    if (!has_sources_) {
      note("restore the sources");
      has_sources_ = true;
      write_sources();
      return;
    }
    const auto flags = data_flags();
    for (const char* split : {"train", "val", "test"}) {
      if (!pack_split(split, flags)) return;
    }
    note("delete the sources");
    for (const auto& entry : std::vector(fs::directory_iterator(home_.path()), {})) {
      const auto name = entry.path().filename().string();
      if (name.starts_with("dataset") || name.starts_with("metadata")) fs::remove_all(entry);
    }
    has_sources_ = false;
    has_moved_a_root_ = has_moved_a_root_ || data_root_ != "dataset" || metadata_root_ != "metadata";
  }

  void train_run(bool is_stopped) {
    if (!fs::exists(last_checkpoint())) run_has_swapped_labels_ = edits_.contains({Edit::Kind::swap_labels});
    continue_experiment(
        run_, fmt::format("train {} --epochs {} --resume --experiment_name {{0}}", model_flags, epochs_), is_stopped);
  }
  void extend_training() {
    epochs_ = 2;
    train();
  }
  void train() { train_run(false); }
  void stop_training() { train_run(true); }
  fs::path last_checkpoint() const { return home_ / run_.folder() / "last_checkpoint.safetensors"; }

  void sweep() {
    if (fs::exists(home_ / sweep_.folder())) trials_ = std::min(trials_ + 1, 3);
    continue_experiment(sweep_,
                        fmt::format("sweep {} --epochs 1 --space rates.space --trials {} --experiment_name {{0}}",
                                    model_flags, trials_),
                        false);
  }

  void damage_a_trial() {
    const auto record = home_ / sweep_.folder() / "trials/00000/trial.ini";
    if (!fs::exists(record)) return;
    auto text = read_file(record);
    if (text.empty()) return;
    const auto place = static_cast<std::size_t>(random_.uniform() * static_cast<double>(text.size()));
    if (chance(0.5)) {
      text.resize(place);
    } else {
      text[place] = '9';
    }
    note("damage trial.ini:\n" + text);
    write_file(record, text);
  }

  void evaluate(const std::string& source, bool must_refuse) {
    const auto line = fmt::format("evaluate {} --split {} --bootstrap_resamples 0 --output {{0}}", source,
                                  pick(std::array{"val", "test"}));
    const auto outcome = score({line, fmt::format("result{}.json", ++results_)}, must_refuse);
    if (must_refuse) {
      EXPECT_EQ(outcome.status, refused) << "the labels have shifted since training";
    }
  }
  void evaluate_centre() { evaluate("--baseline center", false); }
  void evaluate_checkpoint() {
    if (!fs::exists(last_checkpoint())) return;
    evaluate(fmt::format("--device cpu --checkpoint {}", last_checkpoint()),
             run_has_swapped_labels_ != edits_.contains({Edit::Kind::swap_labels}));
  }

  /// Names as the output a file that is an input, or belongs to a run or a sweep.
  void aim_at_a_file() {
    const auto target =
        pick(std::to_array<fs::path>({metadata_root_ + "/Shapes/test/../test/image_ids.txt", last_checkpoint(),
                                      run_.folder() / "result.json", sweep_.folder() / "trials.json"}));
    if (!fs::exists(home_ / target)) return;
    const auto before = read_file(home_ / target);
    const auto line = fmt::format("evaluate --baseline center --output {} {}", target, data_flags());
    const auto [status, output] = wsol_dist(home_.path(), line);
    note(fmt::format("{} -> {}\n{}", line, status, output));
    ++tally_["aimed at a file"];
    EXPECT_EQ(status, refused);
    EXPECT_TRUE(read_file(home_ / target) == before);
  }

  RandomStream random_;
  bool has_masks_;
  std::map<std::string, int>& tally_;
  TemporaryFolder home_;
  std::string diary_;

  Edits edits_;
  std::string data_root_ = "dataset";
  std::string metadata_root_ = "metadata";
  bool has_sources_ = true;
  bool has_moved_a_root_ = false;

  Experiment run_{"run"};
  int epochs_ = 1;
  bool run_has_swapped_labels_ = false;
  Experiment sweep_{"sweep"};
  int trials_ = 1;
  int results_ = 0;
};

int from_environment(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoi(text);
}

}  // namespace

TEST(Sequences, EveryScoreIsThatOfAFreshFolder) {
  const int first = from_environment("WSOL_FIRST_SEQUENCE", 0);
  const int count = from_environment("WSOL_SEQUENCES", 4);
  std::map<std::string, int> tally;
  for (int seed = first; seed < first + count; ++seed) {
    User user(seed, tally);
    for (int step = 0; step < steps_in_sequence; ++step) {
      user.take_a_step();
      ASSERT_FALSE(HasFailure()) << "in sequence " << seed << ", after:\n" << user.diary();
    }
  }
  fmt::print("{} sequences of {} steps; commands: {}\n", count, steps_in_sequence, tally);
  EXPECT_GT(tally["scored"], 0);
}

}  // namespace wsol::test
