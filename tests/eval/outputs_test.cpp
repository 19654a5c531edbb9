#include <sys/resource.h>

#include <csignal>

#include "fixtures.hpp"
#include "support/support.hpp"
#include "wsol/eval/command.hpp"

namespace wsol::test {
namespace {

class Outputs : public testing::Test {
 protected:
  Outputs() {
    write_toy(folder.path(), 6);
    save("maps", 0.5);
    save("maps.h5", 0.5);
  }

  void save(const std::string& name, double clutter, const std::string& split = "test") {
    evaluate_maps(open_toy(folder.path(), split), MadeMaps::cluttered(clutter), {.save_scoremaps = folder / name});
  }

  /// `wsol_dist evaluate`, of "maps" unless the flags name others. Paths are in the folder.
  Result command(const Settings& given, const std::string& split = "test") {
    EvaluateCommand evaluation{.data = toy_options(folder.path()), .split = split};
    const auto path = [&](const char* flag) { return given.contains(flag) ? folder / given.at(flag) : fs::path(); };
    evaluation.source = {.scoremap_root = given.contains("scoremap_root") ? path("scoremap_root") : folder / "maps"};
    evaluation.output = path("output");
    evaluation.thresholds_from = path("thresholds_from");
    evaluation.eval.save_scoremaps = path("save_scoremaps");
    return evaluation.run(*open_map_source(evaluation.source), 0, {}, {});
  }

  std::map<fs::path, std::string> files() const {
    std::map<fs::path, std::string> all;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      if (entry.is_regular_file()) all[entry] = read_file(entry);
    }
    return all;
  }

  std::string refusal(const Settings& given) {
    const auto before = files();
    auto message = input_error([&] { command(given); });
    EXPECT_TRUE(files() == before) << message;
    return message;
  }

  void relabel(const std::string& split) {
    const auto labels = folder / "metadata/Toy" / split / "class_labels.txt";
    write_file(labels, read_file(labels).replace(0, 10, "c0/0.jpg,4"));
  }

