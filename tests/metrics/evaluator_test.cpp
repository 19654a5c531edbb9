#include "wsol/metrics/evaluator.hpp"

#include <cmath>

#include "sample_maps.hpp"
#include "support/support.hpp"
#include "wsol/core/parallel.hpp"

namespace wsol::test {
namespace {

constexpr std::array object{Box{50, 50, 149, 149}};

class Evaluators : public testing::Test {
 protected:
  Evaluators() {
    RandomStream random(0, "evaluator");
    for (int image = 0; image < 9; ++image) {
      subject.ids.push_back(fmt::format("{}.jpg", image));
      maps.push_back(smooth_map(random, 4));
    }
  }

  Sample sample(int image) const {
    return {.id = subject.ids[image], .label = image % 2, .map = maps[image], .boxes = object};
  }

  Evaluator of_images(std::initializer_list<int> images) const {
    Evaluator evaluator(Rule{});
    for (const int image : images) evaluator.add(sample(image));
    return evaluator;
  }

  Subject subject{.dataset = "Toy", .split = "test"};
  std::vector<ScoreMap> maps;
};

TEST_F(Evaluators, GiveOneResultHoweverTheImagesAreDivided) {
  Evaluator whole(Rule{});
  parallel_for(9, 3, [&](std::int64_t image, int /*worker*/) { whole.add(sample(image)); });
  auto merged = of_images({8, 1, 4, 0});
  merged.merge(Evaluator::deserialize(of_images({7, 6, 5, 3, 2, 0}).serialize()));
  EXPECT_EQ(merged.size(), 9);
  EXPECT_EQ(merged.serialize(), whole.serialize());
  EXPECT_EQ(format_result(merged.compute(subject)), format_result(whole.compute(subject)));
  EXPECT_EQ(merged.compute(subject).outcomes[8].id, "8.jpg");
}

TEST_F(Evaluators, TakeARepeatOnlyIfRoundingExplainsIt) {
  const auto first = maps[0] = box_map(object[0], 1, 0.1);
  auto evaluator = of_images({0});
  const auto before = evaluator.serialize();
  for (double& score : maps[0]) score *= 0.995;
  evaluator.add(sample(0));
  maps[0] = first;
  maps[0][(150 * map_side) + 100] = 1;  // One pixel, which moves the box's edge.
  EXPECT_THAT(input_error([&] { evaluator.add(sample(0)); }), HasSubstr("0.jpg came twice"));
  maps[0] = maps[1];
  EXPECT_THAT(input_error([&] { evaluator.merge(of_images({0, 1, 2})); }), HasSubstr("0.jpg came twice"));
  EXPECT_EQ(evaluator.serialize(), before);
}

TEST_F(Evaluators, NameTheImageOfEachFault) {
  auto evaluator = of_images({0, 1});
  const auto refusal = [&](const std::function<void(Sample&)>& spoil) {
    auto spoilt = sample(2);
    spoil(spoilt);
    return input_error([&] { evaluator.add(spoilt); });
  };
  const auto naming = [](const char* cause) { return AllOf(HasSubstr("2.jpg"), HasSubstr(cause)); };
  const std::array backwards{Box{9, 0, 3, 5}};
  const std::array twice{1, 1};
  const ScoreMap raw(map_pixels, 2);
  const ScoreMap undefined(4, std::nan(""));
  EXPECT_THAT(refusal([&](Sample& one) { one.boxes = {}; }), naming("no true box"));
  EXPECT_THAT(refusal([&](Sample& one) { one.boxes = backwards; }), naming("9,0,3,5"));
  EXPECT_THAT(refusal([&](Sample& one) { one.label = -1; }), naming("label"));
  EXPECT_THAT(refusal([&](Sample& one) { one.ranked_labels = twice; }), naming("distinct"));
  EXPECT_THAT(refusal([&](Sample& one) { one.map = raw; }), naming("values from 2 to 2"));
  EXPECT_THAT(refusal([&](Sample& one) { one.height = 7; }), naming("expected 7x224"));
  EXPECT_THAT(refusal([&](Sample& one) { one = {one.id, 0, undefined, 2, 2, one.boxes}; }), naming("NaN"));
  EXPECT_THAT(input_error([&] { Evaluator({.has_masks = true}).add(sample(2)); }), naming("mask"));
  EXPECT_THAT(input_error([&] { evaluator.compute(subject); }), naming("7 of the 9"));
  subject.ids.resize(1);
  EXPECT_THAT(input_error([&] { evaluator.compute(subject); }), HasSubstr("1.jpg is not an image of Toy test"));
}

TEST_F(Evaluators, RefuseOtherRulesAndDamagedBytes) {
  auto evaluator = of_images({0});
  EXPECT_THAT(input_error([&] { evaluator.merge(Evaluator({.interval = 0.01})); }), HasSubstr("same metric"));
  EXPECT_THAT(input_error([&] { evaluator.merge(Evaluator({}, {Normalization::max})); }), HasSubstr("same metric"));
  EXPECT_THAT(input_error([&] { Evaluator({.ious = {101}}); }), HasSubstr("101"));
  const auto bytes = evaluator.serialize();
  for (std::size_t place = 0; place < bytes.size(); place += 7) {
    auto damaged = bytes;
    damaged[place] ^= 4;
    EXPECT_THROW(Evaluator::deserialize(damaged), InputError) << place;
    EXPECT_THROW(Evaluator::deserialize(bytes.substr(0, place)), InputError) << place;
  }
}

TEST_F(Evaluators, RefuseMasksWithoutBackground) {
  Evaluator evaluator({.has_masks = true});
  const TruthMask mask(map_pixels, mask_foreground);
  evaluator.add({.id = "0.jpg", .map = maps[0], .mask = mask});
  subject.ids.resize(1);
  EXPECT_THAT(input_error([&] { evaluator.compute(subject); }), HasSubstr("no background pixel"));
}

}  // namespace
}  // namespace wsol::test
