#pragma once

#include "support/support.hpp"
#include "wsol/eval/result.hpp"
#include "wsol/shards/split.hpp"
#include "wsol/train/history.hpp"

namespace wsol::test {

/// A folder with a small Shapes dataset, in which the programs run.
class Workspace : public ::testing::Test {
 protected:
  /// Training that takes about a second: 41 images in batches of 8 and a last one of 1, at a small size.
  static constexpr const char* quick =
      "--dataset Shapes --architecture tiny --batch_size 8 --resize_size 72 --crop_size 64 --device cpu --workers 1 "
      "--bootstrap_resamples 0";

  Workspace();
  void generate(const std::string& name, TruthKind truth, int train_images, int other_images) const;

  /// Gives the first image of a split of Shapes other pixels, at the same size and length.
  void replace_an_image(const std::string& split) const;
  /// Gives the images of label 1 in Shapes the label 0 too, with the same box.
  void give_second_classes() const;
  /// Takes the last image off the lists of a split of Shapes.
  void unlist_an_image(const std::string& split) const;

  /// The command that trains the run `name` with `quick`. One thread a rank, so that bits can be compared.
  static std::string train(int ranks, const std::string& name, const std::string& flags = "");
  Outcome run(const std::string& command) const { return test::run(folder.path(), command); }
  std::string run_ok(const std::string& command) const { return test::run_ok(folder.path(), command); }
  /// The output of a command that must end with status 2 and one message.
  std::string refusal(const std::string& command) const;

  /// The names and checksums of all files under a path, locks apart.
  std::string snapshot(const std::string& path) const {
    return run_ok(fmt::format("find {} -type f ! -name .lock -exec cksum {{}} + | sort", path));
  }

  fs::path file_of(const std::string& name, const std::string& file) const {
    return folder / "train_log" / name / file;
  }
  Result result_of(const std::string& name) const { return read_result(file_of(name, "result.json")); }
  History history_of(const std::string& name) const;
  /// The greatest difference between the values in two runs' last checkpoints.
  double weight_difference(const std::string& first, const std::string& second) const;
  /// Weights, momenta, metrics and counts are the same to the bit.
  void expect_identical(const std::string& first, const std::string& second) const;
  /// The same of all that training leaves, the best checkpoint included, whether or not they were tested.
  void expect_same_training(const std::string& first, const std::string& second) const;
  static std::string trial_of(const std::string& sweep, std::int64_t index) {
    return fmt::format("{}/trials/{:05}", sweep, index);
  }
  /// Repeats a sweep's trial from its config.ini, with nothing shared or kept. `prefix` goes before the command.
  void expect_trial_as_alone(const std::string& sweep, std::int64_t index, int ranks,
                             const std::string& prefix = "") const;

  TemporaryFolder folder;
};

}  // namespace wsol::test