  TemporaryFolder folder;
};

TEST_F(Outputs, NeverReplaceAnInputUnderAnySpelling) {
  fs::create_directory_symlink(".", folder / "here");
  fs::create_symlink("maps.h5", folder / "soft.h5");
  fs::create_hard_link(folder / "maps.h5", folder / "hard.h5");
  for (const auto* spelling : {"maps.h5", "./maps/../maps.h5", "absent/../here/maps.h5", "soft.h5", "hard.h5"}) {
    for (const auto* flag : {"output", "save_scoremaps"}) {
      EXPECT_THAT(refusal({{"scoremap_root", "maps.h5"}, {flag, spelling}}), HasSubstr("also --scoremap_root"));
    }
  }
  EXPECT_THAT(refusal({{"save_scoremaps", "absent/../maps/"}}), HasSubstr("also --scoremap_root"));
  EXPECT_THAT(refusal({{"save_scoremaps", "r.outcomes.h5"}, {"output", "r.json"}}), HasSubstr("also --save_scoremaps"));
  command({{"output", "val.json"}}, "val");
  EXPECT_THAT(refusal({{"thresholds_from", "val.json"}, {"output", "here/val.json"}}), HasSubstr("also --thresholds"));
}

TEST_F(Outputs, NeverReplaceWhatBelongsToSomethingElse) {
  auto result = command({{"output", "a.json"}});
  write_file(folder / "mine.images.csv", "my table");
  for (const auto* theirs :
       {"metadata/Toy/test/image_ids.txt", "maps/c0/0.jpg.npy", "a.images.csv", "a.outcomes.h5", "mine.json"}) {
    EXPECT_THAT(refusal({{"output", theirs}}), HasSubstr("did not write")) << theirs;
  }
  EXPECT_THAT(refusal({{"save_scoremaps", "a.outcomes.h5"}}), HasSubstr("did not write"));
  EXPECT_THAT(refusal({{"output", "a"}}), HasSubstr("outcomes of the result"));
  fs::rename(folder / "a.json", folder / "kept.json");
  EXPECT_THAT(refusal({{"output", "a.json"}}), HasSubstr("kept.json"));

  result.settings["epochs"] = "1";
  write_result(folder / "tidied/result.json", result);
  EXPECT_THAT(refusal({{"output", "tidied/result.json"}}), HasSubstr("training run"));
  write_file(folder / "unfinished/config.ini", "# The settings of a wsol_dist run\n");
  EXPECT_THAT(refusal({{"output", "unfinished/result.json"}}), HasSubstr("belongs to the run"));

  fs::remove(folder / "maps/.saved.Toy.test.json");
  EXPECT_THAT(refusal({{"scoremap_root", "maps.h5"}, {"save_scoremaps", "maps"}}), HasSubstr("no record of writing"));
}

TEST_F(Outputs, ReplaceTheirOwn) {
  write_file(folder / "r.json", "");
  const Settings outputs{{"output", "r.json"}, {"save_scoremaps", "copy"}};
  const auto first = command(outputs);
  save("maps", 0.9);
  save("maps.h5", 0.9);
  const auto second = command(outputs);
  EXPECT_NE(second.counts, first.counts);
  EXPECT_EQ(read_result(folder / "r.json").counts, second.counts);
  fs::remove(folder / "r.json");
  EXPECT_EQ(command({{"scoremap_root", "copy"}, {"output", "r.json"}}).counts, second.counts);
  EXPECT_EQ(command({{"scoremap_root", "maps.h5"}, {"output", "maps/r.json"}}).counts, second.counts);
}

TEST_F(Outputs, OfAResultChangeTogetherWhenSpaceRunsOut) {
  command({{"output", "r.json"}});
  const auto before = files();
  auto other = evaluate_maps(open_toy(folder.path()), MadeMaps::cluttered(0.9));
  other.notes = {std::string(200'000, 'x')};  // The last of the three files is then the one that does not fit.
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const rlim_t bytes : {100, 100'000}) {
    const rlimit limited{bytes, usual.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limited);
    EXPECT_THROW(write_result(folder / "r.json", other), Error);
    ::setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_TRUE(files() == before) << bytes;
  }
  std::signal(SIGXFSZ, handler);
}

TEST_F(Outputs, OfASetAreRestoredIfOneCannotBeRenamed) {
  write_file(folder / "changed", "old");
  write_file(folder / "removed", "old");
  const auto before = files();
  {
    Output set;
    set.write(folder / "changed", "new");
    set.write(folder / "added", "new");
    set.remove(folder / "removed");
    set.write(folder / "blocked", "new");
    fs::create_directory(folder / "blocked");
    EXPECT_THROW(set.commit(), Error);
  }
  EXPECT_TRUE(files() == before);
}

using KeptForLater = Outputs;

TEST_F(KeptForLater, SavedMapsKnowTheirLabels) {
  relabel("test");
  for (const auto* maps : {"maps", "maps.h5"}) {
    EXPECT_THAT(refusal({{"scoremap_root", maps}}), AllOf(HasSubstr("c0/0.jpg"), HasSubstr("saved for label 0")));
  }
}

TEST_F(KeptForLater, AnUnfinishedSavingIsNotScored) {
  auto failing = MadeMaps::cluttered(0.9);
  failing.map_of = [](std::int64_t image) { return ScoreMap(map_pixels, image < 3 ? 0 : 2); };
  EXPECT_THROW(evaluate_maps(open_toy(folder.path()), failing, {.save_scoremaps = folder / "maps"}), InputError);
  EXPECT_THAT(refusal({}), HasSubstr("did not finish"));
  save("maps", 0);
  EXPECT_EQ(command({}).localization, 100);
}

TEST_F(KeptForLater, ThresholdsAreComparedWithTodaysVal) {
  save("val_maps", 0.5, "val");
  command({{"scoremap_root", "val_maps"}, {"output", "val.json"}}, "val");
  const Settings with_val{{"thresholds_from", "val.json"}};
  EXPECT_EQ(command(with_val).at_thresholds.size(), 1);
  save("val_maps", 0.9, "val");
  EXPECT_THAT(refusal(with_val), AllOf(HasSubstr("out of date"), HasSubstr("val_maps")));
  fs::remove_all(folder / "val_maps");
  EXPECT_EQ(command(with_val).at_thresholds.size(), 1);
  relabel("val");
  EXPECT_THAT(refusal(with_val), HasSubstr("lists or masks of Toy val"));
  fs::remove_all(folder / "metadata/Toy/val");
  EXPECT_THAT(command(with_val).notes, testing::Contains(HasSubstr("could not be compared")));
}

TEST_F(KeptForLater, ThresholdsAreComparedWithTodaysModel) {
  struct Model : MadeMaps {
    Settings flags;
    Settings description() const override { return flags; }
  };
  const auto run_model = [&](const char* split, const char* checkpoint, const char* checksum, const fs::path& from) {
    Model model;
    model.map_of = [](std::int64_t /*image*/) { return plateau_map(); };
    model.flags = {{"checkpoint", checkpoint}, {"checkpoint_checksum", checksum}};
    const EvaluateCommand evaluation{.data = toy_options(folder.path()),
                                     .split = split,
                                     .thresholds_from = from,
                                     .output = folder / fmt::format("{}.json", split)};
    return evaluation.run(model, 0, {}, {});
  };
  run_model("val", "last", "1", "");
  EXPECT_THAT(run_model("test", "best", "2", folder / "val.json").notes,
              testing::Contains(HasSubstr("its checkpoint is last, not best")));
  EXPECT_THAT(input_error([&] { run_model("test", "last", "2", folder / "val.json"); }), HasSubstr("weights in last"));
}

TEST(ResultInputs, SayWhatWasReallyRead) {
  const TemporaryFolder folder;
  write_toy(folder.path(), 2, TruthKind::masks);
  const auto scored = [&] {
    write_result(folder / "r.json", evaluate_maps(open_toy(folder.path()), MadeMaps::cluttered(0.5)));
    return read_result(folder / "r.json");
  };
  EXPECT_THAT(scored().inputs["mask_root"], HasSubstr("dataset"));
  EXPECT_THAT(scored().notes, testing::IsEmpty());
  fs::remove_all(folder / "dataset");
  auto alone = scored();
  EXPECT_EQ(alone.inputs["read_from"], "shards alone");
  EXPECT_FALSE(alone.inputs.contains("mask_root"));
  EXPECT_THAT(alone.notes, ElementsAre(AllOf(HasSubstr("shards alone"), HasSubstr("masks"))));
}

}  // namespace
}  // namespace wsol::test
