// Predicting with no checkpoint, and what is saved beside the boxes.
#include <sstream>

#include "predicting.hpp"
#include "wsol/images/orientation.hpp"
#include "wsol/images/png.hpp"

namespace wsol::test {
namespace {

/// From COCO's compressed runs to pixels, row by row.
std::vector<std::uint16_t> decoded_runs(const std::string& text, ImageSize size) {
  std::vector<std::int64_t> runs;
  for (std::size_t at = 0; at < text.size();) {
    std::int64_t run = 0;
    int shift = 0;
    int group = 0;
    do {
      group = text[at++] - '0';
      run += std::int64_t{group % 32} << shift;
      shift += 5;
    } while (group >= 32);
    if (group >= 16) run -= std::int64_t{1} << shift;
    runs.push_back(run + (runs.size() > 2 ? runs[runs.size() - 2] : 0));
  }
  std::vector<std::uint16_t> pixels(size.width * size.height);
  std::int64_t place = 0;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (auto left = runs[run]; left > 0; --left, ++place)
      pixels.at((place % size.height * size.width) + (place / size.height)) = run % 2 * 255;
  }
  return pixels;
}

/// A PNG that is stored turned, and that a viewer shows as `upright`. The turns are written out from EXIF's table.
std::string turned_png(const Image& upright, int orientation) {
  const auto [width, height] = upright.size;
  const ImageSize stored = orientation >= 5 ? ImageSize{height, width} : upright.size;
  std::vector<std::uint8_t> rgb;
  for (int y = 0; y < stored.height; ++y) {
    for (int x = 0; x < stored.width; ++x) {
      const std::array columns{x, width - 1 - x, width - 1 - x, x, y, width - 1 - y, width - 1 - y, y};
      const std::array rows{y, y, height - 1 - y, height - 1 - y, x, x, height - 1 - x, height - 1 - x};
      const auto pixel = upright.pixels[(rows[orientation - 1] * width) + columns[orientation - 1]];
      for (const unsigned shift : {0U, 8U, 16U}) rgb.push_back(pixel >> shift);
    }
  }
  using namespace std::string_literals;
  const auto chunk = "\0\0\0\x1A"s + "eXIfMM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0"s + static_cast<char>(orientation) +
                     "\0\0\0\0\0\0crc "s;
  return encode_image(rgb, stored, ".png").insert(33, chunk);
}

}  // namespace

TEST_F(Predict, WithNoCheckpointTheProbeIsFittedToTheFolderOnAnyNumberOfRanks) {
  run_ok("cp -r dataset/Shapes photos && echo '<html>' >photos/bad.jpg");
  EXPECT_THAT(run_ok(predict(1, probe + std::string("--output one.json"))), HasSubstr("to 66 of the 66 images"));
  run_ok(predict(2, probe + std::string("--output two.json")));
  const auto found = coco("one.json");
  EXPECT_EQ(coco("two.json"), found);
  EXPECT_EQ(found["info"]["threshold"], 0.5);
  EXPECT_EQ(found["categories"][0]["name"], "object");
  EXPECT_EQ(found["annotations"].size(), 65U);
  EXPECT_EQ(run_ok("ls -A | grep -c unfinished || true"), "0\n");

  // Other images give another fit, and so other boxes.
  run_ok("rm -r photos/train photos/val photos/bad.jpg && " + predict(1, probe + std::string("--output few.json")));
  EXPECT_NE(coco("few.json")["annotations"][0]["score"], found["annotations"][0]["score"]);

  EXPECT_THAT(refusal(predict(1, probe + std::string("--output a.json --checkpoint ''"))), HasSubstr("is empty"));
  EXPECT_THAT(refusal(predict(2, probe + std::string("--output a.json --eval_size 70"))), HasSubstr("do not divide"));
}

