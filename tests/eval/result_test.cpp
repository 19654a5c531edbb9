#include "fixtures.hpp"
#include "metrics/hdf5_arrays.hpp"
#include "support/support.hpp"

namespace wsol::test {
namespace {

class ResultFile : public testing::Test {
 protected:
  Result evaluated(TruthKind truth, int images = 8) {
    write_toy(folder.path(), images, truth);
    return evaluate_maps(open_toy(folder.path()), MadeMaps::cluttered(0.8),
                         {.fixed_threshold = 0.5, .bootstrap_resamples = 20});
  }

  /// The error of reading the result with `from` replaced.
  std::string refusal(const std::string& from, const std::string& to) {
    auto text = read_file(folder / "result.json");
    write_file(folder / "edited.json", text.replace(text.find(from), from.size(), to));
    return input_error([&] { read_result(folder / "edited.json"); });
  }

  TemporaryFolder folder;
};

TEST_F(ResultFile, ReadsBackAllThatWasWritten) {
  for (const auto truth : {TruthKind::boxes, TruthKind::masks}) {
    auto result = evaluated(truth);
    result.settings = {{"path", "a \"b\"\n\xC3\xA9"}};
    result.notes = {"a note"};
    const auto stored = stored_form(result, folder / "result");
    const auto back = read_result(folder.path());
    EXPECT_EQ(stored_form(back, folder / "copy/result"), stored);
    EXPECT_EQ(format_result(back), format_result(result));
    EXPECT_EQ(back.rule, result.rule);
    EXPECT_EQ(back.counts, result.counts);
    EXPECT_EQ(back.settings, result.settings);
    EXPECT_EQ(back.outcomes.at(7).evidence, result.outcomes[7].evidence);
  }
}

TEST_F(ResultFile, OutcomesSpanSeveralSlabsAndExportAsCsv) {
  write_toy(folder.path(), 1030);
  auto maps = MadeMaps::of({plateau_map(), box_map(true_box, 0.5, 0), ScoreMap(map_pixels)});
  maps.labels_of = [](std::int64_t) { return std::vector{1, 0}; };
  const auto result = evaluate_maps(open_toy(folder.path()), maps, {.bootstrap_resamples = 0});
  write_result(folder / "r.json", result);
  EXPECT_EQ(read_result(folder / "r.json").outcomes.at(1027).evidence, result.outcomes[1027].evidence);
  EXPECT_THAT(
      read_file(folder / "r.images.csv"),
      testing::StartsWith("id,label,predicted_label,label_rank,quality,iou_for_30,iou_for_50,iou_for_70,error,size\n"
                          "c0/0.jpg,0,1,2,98,98,98,98,class,medium\nc1/1.jpg,1,1,1,98,98,98,98,right,medium\nc2/"
                          "2.jpg,2,1,,0,0,0,0,class,medium\n"));
  EXPECT_EQ(read_array(folder / "r.outcomes.h5", "evidence_length")[1], 128);
}

TEST_F(ResultFile, NeverTakesAnotherResultsOutcomes) {
  write_result(folder / "a.json", evaluated(TruthKind::boxes));
  fs::rename(folder / "a.json", folder / "renamed.json");
  EXPECT_EQ(read_result(folder / "renamed.json").outcomes.size(), 8);
  write_result(folder / "a.json", evaluate_maps(open_toy(folder.path()), MadeMaps::cluttered(0.9)));
  EXPECT_EQ(read_result(folder / "renamed.json").outcomes.size(), 0);
  write_file(folder / "a.outcomes.h5", "damaged");
  EXPECT_THAT(input_error([&] { read_result(folder / "a.json"); }), HasSubstr("a.outcomes.h5"));
  fs::remove(folder / "a.outcomes.h5");
  EXPECT_EQ(read_result(folder / "a.json").images, 8);
}

TEST_F(ResultFile, RefusesWhatItCannotUnderstand) {
  write_result(folder / "result.json", evaluated(TruthKind::boxes));
  EXPECT_THAT(refusal("\"format_version\": 1", "\"format_version\": 2"),
              AllOf(HasSubstr("edited.json"), HasSubstr("format version 2")));
  EXPECT_THAT(refusal("\"counts\"", "\"other\""), HasSubstr("counts"));
  EXPECT_THAT(refusal("\"cam_curve_interval\":0.001", "\"cam_curve_interval\":0.01"), HasSubstr("do not fit"));
  EXPECT_THAT(refusal("\"threshold\": 0", "\"threshold\": 7"), HasSubstr("not in [0, 1]"));
  EXPECT_THAT(refusal("[]", std::string(100'000, '[') + std::string(100'000, ']')), HasSubstr("64"));
  EXPECT_THAT(refusal("{", ""), HasSubstr("edited.json"));
  EXPECT_THAT(input_error([&] { read_result(folder / "metadata"); }), HasSubstr("metadata/result.json"));
}

}  // namespace
}  // namespace wsol::test
