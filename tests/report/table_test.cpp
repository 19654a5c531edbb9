#include "report/fixture.hpp"
#include "wsol/eval/compare.hpp"
#include "wsol/eval/evaluate.hpp"
#include "wsol/eval/sources.hpp"

namespace wsol::test {
namespace {

std::string with_interval(const Result& result, bool is_best = false) {
  return fmt::format("{0}{1:.1f}{0} [{2:.1f}, {3:.1f}]", is_best ? "**" : "", result.localization, result.interval->low,
                     result.interval->high);
}

TEST_F(Report, TableIsRelativeToCamWithAbsoluteBaselines) {
  const auto fsl = make_run("fsl", 1, {{"wsol_method", "fsl"}});
  const auto adl = make_run("adl", 6, {{"wsol_method", "adl"}});
  const auto cam = make_run("cam", 3);
  const auto alone = make_run("alone", 2, {{"wsol_method", "adl"}, {"architecture", "vgg16"}});
  const auto centre = evaluate(open_split(data_, {.name = "test"}, {}), *open_map_source({.baseline = "center"}),
                               {.bootstrap_resamples = 100}, {});
  const auto comparison = compare_repeats({&cam}, {&adl}, {.resamples = 100});
  const double difference = comparison.difference();
  const auto& interval = comparison.interval;
  ASSERT_LT(interval.high, 0);

  const std::vector<std::string> runs{"fsl", "adl", "cam", "alone", "cam/"};
  EXPECT_THAT(report(runs, "table.md"),
              ::testing::StartsWith(fmt::format(
                  "| Method | Boxes test, vgg16 MaxBoxAccV2 | Boxes test, resnet50 MaxBoxAccV2 |\n|---|---|---|\n"
                  "| CAM |  | {0} |\n| ADL | {1} | {2:.1f} [{3:.1f}, {4:.1f}] |\n| Few-shot |  | {5} |\n"
                  "| Centre | {6} | {6} |\n\n",
                  with_interval(cam, true), with_interval(alone), difference, interval.low, interval.high,
                  with_interval(fsl), with_interval(centre))));
  EXPECT_THAT(
      report(runs, "table.csv"),
      HasSubstr(fmt::format("\nBoxes,test,FALSE,MaxBoxAccV2,resnet50,ADL,adl,{},{},{},{},{},{},,,1,,", adl.localization,
                            adl.interval->low, adl.interval->high, difference, interval.low, interval.high)));
  EXPECT_THAT(report(runs, "table.tex"), AllOf(HasSubstr("{lcc}"), HasSubstr(fmt::format("{{${:.1f}$}}", difference))));
  EXPECT_EQ(occurrences(report(runs, "page.html"), "class='worse'"), 1);
}

TEST_F(Report, TableNeverComparesUnlikeResultsNorChoosesAmongRepeats) {
  const auto first = make_run("first", 6);
  const auto better = make_run("better", 1);
  draw_dataset("Boxes", false, 1);
  const auto other_images = make_run("other_images", 2, {{"wsol_method", "has"}});
  const auto table = report({"first", "better", "other_images"}, "table.md");
  EXPECT_EQ(occurrences(table.substr(0, table.find('\n')), "(lists "), 2);
  EXPECT_THAT(table,
              AllOf(HasSubstr("| CAM (first) | " + with_interval(first) + " |  |"),
                    HasSubstr(fmt::format("| CAM (better) | **{:+.1f}** [", better.localization - first.localization)),
                    HasSubstr("| HaS |  | " + with_interval(other_images) + " |"),
                    HasSubstr("CAM (better) for Boxes resnet50 is better."), HasSubstr("has no centre baseline")));
}

TEST_F(Report, PublishedFiguresStandOnlyBesideTheOfficialTestSplitAndMetric) {
  auto cam = make_run("cam", 3, {{"metadata_root", ""}});
  auto acol = make_run("acol", 2, {{"metadata_root", ""}, {"wsol_method", "acol"}});
  const auto table_after = [&](const std::function<void(Result&)>& change) {
    for (auto [name, result] : {std::pair{"cam", cam}, std::pair{"acol", acol}}) {
      result.dataset = "CUB";
      result.is_official = true;
      change(result);
      write_result(folder_ / name / "result.json", result);
    }
    return report({"cam", "acol"}, "table.md");
  };
  EXPECT_THAT(table_after([](Result&) {}), AllOf(HasSubstr("] paper 63.0 |"), HasSubstr("] paper +3.5 |")));
  EXPECT_THAT(report({"acol"}), HasSubstr("Published<b>66.5</b>"));
  EXPECT_THAT(table_after([](Result& result) { result.settings["architecture"] = "vgg16"; }), HasSubstr("paper -6.3"));
  const auto has_none = Not(HasSubstr("paper"));
  EXPECT_THAT(table_after([](Result& result) { result.is_official = false; }), has_none);
  EXPECT_THAT(table_after([](Result& result) { result.split = "val"; }), has_none);
  EXPECT_THAT(table_after([](Result& result) { result.metric = "MaxBoxAcc"; }), has_none);
  EXPECT_THAT(table_after([](Result& result) { result.rule.ious = {30, 50}; }), has_none);
  EXPECT_THAT(table_after([](Result& result) { result.settings["architecture"] = "tiny"; }), has_none);
  EXPECT_THAT(table_after([](Result& result) { result.source["pretrained"] = "TRUE"; }), has_none);
}

TEST_F(Report, ExtractorsTellRowsApart) {
  auto result = make_run("cam", 3);
  for (const std::string layer : {"layer3", "layer4"}) {
    result.source["extractor"] = "gradcam";
    result.source["extractor_layer"] = layer;
    write_result(folder_ / (layer + ".json"), result);
  }
  EXPECT_THAT(report({"layer3.json", "cam", "layer4.json"}, "table.md"),
              AllOf(HasSubstr("| CAM | " + with_interval(result, true)),
                    HasSubstr("| CAM + gradcam at layer3 | **+0.0"), HasSubstr("| CAM + gradcam at layer4 | **+0.0")));
}

TEST_F(Report, ResultsOfChangedImagesAreNotCompared) {
  auto cam = make_run("cam", 3);
  auto adl = make_run("adl", 6, {{"wsol_method", "adl"}});
  cam.image_fingerprint = 1;
  adl.image_fingerprint = 2;
  write_result(folder_ / "cam/result.json", cam);
  write_result(folder_ / "adl/result.json", adl);
  EXPECT_THAT(input_error([&] { compare_repeats({&cam}, {&adl}, {}); }), HasSubstr("the images of Boxes test changed"));
  EXPECT_THAT(report({"cam", "adl"}, "table.md"),
              AllOf(HasSubstr("| ADL | " + with_interval(adl)), HasSubstr("adl is not compared with CAM")));
  EXPECT_THAT(report({"adl"}), HasSubstr("the images of Boxes test are not those that were scored"));
}

TEST_F(Report, ReplacesOnlyItsOwnOutputs) {
  make_run("run", 4);
  for (const auto* output : {"a.html", "a.md", "a.csv", "a.tex"}) {
    const auto first = report({"run"}, output);
    EXPECT_EQ(report({"run"}, output), first);
    write_file(folder_ / output, "| Method | mine |\n");
    EXPECT_THAT(input_error([&] { report({"run"}, output); }), HasSubstr("did not write"));
    EXPECT_EQ(read_file(folder_ / output), "| Method | mine |\n");
  }
  EXPECT_THAT(input_error([&] { report({"run"}, "run/../run/result.images.csv"); }), HasSubstr("would overwrite"));
  options_.save_overlays = folder_ / "overlays";
  report({"run"});
  report({"run"});
  write_file(folder_ / "overlays/worst_01.png", "mine");
  EXPECT_THAT(input_error([&] { report({"run"}); }), HasSubstr("worst_01.png"));
}

TEST_F(Report, NamesStayTextInEveryForm) {
  make_run(hostile, 3, {{"wsol_method", ""}});
  EXPECT_THAT(report({hostile}, "table.csv"), HasSubstr(R"(,"'=<u id='x'>""a""&amp;|_%$#{\}^~",)"));
  EXPECT_THAT(report({hostile}, "table.md"), HasSubstr(R"(| =\<u id='x'\>"a"\&amp;\|\_%\$\#{\\}^\~ |)"));
  EXPECT_THAT(report({hostile}, "table.tex"),
              HasSubstr(R"({=\textless{}u id='x'\textgreater{}"a"\&amp;\textbar{}\_\%\$\#\{\textbackslash{}\})"
                        R"(\textasciicircum{}\textasciitilde{}} & )"));
}

}  // namespace
}  // namespace wsol::test
