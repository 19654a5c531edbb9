#include <cmath>

#include "report/fixture.hpp"
#include "wsol/metrics/seeds.hpp"

namespace wsol::test {
namespace {

TEST_F(Report, SeedsShareARowAndOtherSettingsNeverDo) {
  const auto cam = make_seeds("cam", {2, 3, 5});
  const auto faster = make_seeds("fast", {1, 4}, {{"lr", "0.5"}});
  const double mean = (cam[0].localization + cam[1].localization + cam[2].localization) / 3;
  double squares = 0;
  for (const auto& result : cam) squares += std::pow(result.localization - mean, 2);
  const auto comparison = compare_repeats({&cam[0], &cam[1], &cam[2]}, {&faster[0], &faster[1]}, {.resamples = 100});
  ASSERT_LT(comparison.interval.low, comparison.over_images.low);

  const std::vector<std::string> runs{"cam0", "fast0", "cam1", "cam2", "fast1"};
  EXPECT_THAT(
      report(runs, "table.md"),
      AllOf(HasSubstr(fmt::format("| CAM (lr 0.1) | {:.1f} ± {:.1f} (3 seeds) [", mean, std::sqrt(squares / 2))),
            HasSubstr(fmt::format("| CAM (lr 0.5) | **{:+.1f}** ± {:.1f} (2 seeds) [{:+.1f}, {:+.1f}] |",
                                  comparison.difference(), *comparison.second.deviation, comparison.over_images.low,
                                  comparison.over_images.high)),
            HasSubstr("is fast0, fast1, with lr 0.5.")));
  EXPECT_THAT(report(runs, "table.csv"), HasSubstr(fmt::format(",2,{},{},{},TRUE\n", *comparison.second.deviation,
                                                               comparison.interval.low, comparison.interval.high)));
}

TEST_F(Report, ColumnsAndTheirBestAreTheUsersToChoose) {
  const auto cam = make_run("cam", 4);
  const auto ours = make_run("ours", 2, {{"name", "Sharp (ours)"}});
  make_run("fsl", 0, {{"wsol_method", "fsl"}});
  const auto at = [](const Result& result, int iou) { return result.find_score(accuracy_name(iou))->value; };
  ASSERT_GT(at(ours, 70), at(cam, 70));
  const std::vector<std::string> runs{"cam", "ours", "fsl"};

  options_.columns = {"IoU70", "score"};
  options_.brief = true;
  options_.scores = "absolute";
  EXPECT_THAT(report(runs, "table.md"),
              AllOf(HasSubstr("| Method | Boxes test, resnet50 MaxBoxAcc@70 | Boxes test, resnet50 MaxBoxAccV2 |"),
                    HasSubstr(fmt::format(
                        "| CAM | {:.1f} | {:.1f} |\n| Sharp (ours) | **{:.1f}** | **{:.1f}** |\n| Few-shot | 100.0 |",
                        at(cam, 70), cam.localization, at(ours, 70), ours.localization))));
  EXPECT_THAT(report(runs, "table.tex"), HasSubstr(fmt::format("\\mathbf{{{:.1f}}}", at(ours, 70))));
  options_.scores = "differences";
  options_.relative_to = "Sharp (ours)";
  EXPECT_THAT(report(runs, "table.md"), HasSubstr(fmt::format("| CAM | {:+.1f} |", at(cam, 70) - at(ours, 70))));

  options_.relative_to = "Blunt";
  EXPECT_THAT(input_error([&] { report(runs, "table.md"); }), HasSubstr("no row has that name"));
  options_.relative_to = "CAM";
  options_.columns = {"piou"};
  EXPECT_THAT(input_error([&] { report(runs, "table.md"); }), HasSubstr("piou, which no result has"));
  options_.columns = {"top3"};
  EXPECT_THAT(input_error([&] { report(runs, "table.md"); }), HasSubstr("expected some of"));
}

TEST_F(Report, ANameStaysTextInLatex) {
  make_run("run", 3, {{"name", "λ-CAM & 5%"}, {"architecture", "Swin_T"}});
  EXPECT_THAT(report({"run"}, "table.tex"),
              AllOf(HasSubstr(R"({$\lambda$-{}CAM \& 5\%} & )"), HasSubstr(R"(Swin\_T)")));
}

}  // namespace
}  // namespace wsol::test
