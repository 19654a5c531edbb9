#include "user.hpp"

#include <array>
#include <csignal>

#include "photos.hpp"
#include "wsol/core/text.hpp"

namespace wsol::test {

User::User(std::int64_t seed, Tally& tally)
    : random_(seed, "sequence"),
      dataset_(
          std::array{Dataset::boxes, Dataset::photos, Dataset::masks, Dataset::photos, Dataset::boxes}.at(seed % 5)),
      tally_(tally) {
  furnish(home_.path());
  if (dataset_ == Dataset::photos) {
    while (photos_ < photo_count / 2) add_photo(sources_, photos_++);
  } else {
    sources_ = sources_after({}, dataset_ == Dataset::masks);
  }
  write_sources();
  while (dataset_ == Dataset::photos && !sources_.is_whole("train") && !::testing::Test::HasFailure()) make_lists();
  train();
}

void User::take_a_step() {
  using Step = void (User::*)();
  constexpr auto steps = std::to_array<Step>({
      &User::change_data, &User::change_data,   &User::change_data, &User::change_data,
      &User::undo,        &User::move_a_root,   &User::pack,        &User::delete_or_restore_sources,
      &User::train,       &User::train,         &User::extend_run,  &User::override_run,
      &User::sweep,       &User::sweep,         &User::sweep,       &User::damage_a_trial,
      &User::evaluate,    &User::evaluate,      &User::evaluate,    &User::predict,
      &User::save_maps,   &User::evaluate_maps, &User::report,      &User::aim_at_a_file,
  });
  ++steps_taken_;
  (this->*pick(steps))();
  EXPECT_TRUE(read_files(home_ / data_root_) == (has_sources_ ? sources_.images : Files())) << "the images changed";
  EXPECT_TRUE(read_files(home_ / metadata_root_) == (has_sources_ ? sources_.lists : Files())) << "the lists changed";
}

std::string User::data_flags(bool is_mistyped) {
  std::array roots{data_root_, metadata_root_};
  if (is_mistyped) roots.at(random_.below(2)) += "_mistyped";
  return fmt::format("--dataset Shapes --workers 1 --images_per_shard 3 --data_root {} --metadata_root {} --storage {}",
                     roots[0], roots[1], pick(std::array{"auto", "auto", "original", "resized"}));
}

Trouble User::draw_trouble(int moments, bool can_stop) {
  using enum Trouble::Kind;
  if (random_.chance(0.6)) return {};
  const auto kind = pick(std::array{kill, kill, full_disk, full_disk, pause, pause, can_stop ? stop : kill});
  return {kind, static_cast<int>(random_.below(moments))};
}

Outcome User::run_noted(const std::string& line, Trouble trouble, const std::function<void()>& meanwhile) {
  constexpr std::array troubles{"", "killed", "stopped", "disk full", "paused"};
  const auto* name = troubles.at(static_cast<std::size_t>(trouble.kind));
  note(fmt::format("$ {}{}", line, *name == 0 ? "" : fmt::format("   # {} at moment {}", name, trouble.moment)));
  auto outcome = run_forked(home_.path(), line, trouble, [&] {
    ++tally_["two at once"];
    meanwhile();
  });
  note(fmt::format("{}-> {}", outcome.output, outcome.status));
  const auto* end = is_cut_short(trouble, outcome.status) ? name : outcome.status == 0 ? "done" : "refused";
  ++tally_[fmt::format("{} {}", split_words(line, " ").at(1), end)];
  return outcome;
}

bool User::is_cut_short(Trouble trouble, int status) {
  switch (trouble.kind) {
    case Trouble::Kind::kill:
      return status == 128 + SIGKILL;
    case Trouble::Kind::stop:
      return status == static_cast<int>(Status::stopped_early) || status == 128 + SIGUSR1;
    case Trouble::Kind::full_disk:
      return status == static_cast<int>(Status::failure);
    default:
      return false;
  }
}

int User::perform(const Command& command, const Command& rival) {
  const auto trouble = draw_trouble(command.moments, /*can_stop=*/!command.output.has_extension());
  const int status = attempt(command, trouble, rival, /*has_company=*/false);
  if (!is_cut_short(trouble, status) || random_.chance(0.5)) return status;
  return attempt(command, {}, rival, /*has_company=*/false);
}

bool User::has_right_output(const Command& command) const {
  const auto score = score_in(home_ / command.output);
  if (command.is_right) return command.is_right(score);
  const auto expected = fresh_score(command.line, command.output, sources_);
  return expected && expected->whole == score.whole;
}

int User::attempt(const Command& command, Trouble trouble, const Command& rival, bool has_company) {
  // A mistyped root cannot be told from a deleted one once the root that was packed from has gone. The result must
  // then say that it is of the shards alone. Their labels and a run's data are then unknown here, so only the
  // baseline risks that.
  const bool is_plain_baseline = command.line.find("--baseline") != std::string::npos && !command.on_end;
  const bool is_mistyped = trouble.kind == Trouble::Kind::none && !has_company && random_.chance(0.08) &&
                           (!has_moved_a_root_ || is_plain_baseline);
  const auto line = fmt::format(fmt::runtime(command.line), command.output.filename()) + ' ' + data_flags(is_mistyped);
  const auto before = read_files(home_.path());
  std::optional<int> rivals_status;
  const int status = run_noted(line, trouble, [&] { rivals_status = attempt(rival, {}, rival, true); }).status;
  if (command.on_end) command.on_end(status);
  const auto after = read_files(home_.path());

  auto replaced = command.replaced;
  if (rivals_status) replaced.insert(replaced.end(), rival.replaced.begin(), rival.replaced.end());
  expect_nothing_lost(before, after, replaced);
  if (is_cut_short(trouble, status)) {
    if (!before.contains(command.output)) return status;
    const bool is_as_it_was = after.contains(command.output) && after.at(command.output) == before.at(command.output);
    EXPECT_TRUE(is_as_it_was || has_right_output(command)) << command.output << " is neither the old nor the new";
  } else if (status == refused_status) {
    EXPECT_TRUE(command.due.may_refuse || !command.due.must_refuse.empty() || is_mistyped || has_company ||
                rivals_status == 0)
        << "it refused for no reason";
    if (!rivals_status) expect_nothing_changed(before, after);
  } else if (status != 0) {
    ADD_FAILURE() << "it failed";
  } else if (!(is_mistyped && has_moved_a_root_ && is_of_shards_alone(home_ / command.output))) {
    EXPECT_EQ(command.due.must_refuse, "") << "it should have refused";
    EXPECT_TRUE(has_right_output(command) || (rivals_status == 0 && has_right_output(rival)))
        << "a fresh folder does not give " << score_in(home_ / command.output).whole;
  }
  return status;
}

}  // namespace wsol::test
