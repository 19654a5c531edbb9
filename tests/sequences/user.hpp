#pragma once

#include "edits.hpp"
#include "forked_commands.hpp"
#include "oracle.hpp"
#include "wsol/core/random.hpp"

namespace wsol::test {

/// How often each thing happened.
using Tally = std::map<std::string, int>;

/// One user's folder, and what they have done in it. Each step is judged, and a fault fails the test.
class User {
 public:
  User(std::int64_t seed, Tally& tally);

  void take_a_step();
  const std::string& diary() const { return diary_; }

 private:
  enum class Dataset { boxes, masks, photos };

  /// Whether a command should give a score.
  struct Due {
    bool may_refuse = false;
    std::string must_refuse;  ///< Why, if it must.
  };

  /// A command that gives a score.
  struct Command {
    std::string line;  ///< Without the data flags, and with {0} for the last part of `output`.
    fs::path output;   ///< A run's or a sweep's folder, or a JSON file.
    Due due;
    int moments = 12;                ///< About how often it renames or removes a file.
    std::vector<fs::path> replaced;  ///< What it was told to write over.
    /// Whether the output is right. Without this it must be what `line` gives in a fresh folder.
    std::function<bool(const Score&)> is_right;
    /// Is told each status that it ends with.
    std::function<void(int status)> on_end;
  };

  /// A run or a sweep, under a name that may be given up once it has been refused.
  struct Experiment {
    std::string stem;
    int generation = 0;
    std::set<std::size_t> data_seen;
    int size = 1;           ///< The most epochs or trials that were asked for.
    int finished_size = 0;  ///< The most trials with which it ended.
    int finished_seeds = 0;

    fs::path folder() const { return fmt::format("train_log/{}{}", stem, generation); }
  };

  /// What a checkpoint was made from.
  struct Learnt {
    Contents train;
    Contents val;
    bool has_swapped_labels;
  };

  /// A command's maps, of which the folder "maps" may hold some.
  struct Saving {
    int step;
    std::size_t data;
    std::optional<std::string> counts;  ///< Nothing if they must not be scored.
  };

  // user.cpp: running and judging commands.
  template <typename Choices>
  typename Choices::value_type pick(const Choices& choices) {
    return *std::next(choices.begin(), random_.below(std::ssize(choices)));
  }
  void note(const std::string& line) { diary_ += line + '\n'; }
  std::string data_flags(bool is_mistyped = false);
  Trouble draw_trouble(int moments, bool can_stop);
  Outcome run_noted(const std::string& line, Trouble trouble = {}, const std::function<void()>& meanwhile = {});
  static bool is_cut_short(Trouble trouble, int status);
  /// Runs the command, perhaps in trouble or at once with `rival`, and perhaps again if it was cut short.
  int perform(const Command& command, const Command& rival);
  int perform(const Command& command) { return perform(command, command); }
  int attempt(const Command& command, Trouble trouble, const Command& rival, bool has_company);
  bool has_right_output(const Command& command) const;

  // data_steps.cpp
  void write_sources() const;
  void change_data();
  void add_photos();
  void edit();
  void undo();
  void make_lists();
  void predict_into_dataset();
  void move_a_root();
  void pack();
  void delete_or_restore_sources();

  // training_steps.cpp
  Due due_of_training(const Experiment& experiment) const;
  void give_up_if_refused(Experiment& experiment, int status);
  void train_run(bool overrides);
  void train() { train_run(false); }
  void override_run() { train_run(true); }
  void extend_run();
  void sweep();
  int seeds_of_sweep();
  void damage_a_trial();

  // scoring_steps.cpp
  /// One of the run's, or an empty path.
  fs::path pick_checkpoint();
  Due due_of_scoring(const fs::path& checkpoint, const std::string& split) const;
  Command evaluation(const fs::path& checkpoint, const std::string& split, const fs::path& output) const;
  Command prediction(const fs::path& checkpoint, bool uses_true_class) const;
  Command saving_of_maps(bool is_by_predict);
  void evaluate();
  void predict();
  void save_maps();
  void evaluate_maps();
  void report();
  void aim_at_a_file();

  RandomStream random_;
  Dataset dataset_;
  Tally& tally_;
  TemporaryFolder home_;
  std::string diary_;
  int steps_taken_ = 0;

  Sources sources_;
  Edits edits_;
  int photos_ = 0;
  std::string data_root_ = "dataset";
  std::string metadata_root_ = "metadata";
  bool has_sources_ = true;
  bool has_moved_a_root_ = false;

  Experiment run_{"run"};
  Experiment sweep_{"sweep"};
  std::map<std::size_t, Learnt> learnt_;  ///< By the digest of a checkpoint's file.

  std::vector<Saving> savings_;  ///< Those of the last step that saved whole, and any since.
  bool are_maps_whole_ = false;
  std::set<bool> savers_;  ///< Whether each command that wrote maps was `predict`.
};

}  // namespace wsol::test
