#include "wsol/report/figure.hpp"
#include "wsol/core/random.hpp"

#include "report/fixture.hpp"
#include "wsol/eval/evaluate.hpp"
#include "wsol/eval/sources.hpp"
#include "wsol/images/draw.hpp"

namespace wsol::test {
namespace {

class Figures : public Report {
 protected:
  /// Returns the caption.
  std::string draw(const std::vector<std::string>& names, const std::string& output) {
    std::vector<fs::path> inputs(names.size());
    std::ranges::transform(names, inputs.begin(), [&](const auto& name) { return folder_ / name; });
    figure_.common = options_;
    figure_.common.output = folder_ / output;
    return write_figure(inputs, figure_);
  }
  Image drawn(const std::string& file) const { return decode_image(read_file(folder_ / file), file); }

  FigureOptions figure_;
};

std::int64_t pixels_of_colour(const Image& image, Rgb colour) {
  const std::uint32_t wanted = colour[0] | (colour[1] << 8U) | (colour[2] << 16U);
  return std::ranges::count_if(image.pixels, [&](std::uint32_t pixel) { return (pixel & 0xFFFFFFU) == wanted; });
}

TEST_F(Figures, ShowAResultFromPythonWhenItsMapsAreGiven) {
  make_run("cam", 0);
  EvalOptions saving;
  saving.save_scoremaps = folder_ / "maps";
  auto result = evaluate(open_split(data_, {.name = "test"}, {}), *open_map_source({.baseline = "center"}), saving, {});
  result.source = {{"python", "maps in memory"}};
  result.settings = {{"name", "Mine"}};
  write_result(folder_ / "mine.json", result);

  EXPECT_THAT(input_error([&] { draw({"cam", "mine.json"}, "both.png"); }), HasSubstr("--scoremap_root"));
  options_.data_root = data_.data_root;
  options_.python_maps = {folder_ / "maps"};
  draw({"cam", "mine.json"}, "both.png");
  EXPECT_THAT(input_error([&] { draw({"cam"}, "one.png"); }), HasSubstr("no further result"));
  options_.python_maps.clear();
  draw({"cam"}, "one.png");
  EXPECT_GT(pixels_of_colour(drawn("both.png"), truth_colour), pixels_of_colour(drawn("one.png"), truth_colour));
}

TEST_F(Figures, ShowTheImagesOnWhichTwoMethodsDifferMost) {
  const auto cam = make_run("cam", 0);
  const auto ours = make_run("ours", 5, {{"name", "Sharp (ours)"}});
  auto gaps = ours.outcomes;
  for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i].quality = std::abs(gaps[i].quality - cam.outcomes[i].quality);
  std::ranges::sort(gaps, std::greater(), &ImageOutcome::quality);
  ASSERT_GT(gaps[0].quality, gaps[1].quality);

  figure_ = {.caption = false, .choose = "difference", .rows = 1};
  EXPECT_THAT(draw({"cam", "ours"}, "most.png"), HasSubstr("the IoU of CAM and of Sharp (ours) differs most"));
  for (const int place : {0, 1}) {
    figure_.image_ids = {gaps[place].id};
    EXPECT_THAT(draw({"cam", "ours"}, "by_id.png"), HasSubstr("chosen by id"));
    EXPECT_EQ(read_file(folder_ / "most.png") == read_file(folder_ / "by_id.png"), place == 0);
  }
  const auto one_row = drawn("most.png");
  EXPECT_GT(pixels_of_colour(one_row, truth_colour), 1000);
  EXPECT_GT(pixels_of_colour(one_row, {0, 200, 255}), 500);

  figure_ = {.caption = false, .rows = 3};
  EXPECT_THAT(draw({"cam", "ours"}, "random.png"), HasSubstr("at random with seed 0"));
  // A row is as high as its photograph's proportions make it, at 3 pixels a point, with 9 points under it.
  const auto images = open_split(data_, {"test", map_side}, {});
  const auto row_height = [&](std::int64_t image) {
    const auto size = images.image_size(image);
    return 3 * (9 + (84.0 * size.height / std::max(size.width, size.height)));
  };
  const auto rows = RandomStream(0, "figure").permutation(images.size());
  const auto first = std::ranges::find(cam.outcomes, gaps[0].id, &ImageOutcome::id) - cam.outcomes.begin();
  EXPECT_EQ(drawn("random.png").size.width, one_row.size.width);
  EXPECT_NEAR(drawn("random.png").size.height - one_row.size.height,
              row_height(rows[0]) + row_height(rows[1]) + row_height(rows[2]) - row_height(first), 2);
}

TEST_F(Figures, AreVectorsOrPixelsAndReplaceOnlyThemselves) {
  draw_dataset("Masks", true);
  make_run("a", 1, {{"name", hostile + " λ"}});
  make_run("b", 3);
  for (const auto* kind : {"maps", "curves"}) {
    figure_.kind = kind;
    for (const auto& [file, start] :
         {std::pair{"f.pdf", "%PDF-1.4"}, std::pair{"f.svg", "<?xml"}, std::pair{"f.png", "\x89PNG"}}) {
      draw({"a", "b"}, file);
      EXPECT_TRUE(read_file(folder_ / file).starts_with(start)) << file;
    }
    EXPECT_EQ(occurrences(read_file(folder_ / "f.svg"), "<image "), figure_.kind == "maps" ? 12 : 0);
    EXPECT_THAT(read_file(folder_ / "f.svg"), Not(HasSubstr("<u ")));
  }
  write_file(folder_ / "paper.pdf", "%PDF-1.4 mine");
  EXPECT_THAT(input_error([&] { draw({"a"}, "paper.pdf"); }), HasSubstr("did not write"));
}

TEST_F(Figures, GiveEachMethodOneCurveOverItsSeeds) {
  make_seeds("cam", {1, 2, 3});
  make_run("adl", 4, {{"wsol_method", "adl"}});
  figure_ = {.kind = "curves", .ious = {50}};
  EXPECT_THAT(draw({"cam0", "cam1", "cam2", "adl"}, "curves.png"), HasSubstr("Means of 3 seeds: CAM."));
  EXPECT_GT(pixels_of_colour(drawn("curves.png"), {0x00, 0x72, 0xB2}), 300);
  EXPECT_GT(pixels_of_colour(drawn("curves.png"), {0xD5, 0x5E, 0x00}), 300);
  EXPECT_EQ(pixels_of_colour(drawn("curves.png"), {0x00, 0x9E, 0x73}), 0);
  figure_.ious = {60};
  EXPECT_THAT(input_error([&] { draw({"adl"}, "curves.png"); }), HasSubstr("at which ADL was not scored"));
}

TEST_F(Figures, RefuseWhatWasNotScored) {
  make_run("cam", 3);
  figure_.image_ids = {"nowhere.jpg"};
  EXPECT_THAT(input_error([&] { draw({"cam"}, "f.png"); }), HasSubstr("nowhere.jpg, which is not in Boxes test"));
  figure_ = {.rows = 12};
  write_file(folder_ / "cam/last_checkpoint.safetensors", "9");
  EXPECT_THAT(input_error([&] { draw({"cam"}, "f.png"); }), HasSubstr("no longer gives the IoU that was scored"));
  draw_dataset("Boxes", false, 1);
  make_run("other", 3);
  EXPECT_THAT(input_error([&] { draw({"cam", "other"}, "f.png"); }), HasSubstr("a figure shows one split"));
  EXPECT_FALSE(fs::exists(folder_ / "f.png"));
}

}  // namespace
}  // namespace wsol::test
