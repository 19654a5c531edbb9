#include <algorithm>

#include "report/fixture.hpp"
#include "wsol/eval/evaluate.hpp"
#include "wsol/eval/sources.hpp"
#include "wsol/images/draw.hpp"
#include "wsol/images/image.hpp"

namespace wsol::test {
namespace {

const std::string example = "<figure class='example'>";
const std::string notice = "class='notice'";

/// The text from `from` up to the next `to`.
std::string between(const std::string& text, const std::string& from, const std::string& to) {
  EXPECT_THAT(text, HasSubstr(from));
  const auto start = text.find(from) + from.size();
  return text.substr(start, text.find(to, start) - start);
}

TEST_F(Report, ShowsARunsScoresCurvesAndItsBestAndWorstImages) {
  const auto result = make_run("run", 4);
  const auto page = report({"run"});
  EXPECT_TRUE(fs::exists(folder_ / "run/report.html"));
  EXPECT_THAT(page, AllOf(HasSubstr(fmt::format("MaxBoxAccV2<b>{:.2f}</b>", result.localization)), HasSubstr("IoU 70"),
                          HasSubstr("<figcaption>Loss<"), HasSubstr("not the official split"), Not(HasSubstr(notice))));
  EXPECT_EQ(occurrences(page, example), 6);
  EXPECT_EQ(occurrences(between(page, "id='classes'", "</table>"), "<td>3</td><td style"), 4);

  const auto worst = std::ranges::min(result.outcomes, {}, &ImageOutcome::quality);
  ASSERT_LT(worst.quality, 50);
  EXPECT_THAT(between(page, "<h3>Best", "</figure>"), AllOf(HasSubstr(result.outcomes[0].id), HasSubstr("IoU 100<")));
  EXPECT_THAT(between(page, "<h3>Worst", "</figure>"), HasSubstr(fmt::format("IoU {}<", worst.quality)));
  EXPECT_EQ(report({"run"}), page);
}

TEST_F(Report, ShowsEachKindOfErrorAndSetsMethodsSideBySide) {
  const auto drifting = make_run("run", 4);
  const auto& counts = drifting.errors.value().counts;
  ASSERT_LT(counts[0], drifting.images);
  const auto page = report({"run"});
  int pictures = 0;
  for (std::size_t kind = 1; kind < counts.size(); ++kind) {
    EXPECT_EQ(occurrences(page, fmt::format("<h3>{}</h3>", error_kinds[kind].title)), counts[kind] > 0 ? 1 : 0);
    pictures += std::min<int>(counts[kind], options_.examples);
  }
  EXPECT_EQ(occurrences(page, "<figure class='error'>"), pictures);

  make_run("other", 0, {{"wsol_method", "adl"}});
  const auto table = between(report({"run", "other"}, "both.html"), "id='errors1'", "</table>");
  EXPECT_THAT(between(table, "CAM", "</tr>"), HasSubstr(fmt::format(">{:.1f}<", 100.0 * counts[0] / drifting.images)));
  EXPECT_THAT(table, HasSubstr("ADL"));
}

TEST_F(Report, DrawsCurvesWhereTheNumbersSay) {
  make_run("run", 0);
  // Every image is correct at every threshold: a line along the top of the frame, from its left edge to its right.
  const auto plot = between(report({"run"}), "Box accuracy against threshold</figcaption>", "</svg>");
  EXPECT_EQ(occurrences(plot, "d='M58.0 10.0L58.3 10.0L"), 3);
  EXPECT_EQ(occurrences(plot, "L365.7 10.0'"), 3);
}

TEST_F(Report, ShowsPrecisionAndRecallForMasks) {
  draw_dataset("Masks", true);
  make_run("run", 2);
  const auto page = report({"run"});
  EXPECT_THAT(page, AllOf(HasSubstr("PxAP<b>"), HasSubstr("Precision against recall"), Not(HasSubstr(notice))));
  EXPECT_EQ(occurrences(page, example), 6);
}

TEST_F(Report, SavesOverlaysWithTheTruthAndThePredictionInPlace) {
  const auto result = make_run("run", 4);
  options_.examples = 50;  // More than there are.
  options_.save_overlays = folder_ / "overlays";
  const auto page = report({"run"});
  EXPECT_EQ(std::distance(fs::directory_iterator(options_.save_overlays), {}), 36);

  const auto id = between(between(page, "<h3>Best", "<h3>").substr(100), "<img alt='", "'");
  const auto image = std::ranges::find(result.outcomes, id, &ImageOutcome::id) - result.outcomes.begin();
  ASSERT_GT(image, 0);
  const auto truth = open_split(data_, {.name = "test"}, {}).boxes(image).front();
  ASSERT_GE(truth.x0, 4 * image);
  const auto png = read_file(options_.save_overlays / "best_02.png");
  ASSERT_EQ(png.substr(1, 3), "PNG");
  const auto overlay = decode_image(png, "the overlay");
  // The photograph keeps its proportions, in the middle of a square.
  const auto size = open_split(data_, {"test", map_side}, {}).image_size(image);
  const auto on_sheet = [&](int place, int side) {
    const double length = 1.0 * picture_side * side / std::max(size.width, size.height);
    return 4 + static_cast<int>(((picture_side - length) / 2) + ((place + 0.5) * length / map_side));
  };
  const auto bgr_at = [&](int x) {
    return overlay.pixels[(on_sheet(truth.y0 + 10, size.height) * overlay.size.width) + on_sheet(x, size.width)] &
           0xFFFFFFU;
  };
  EXPECT_EQ(bgr_at(truth.x1), 0x3CE600U);
  EXPECT_EQ(bgr_at(truth.x0 - (4 * image)), 0xFFC800U);
}

TEST_F(Report, AMovedRunUsesItsOwnCheckpointAndTheRootsGiven) {
  make_run("run", 4);
  fs::rename(folder_ / "run", folder_ / "moved");
  make_run("run", 9);
  EXPECT_THAT(report({"moved"}), AllOf(HasSubstr(example), Not(HasSubstr(notice))));

  fs::remove_all(data_.shard_root);
  fs::rename(data_.metadata_root, folder_ / "elsewhere");
  EXPECT_THAT(report({"moved"}),
              AllOf(HasSubstr("No images are shown"), HasSubstr("--metadata_root"), HasSubstr("id='classes'")));
  options_.metadata_root = folder_ / "elsewhere";
  EXPECT_THAT(report({"moved"}), AllOf(HasSubstr(example), Not(HasSubstr(notice))));
}

TEST_F(Report, SaysWhatHasChangedOrIsMissing) {
  make_run("run", 4);
  write_file(folder_ / "run/last_checkpoint.safetensors", "9");
  EXPECT_THAT(report({"run"}), AllOf(HasSubstr("do not give the IoU that was scored"), HasSubstr("as drawn")));
  fs::remove(folder_ / "run/last_checkpoint.safetensors");
  EXPECT_THAT(between(report({"run"}), "No images are shown", "</p>"), HasSubstr("last_checkpoint.safetensors"));
  draw_dataset("Boxes", false, 1);
  EXPECT_THAT(report({"run"}), HasSubstr("are not those that were scored"));
  fs::remove(folder_ / "run/result.outcomes.h5");
  EXPECT_THAT(report({"run"}), HasSubstr(".outcomes.h5 file is not beside it"));
  options_.save_overlays = folder_ / "overlays";
  EXPECT_THAT(input_error([&] { report({"run"}); }), HasSubstr("cannot save overlays"));
}

TEST_F(Report, ShowsAnEvaluationOfSomeImagesEvenWithoutTheirPixels) {
  auto settings = make_run("run", 4).settings;
  const auto some = sample_per_class(open_split(data_, {.name = "test"}, {}), 2, 0);
  auto result = evaluate(some, *open_map_source({.baseline = "center"}), {}, {});
  result.settings = settings;
  write_result(folder_ / "centre.json", result);
  EXPECT_THAT(report({"centre.json"}), AllOf(HasSubstr("8 images"), HasSubstr(example), Not(HasSubstr(notice))));
  EXPECT_TRUE(fs::exists(folder_ / "centre.report.html"));

  for (const auto& root : {data_.data_root, data_.shard_root}) fs::remove_all(root);
  EXPECT_THAT(report({"centre.json"}), AllOf(HasSubstr("shown without their images"), HasSubstr(example)));
}

TEST_F(Report, AnUnfinishedRunKeepsItsCurves) {
  make_run("run", 4);
  fs::remove(folder_ / "run/result.json");
  write_file(folder_ / "run/log.log", "Epoch 2\nerror: the loss is not finite\n");
  EXPECT_THAT(report({"run"}), AllOf(HasSubstr("<figcaption>Loss<"), HasSubstr("ends: error: the loss is not finite")));
  EXPECT_THAT(input_error([&] { report({"run"}, "table.md"); }), HasSubstr("no result"));
  fs::remove(folder_ / "run/metrics.jsonl");
  EXPECT_THAT(report({"run"}), AllOf(HasSubstr("has no test result"), Not(HasSubstr("<svg"))));
}

TEST_F(Report, ShowsASweepsConvergencePlotsAndWinners) {
  make_run("sweep/first", 4);
  auto sweep = make_sweep(10);
  sweep.trials[7].is_winner = true;
  sweep.trials[8].status = TrialStatus::out_of_memory;
  sweep.trials[9].status = TrialStatus::pending;
  sweep.winners = {"first"};
  write_sweep_summary(folder_ / "sweep", sweep);
  const auto page = report({"sweep"});
  EXPECT_THAT(page, AllOf(HasSubstr("<b>50.0%</b><small>4 of 8"), HasSubstr("finished, winner"), HasSubstr(example),
                          HasSubstr("<figcaption>large_feature_map<"), Not(HasSubstr("halving"))));
  const auto against_lr = between(page, "<figcaption>lr<", "</figure>");
  EXPECT_THAT(against_lr, HasSubstr(">0.001</text>"));
  EXPECT_EQ(occurrences(against_lr, "h0"), 6);
  EXPECT_EQ(occurrences(against_lr, "v-8"), 2);

  make_run("sweep/second", 2, {{"wsol_method", "has"}});
  sweep.winners = {"first", "second", "lost"};
  sweep.halving_factor = 3;
  write_sweep_summary(folder_ / "sweep", sweep);
  EXPECT_THAT(report({"sweep"}),
              AllOf(HasSubstr("id='paper'"), HasSubstr("successive halving (factor 3)"), HasSubstr("lost is missing")));
  EXPECT_THAT(report({"sweep"}, "table.md"), HasSubstr("successive halving"));
}

TEST_F(Report, RefusesWhatItCannotReportOn) {
  make_run("log/run", 4);
  const auto refusal = [&](const std::vector<std::string>& names, const std::string& output = "") {
    return input_error([&] { report(names, output); });
  };
  EXPECT_THAT(refusal({}), HasSubstr("at least one"));
  EXPECT_THAT(refusal({"nowhere"}), HasSubstr("nowhere does not exist"));
  EXPECT_THAT(refusal({"log"}), HasSubstr("log/*/"));
  EXPECT_THAT(refusal({"log/run/config.ini"}), HasSubstr("config.ini as a result"));
  EXPECT_THAT(refusal({"log/run"}, "report.pdf"), HasSubstr("must end in .html"));
  options_.save_overlays = folder_ / "overlays";
  EXPECT_THAT(refusal({"log/run"}, "table.csv"), HasSubstr("--save_overlays needs"));
}

TEST_F(Report, TheCommandRedrawsARealModelsMapsOnAnyNumberOfRanks) {
  const auto output = run_ok(folder_.path(), R"(set -e
    wsol_data demo --train_images 8 --val_images 4 --test_images 8
    wsol_dist --dataset Shapes --architecture tiny --epochs 1 --device cpu --experiment_name run \
      --storage resized --resize_size 112 --crop_size 96
    mpirun -np 2 wsol_dist report train_log/run --examples 2)");
  EXPECT_EQ(occurrences(output, "/train_log/run/report.html\n"), 1);
  EXPECT_EQ(occurrences(output, "Packing Shapes test"), 1);
  const auto page = read_file(folder_ / "train_log/run/report.html");
  EXPECT_EQ(occurrences(page, example), 6);
  EXPECT_THAT(page, Not(HasSubstr(notice)));
}

}  // namespace
}  // namespace wsol::test
