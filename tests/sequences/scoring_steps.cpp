// Scores, predictions, saved maps and reports.
#include <array>

#include "user.hpp"

namespace wsol::test {
namespace {

constexpr const char* evaluate_line =
    "wsol_dist evaluate --bootstrap_resamples 0 --cam_curve_interval 0.05 --output {0}";

}  // namespace

fs::path User::pick_checkpoint() {
  const auto path = run_.folder() / pick(std::array{"last_checkpoint.safetensors", "best_checkpoint.safetensors"});
  return fs::exists(home_ / path) ? home_ / path : fs::path();
}

User::Due User::due_of_scoring(const fs::path& checkpoint, const std::string& split) const {
  const auto scored = sources_.contents(split);
  const bool lists_overlap = !due_of_training({}).must_refuse.empty();
  Due due{.may_refuse = !sources_.is_whole(split) || lists_overlap};
  if (checkpoint.empty()) return due;
  const auto& learnt = learnt_.at(std::hash<std::string>()(read_file(checkpoint)));
  if (learnt.has_swapped_labels != edits_.contains({Edit::Kind::swap_labels})) {
    due.must_refuse = "the labels have shifted since training";
  } else if (split != "test") {
    due.may_refuse = due.may_refuse || overlap(scored, learnt.train);
  } else if (overlap(scored, learnt.train)) {
    due.must_refuse = "it was trained on an image of test";
  } else if (overlap(scored, learnt.val)) {
    due.may_refuse = true;
    if (checkpoint.filename().native().starts_with("best")) due.must_refuse = "it was chosen on an image of test";
  }
  return due;
}

/// Of the centre baseline if `checkpoint` is empty.
User::Command User::evaluation(const fs::path& checkpoint, const std::string& split, const fs::path& output) const {
  const auto source = checkpoint.empty() ? "--baseline center" : "--device cpu --checkpoint " + checkpoint.native();
  return {.line = fmt::format("{} {} --split {}", evaluate_line, source, split),
          .output = output,
          .due = due_of_scoring(checkpoint, split),
          .moments = 8,
          .replaced = {output}};
}

User::Command User::prediction(const fs::path& checkpoint, bool uses_true_class) const {
  // Boxes are no score, so they may be drawn on any image.
  const auto due = due_of_scoring(checkpoint, "test");
  return {.line = fmt::format(
              "wsol_dist predict --device cpu --checkpoint {} --split test --threshold 0.5{} --output {{0}}",
              checkpoint, uses_true_class ? " --use_true_class" : ""),
          .output = "boxes.json",
          .due = {.may_refuse = due.may_refuse || !due.must_refuse.empty()},
          .moments = 4,
          .replaced = {"boxes.json", ".boxes.json.unfinished"}};
}

void User::evaluate() {
  const auto output = fmt::format("result{}.json", random_.below(2));
  const auto draw = [&] {
    const auto checkpoint = random_.chance(0.75) ? pick_checkpoint() : fs::path();
    return evaluation(checkpoint, pick(std::array{"val", "test", "test"}), output);
  };
  const auto command = draw();
  if (!command.due.must_refuse.empty()) ++tally_[command.due.must_refuse];
  perform(command, draw());
}

void User::predict() {
  const auto checkpoint = pick_checkpoint();
  if (checkpoint.empty()) return;
  const bool uses_true_class = random_.chance(0.5);
  perform(prediction(checkpoint, uses_true_class), prediction(checkpoint, !uses_true_class));
}

User::Command User::saving_of_maps(bool is_by_predict) {
  const auto checkpoint = is_by_predict || random_.chance(0.6) ? pick_checkpoint() : fs::path();
  is_by_predict = is_by_predict && !checkpoint.empty();
  const bool is_of_true_class = !is_by_predict || random_.chance(0.7);
  const auto scoring = evaluation(checkpoint, "test", "saved.json");
  auto command = is_by_predict ? prediction(checkpoint, is_of_true_class) : scoring;
  command.is_right = [this, plain = command](const Score& /*score*/) { return has_right_output(plain); };
  command.line += " --save_scoremaps maps";
  command.replaced.emplace_back("maps");
  command.moments += 10;
  command.due.may_refuse = command.due.may_refuse || savers_.contains(!is_by_predict);
  command.on_end = [=, this](int status) {
    if (status == refused_status) return;
    // Of two commands at once, the one that ends last need not have written last.
    if (status == 0) std::erase_if(savings_, [&](const Saving& saving) { return saving.step != steps_taken_; });
    are_maps_whole_ = status == 0;
    savers_.insert(is_by_predict);
    auto& saving = savings_.emplace_back(steps_taken_, sources_.digest());
    if (!is_of_true_class || !scoring.due.must_refuse.empty()) return;
    if (const auto score = fresh_score(scoring.line, scoring.output, sources_)) saving.counts = score->counts;
  };
  return command;
}

void User::save_maps() {
  if (savers_.size() == 1 && random_.chance(0.3)) {
    note("delete the maps");
    fs::remove_all(home_ / "maps");
    savers_.clear();
    savings_.clear();
  }
  const bool is_by_predict = savers_.size() == 1 && random_.chance(0.8) ? *savers_.begin() : random_.chance(0.5);
  const auto command = saving_of_maps(is_by_predict);
  perform(command, saving_of_maps(is_by_predict));
  if (!savings_.empty()) evaluate_maps();
}

void User::evaluate_maps() {
  // What maps should score is known only for the data that they were saved from.
  if (savings_.empty()) return save_maps();
  const auto data = sources_.digest();
  if (std::ranges::any_of(savings_, [&](const Saving& saving) { return saving.data != data; })) return;
  Command command{.line = fmt::format("{} --scoremap_root maps", evaluate_line),
                  .output = "of_maps.json",
                  .due = due_of_scoring({}, "test"),
                  .moments = 5,
                  .replaced = {"of_maps.json"}};
  command.due.may_refuse = command.due.may_refuse || !are_maps_whole_ ||
                           std::ranges::any_of(savings_, [](const Saving& saving) { return !saving.counts; });
  command.is_right = [&](const Score& score) {
    return std::ranges::any_of(savings_, [&](const Saving& saving) { return saving.counts == score.counts; });
  };
  ++tally_[perform(command) == 0 ? "maps scored" : "maps not scored"];
}

void User::report() {
  const auto subject = pick(std::array{run_.folder(), sweep_.folder()});
  if (!fs::exists(home_ / subject / "result.json")) return;
  fs::remove(home_ / "page.html");
  const auto before = read_files(home_.path());
  EXPECT_EQ(
      run_noted(fmt::format("wsol_dist report {} --examples 1 --bootstrap_resamples 0 --output page.html", subject))
          .status,
      0);
  const auto after = read_files(home_.path());
  for (const auto& [path, content] : before) {
    EXPECT_TRUE(after.contains(path) && after.at(path) == content) << "looking has changed " << path;
  }
}

/// Names as the output a file that is an input, or belongs to a run or a sweep.
void User::aim_at_a_file() {
  const auto target = pick(std::to_array<fs::path>(
      {metadata_root_ + "/Shapes/test/../test/image_ids.txt", run_.folder() / "last_checkpoint.safetensors",
       run_.folder() / "result.json", sweep_.folder() / "trials.json", "boxes.json"}));
  if (!fs::exists(home_ / target)) return;
  const auto before = read_files(home_.path());
  EXPECT_EQ(run_noted(fmt::format("wsol_dist evaluate --baseline center --output {} {}", target, data_flags())).status,
            refused_status);
  expect_nothing_changed(before, read_files(home_.path()));
}

}  // namespace wsol::test