TEST_F(Predict, MasksAndYoloLabelsSayWhatTheCocoFileSays) {
  run_ok(train(1, "a", "--epochs 0 --resize_size 128 --crop_size 128"));  // Its maps have many regions.
  run_ok("cp -r dataset/Shapes/val photos && cp photos/1/00001.jpg photos/0/00000.png");
  const std::string flags = "--checkpoint train_log/a --images photos --threshold 0.5 --output a.json ";
  run_ok(predict(2, flags + "--instances all --save_masks photos/masks --save_yolo photos/yolo --refine tiny_vit"));
  run_ok(predict(2, flags + "--instances all --save_masks photos/masks --save_yolo photos/yolo"));
  const auto found = coco("a.json");
  ASSERT_EQ(found["images"].size(), 13U);
  EXPECT_GT(found["annotations"].size(), 20U);
  for (const auto& image : found["images"]) {
    const std::string name = image["file_name"];
    const ImageSize size{image["width"], image["height"]};
    const auto linked = name.starts_with("0/00000") ? name + fs::path(name).extension().string() : name;
    EXPECT_TRUE(fs::equivalent(folder / "photos/yolo/images" / linked, folder / "photos" / name));
    std::istringstream labels(read_file((folder / "photos/yolo/labels" / linked).replace_extension(".txt")));
    std::vector<std::uint16_t> joined(size.width * size.height);
    for (const auto& annotation : found["annotations"]) {
      if (annotation["image_id"] != image["id"]) continue;
      const auto mask = decoded_runs(annotation["segmentation"]["counts"], size);
      EXPECT_EQ(annotation["area"], std::ranges::count(mask, 255));
      std::ranges::transform(joined, mask, joined.begin(), std::bit_or());
      const std::array<double, 4> bbox = annotation["bbox"];
      std::array<double, 5> line{};
      for (auto& number : line) labels >> number;
      EXPECT_EQ(line[0] + 1, annotation["category_id"]);
      EXPECT_NEAR((line[1] - (line[3] / 2)) * size.width, bbox[0], 0.01);
      EXPECT_NEAR((line[2] + (line[4] / 2)) * size.height, bbox[1] + bbox[3], 0.01);
    }
    EXPECT_EQ(decode_png(read_file(folder / "photos/masks" / (name + ".png")), name).values, joined) << name;
  }

  EXPECT_THAT(refusal(predict(1, flags + "--save_overlays photos/masks")), HasSubstr("did not write"));
  EXPECT_THAT(refusal(predict(1, probe + std::string("--output b.json --save_yolo photos/yolo"))),
              HasSubstr("other classes"));
  EXPECT_THAT(refusal("wsol_data lists --dataset photos --data_root . --masks photos/masks"), HasSubstr("not truth"));
}

TEST_F(Predict, EveryExifTurnGivesTheUprightPhotographsBox) {
  auto upright = read_upright(folder / "dataset/Shapes/val/0/00000.jpg");
  upright.size.height = std::min(upright.size.width * 3 / 4, upright.size.height);
  for (int turn = 1; turn <= 8; ++turn)
    write_file(folder / fmt::format("photos/{}.png", turn), turned_png(upright, turn));
  run_ok(predict(1, probe + std::string("--output a.json --save_masks masks --save_yolo yolo")));
  const auto found = coco("a.json");
  ASSERT_EQ(found["annotations"].size(), 8U);
  for (int image = 0; image < 8; ++image) {
    EXPECT_EQ(found["images"][image]["height"], upright.size.height);
    EXPECT_EQ(found["annotations"][image]["bbox"], found["annotations"][0]["bbox"]) << image;
  }
  EXPECT_EQ(run_ok("cat yolo/labels/*.txt | uniq | wc -l; md5sum masks/*.png | uniq -w 32 | wc -l"), "1\n1\n");
}

