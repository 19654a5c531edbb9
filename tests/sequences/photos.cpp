#include "photos.hpp"

#include "support/support.hpp"
#include "wsol/core/text.hpp"

namespace wsol::test {
namespace {

/// The VOC file of a line of localization.txt.
std::string annotation_of(const std::string& line) {
  const auto fields = split_words(line, ",");
  return fmt::format(
      "<annotation><object><name>shape</name><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
      "</bndbox></object></annotation>",
      fields.at(1), fields.at(2), fields.at(3), fields.at(4));
}

}  // namespace

void add_photo(Sources& sources, int number, bool is_copy) {
  const auto& drawn = drawn_sources(false, photo_count);
  const auto id = drawn.lines("train", "image_ids").at(number);
  auto path = fs::path(fmt::format("Shapes/{}/{}{}", number % 2 == 0 ? "ant" : "bee", number, is_copy ? " (1)" : ""));
  sources.images[path.replace_extension(fs::path(id).extension())] = drawn.images.at("Shapes/" + id);
  if (number % 7 == 6) return;  // Here a prediction would be the only box.
  const auto truth = drawn.lines("train", "localization");
  sources.images[path.replace_extension(".xml")] =
      annotation_of(*std::ranges::find_if(truth, [&](const std::string& line) { return line.starts_with(id); }));
}

void expect_sound_lists(const Sources& sources) {
  EXPECT_TRUE(sources.is_whole("train") && sources.is_whole("val"));
  for (const auto& [one, other] : {std::pair("train", "val"), {"train", "test"}, {"val", "test"}}) {
    EXPECT_FALSE(overlap(sources.contents(one), sources.contents(other)))
        << one << " and " << other << " share an image";
  }
  for (const char* split : {"val", "test"}) {
    for (const auto& line : sources.lines(split, "localization")) {
      const auto file = fs::path("Shapes/" + split_words(line, ",")[0]).replace_extension(".xml");
      EXPECT_TRUE(sources.images.contains(file) && sources.images.at(file) == annotation_of(line))
          << line << " is not what was annotated";
    }
  }
}

void expect_same_splits(const Sources& before, const Sources& after) {
  for (const char* split : {"train", "val", "test"}) {
    EXPECT_THAT(after.lines(split, "image_ids"), ::testing::IsSupersetOf(before.lines(split, "image_ids"))) << split;
  }
}

}  // namespace wsol::test
