// What a user does to the dataset.
#include <array>

#include "photos.hpp"
#include "user.hpp"

namespace wsol::test {
namespace {

constexpr const char* predictions_in_dataset = "Shapes/predicted.json";

}  // namespace

void User::write_sources() const {
  write_files(home_ / data_root_, sources_.images);
  write_files(home_ / metadata_root_, sources_.lists);
}

void User::change_data() {
  if (!has_sources_) return;
  if (dataset_ == Dataset::photos) {
    add_photos();
  } else {
    edit();
  }
  if (random_.chance(0.4)) evaluate();
}

void User::add_photos() {
  if (random_.chance(0.3)) predict_into_dataset();
  for (auto added = random_.below(4); added > 0 && photos_ < photo_count; --added) {
    const bool is_copy = random_.chance(0.4);
    const int number = is_copy ? static_cast<int>(random_.below(photos_)) : photos_++;
    note(fmt::format("add {}photo {}", is_copy ? "a copy of " : "", number));
    add_photo(sources_, number, is_copy);
  }
  write_sources();
  make_lists();
}

void User::edit() {
  using enum Edit::Kind;
  Edit edit{pick(std::array{unlist_image, unlist_image, change_truth, replace_image, replace_image, lose_image,
                            move_to_test, move_to_test, copy_to_test, swap_labels, resave_lists})};
  if (edit.kind == change_truth) {
    edit.split = pick(std::array{"val", "test"});
  } else if (edit.kind == move_to_test || edit.kind == copy_to_test) {
    edit.split = dataset_ == Dataset::masks ? "val" : pick(std::array{"train", "val"});
  } else if (edit.kind != swap_labels && edit.kind != resave_lists) {
    edit.split = pick(std::array{"train", "val", "test"});
  }
  note(edit.name());
  edits_.insert(edit);
  sources_ = sources_after(edits_, dataset_ == Dataset::masks);
  write_sources();
}

void User::undo() {
  if (!has_sources_) return;
  if (sources_.images.erase(predictions_in_dataset) > 0) {
    note("delete the predictions");
  } else if (!edits_.empty()) {
    const auto edit = pick(edits_);
    note("undo: " + edit.name());
    edits_.erase(edit);
    sources_ = sources_after(edits_, dataset_ == Dataset::masks);
  }
  write_sources();
}

void User::make_lists() {
  const bool wants_test = random_.chance(0.85);
  const auto line = fmt::format(
      "wsol_data lists --dataset Shapes --data_root {0} --metadata_root {1} --boxes {0}/Shapes --overwrite "
      "--classes_from folders --val_share 0.25 --test_share {2}",
      data_root_, metadata_root_, wants_test ? 0.25 : 0);
  const auto before = sources_;
  const auto trouble = draw_trouble(20, /*can_stop=*/false);
  int rivals_status = refused_status;
  int status = run_noted(line, trouble, [&] { rivals_status = run_noted(line).status; }).status;
  EXPECT_THAT(rivals_status, ::testing::AnyOf(0, refused_status));
  if (rivals_status == 0 && status == refused_status) status = 0;
  sources_.lists = read_files(home_ / metadata_root_);

  if (status == refused_status) {
    EXPECT_TRUE(sources_.images.contains(predictions_in_dataset)) << "it refused for no reason";
    EXPECT_TRUE(sources_.lists == before.lists);
    return;
  }
  if (is_cut_short(trouble, status)) {
    if (sources_.lists == before.lists) return;
    const auto left = sources_.lists;
    ASSERT_EQ(run_noted(line).status, 0);
    sources_.lists = read_files(home_ / metadata_root_);
    EXPECT_TRUE(sources_.lists == left) << "only some of the lists had changed";
  } else {
    ASSERT_EQ(status, 0);
  }
  expect_sound_lists(sources_);
  EXPECT_EQ(sources_.is_whole("test"), wants_test);
  if (before.is_whole("test") == wants_test) expect_same_splits(before, sources_);
}

void User::predict_into_dataset() {
  const auto checkpoint = pick_checkpoint();
  if (checkpoint.empty()) return;
  const auto output = fs::path(data_root_) / predictions_in_dataset;
  const auto line = fmt::format("wsol_dist predict --checkpoint {} --threshold 0.5 --images {}/Shapes --output {}",
                                checkpoint, data_root_, output);
  ASSERT_EQ(run_noted(line).status, 0);
  sources_.images[predictions_in_dataset] = read_file(home_ / output);
}

void User::move_a_root() {
  if (!has_sources_) return;
  auto& root = random_.chance(0.5) ? data_root_ : metadata_root_;
  const auto earlier = std::exchange(root, root + "_2");
  const bool is_copied = random_.chance(0.5);
  has_moved_a_root_ = has_moved_a_root_ || !is_copied;
  note(fmt::format("{} {} to {}", is_copied ? "copy" : "move", earlier, root));
  if (is_copied) {
    fs::copy(home_ / earlier, home_ / root, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  } else {
    fs::rename(home_ / earlier, home_ / root);
  }
}

void User::pack() {
  const std::string split = pick(std::array{"train", "val", "test"});
  const auto line = fmt::format("wsol_data pack --resize_size 64 --crop_size 64 --split {} {}", split, data_flags());
  const auto expect_status = [&](int status) {
    if (status == refused_status && !due_of_training({}).must_refuse.empty()) return;
    EXPECT_EQ(status, sources_.is_whole(split) ? 0 : refused_status);
  };
  const auto trouble = draw_trouble(5, /*can_stop=*/false);
  const int status = run_noted(line, trouble, [&] { expect_status(run_noted(line).status); }).status;
  if (!is_cut_short(trouble, status)) expect_status(status);
}

/// Deleting the sources after packing must keep working.
void User::delete_or_restore_sources() {
  if (!has_sources_) {
    note("restore the sources");
    has_sources_ = true;
    write_sources();
    return;
  }
  if (run_noted("wsol_data pack --resize_size 64 --crop_size 64 " + data_flags()).status != 0) {
    const auto due = due_of_training({});
    EXPECT_TRUE(due.may_refuse || !due.must_refuse.empty()) << "it refused for no reason";
    return;
  }
  note("delete the sources");
  for (const auto& entry : std::vector(fs::directory_iterator(home_.path()), {})) {
    const auto name = entry.path().filename().string();
    if (name.starts_with("dataset") || name.starts_with("metadata")) fs::remove_all(entry);
  }
  has_sources_ = false;
  has_moved_a_root_ = has_moved_a_root_ || data_root_ != "dataset" || metadata_root_ != "metadata";
}

}  // namespace wsol::test