TEST_F(Predict, AStoppedJobGoesOnWithWhatIsStillRight) {
  run_ok("cp -r dataset/Shapes photos");
  const auto flags = probe + std::string("--save_masks masks --output ");
  run_ok(predict(1, flags + "whole.json"));
  const auto stop_in_the_last_batch = [&] {
    const std::string last = "masks/" + coco("whole.json")["images"].back()["file_name"].get<std::string>() + ".png";
    run_ok(fmt::format("rm -f a.json {0} && mkdir -p {0}/in_the_way", last));
    EXPECT_NE(run(predict(1, flags + "a.json")).status, 0);
    EXPECT_FALSE(fs::exists(folder / "a.json"));
    fs::remove_all(folder / last);
  };
  const auto first_mask = folder / "masks/test/0/00000.jpg.png";

  stop_in_the_last_batch();
  const auto written = fs::last_write_time(first_mask);
  EXPECT_THAT(run_ok(predict(2, flags + "a.json")), HasSubstr("64 of the 65 images are done"));
  EXPECT_EQ(read_file(folder / "a.json"), read_file(folder / "whole.json"));
  EXPECT_EQ(fs::last_write_time(first_mask), written);

  stop_in_the_last_batch();
  fs::remove(first_mask);
  EXPECT_THAT(run_ok(predict(1, flags + "a.json")), HasSubstr("32 of the 65 images are done"));
  EXPECT_TRUE(fs::exists(first_mask));

  stop_in_the_last_batch();
  EXPECT_THAT(run_ok(predict(1, flags + "a.json --threshold 0.6")), Not(HasSubstr("are done")));

  stop_in_the_last_batch();
  run_ok("cp photos/test/0/00000.jpg photos/test/1/00001.jpg");  // It changes the fit, and with that every box.
  EXPECT_THAT(run_ok(predict(1, flags + "a.json")), Not(HasSubstr("are done")));
}

TEST_F(Predict, TheReviewPageStartsWithTheLeastCertain) {
  run_ok("cp -r dataset/Shapes photos && echo 'no image' >'photos/<b>.jpg'");
  run_ok(predict(1, probe + std::string("--output a.json")) + " && mv photos moved");
  EXPECT_THAT(run_ok("wsol_dist report a.json"), HasSubstr("name their folder with --data_root"));
  run_ok("wsol_dist report a.json --examples 1 --data_root moved");
  const auto found = coco("a.json");
  const auto worst = std::ranges::min(found["annotations"], {}, [](const auto& box) { return box["quality"]; });
  const std::string name = found["images"][worst["image_id"].get<int>() - 2]["file_name"];
  const auto page = read_file(folder / "a.report.html");
  EXPECT_EQ(page.find("<img alt="), page.find("<img alt='" + name));
  EXPECT_EQ(run_ok("grep -c '<img alt' a.report.html"), "8\n");
  EXPECT_THAT(page, AllOf(HasSubstr("&#60;b&#62;.jpg"), HasSubstr("Boxes<b>65</b>")));
  EXPECT_THAT(refusal("head -n 100 a.json >cut.json && wsol_dist report cut.json"), HasSubstr("cut short"));
}

TEST_F(Predict, RefinedMapsAreNeverTabledAsThePlainMethod) {
  run_ok(train(1, "a", "--epochs 0"));
  const std::string evaluate = "wsol_dist evaluate --dataset Shapes --device cpu ";
  run_ok(evaluate + "--checkpoint train_log/a --normalize max --save_scoremaps maps --output plain.json");
  run_ok(evaluate + "--checkpoint train_log/a --refine tiny_vit --save_scoremaps refined --output network.json");
  run_ok(evaluate + "--scoremap_root maps --refine tiny_vit --output stored.json");
  run_ok("mpirun -np 2 " + evaluate + "--scoremap_root maps --refine tiny_vit --output two.json");
  run_ok(evaluate + "--scoremap_root refined --wsol_method cam --output saved.json");
  EXPECT_EQ(read_result(folder / "two.json").counts, read_result(folder / "stored.json").counts);
  EXPECT_NE(read_result(folder / "stored.json").counts, read_result(folder / "plain.json").counts);
  for (const char* name : {"network", "stored", "saved"}) {
    EXPECT_THAT(run_ok(fmt::format("wsol_dist report {}.json --output t.md && cat t.md", name)),
                HasSubstr("+ refined by tiny"));
  }
  EXPECT_THAT(run_ok("wsol_dist report stored.json --examples 1"), Not(HasSubstr("warning")));
  EXPECT_THAT(run_ok(predict(1, "--checkpoint train_log/a --dataset Shapes --refine tiny_vit --output a.json")),
              HasSubstr("Scoring Shapes val"));
}

}  // namespace wsol::test
