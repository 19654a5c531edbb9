#include <nlohmann/json.hpp>

#include "case_values.hpp"
#include "wsol/inference/extractors.hpp"

namespace wsol::test {

TEST(Extractors, AtTheLastLayerGradCamAndHiResCamArePositiveCam) {
  const Model model(model_config({{"architecture", "tiny"}}), {3}, 0, doubles());
  const auto inputs = random_inputs(5);
  const auto cam = model.method->predict(inputs).maps;
  const auto expected = at::upsample_bilinear2d(cam.relu(), {64, 64}, false) * 64 / 16;  // Channels over positions.
  ASSERT_GT(number(expected.max()), 0);
  for (const char* name : {"gradcam", "hirescam"}) {
    EXPECT_TRUE(extract({name}, model.config, *model.method, inputs).maps.allclose(expected)) << name;
  }
}

TEST(Extractors, EachWorksWithEveryMethodAndKeepsSamplesApart) {
  const auto inputs = random_inputs(5);
  for (const auto& method : methods()) {
    const Model model(model_config({{"architecture", tiny_backbone_for(method.name)}, {"wsol_method", method.name}}),
                      {3}, 0, doubles());
    for (const auto& extractor : extractors()) {
      if (!find_architecture(model.config.architecture).has(extractor.needs) ||
          (method.trains_on_truth && extractor.needs_logits))
        continue;
      SCOPED_TRACE(method.name + " " + extractor.name);
      const auto all = extract({extractor.name}, model.config, *model.method, inputs);
      const auto one = extract({extractor.name}, model.config, *model.method, part_of(inputs, {2, 1, 5}));
      EXPECT_FALSE(all.maps.requires_grad());
      EXPECT_TRUE(all.maps.narrow(0, 2, 1).allclose(one.maps, 1e-5, 1e-10, /*equal_nan=*/true));
      for (const auto& weight : model.weights) EXPECT_FALSE(weight.value.grad().defined());
    }
  }
}

// The file holds every `step`-th value of the maps that the code which it names gave, each scaled to [0, 1], for the
// weights and images of case_values.hpp.
TEST(Extractors, MatchTheirSources) {
  for (const auto& expected : nlohmann::json::parse(read_file(source_folder() / "tests/methods/expected_maps.json"))) {
    const auto settings = expected["settings"].get<Settings>();
    SCOPED_TRACE(format_settings(settings));
    const Model model(model_config({{"architecture", settings.at("architecture")}}), {10}, 0, doubles());
    for (const auto& weight : model.weights) {
      if (!weight.name.starts_with("input_") && weight.name != "norm_epsilon")
        weight.value.detach().copy_(case_weight(weight, 3));
    }
    const auto maps =
        extract(extraction_from(settings), model.config, *model.method, case_inputs(expected["side"])).maps;
    const auto raised = maps - maps.amin({2, 3}, true);
    const auto sampled =
        (raised / raised.amax({2, 3}, true)).flatten().slice(0, 0, {}, expected["step"].get<int>()).cpu();
    EXPECT_LT(number((sampled - at::tensor(expected["map"].get<std::vector<double>>())).abs().max()), 2e-4);
  }
}

}  // namespace wsol::test
