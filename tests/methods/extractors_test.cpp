#include <torch/csrc/autograd/autograd.h>

#include <nlohmann/json.hpp>

#include "case_values.hpp"
#include "wsol/inference/extractors.hpp"
#include "wsol/models/inspection.hpp"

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
    if (method.is_fitted) model.method->loss(inputs, training_pass(5));  // Until then its logits are all 0.
    for (const auto& extractor : extractors()) {
      if (!find_architecture(model.config.architecture).has(extractor.needs) ||
          (method.trains_on_truth && extractor.needs_logits))
        continue;
      SCOPED_TRACE(method.name + " " + extractor.name);
      const auto all = extract({extractor.name}, model.config, *model.method, inputs);
      const auto one = extract({extractor.name}, model.config, *model.method, part_of(inputs, {2, 1, 5}));
      EXPECT_FALSE(all.maps.requires_grad());
      EXPECT_TRUE(all.maps.isfinite().all().item<bool>());
      EXPECT_GT(number((all.maps.amax({2, 3}) - all.maps.amin({2, 3})).max()), 0) << "flat maps would agree anyway";
      EXPECT_TRUE(all.maps.narrow(0, 2, 1).allclose(one.maps, 1e-5, 1e-10));
      for (const auto& weight : model.weights) EXPECT_FALSE(weight.value.grad().defined());
    }
  }
}

TEST(Extractors, RolloutsAreTheClassTokensRowOfTheWholeProduct) {
  const Model model(model_config({{"architecture", "tiny_vit"}}), {3}, 0, doubles());
  const auto inputs = random_inputs(2);
  for (const bool has_gradients : {false, true}) {
    at::Tensor product;
    {
      const Inspection inspection({.keeps_attention = true, .needs_gradient = true});
      const auto own_logits = model.method->predict(inputs).logits.gather(1, inputs.labels.unsqueeze(1)).sum();
      const auto gradients = torch::autograd::grad({own_logits}, inspection.attention);
      ASSERT_EQ(gradients.size(), 4U);
      const auto identity = product = at::eye(17, doubles());
      for (std::size_t block = 0; block < gradients.size(); ++block) {
        const auto attention = inspection.attention[block].detach();
        const auto flow = identity + (has_gradients ? (attention * gradients[block]).relu() : attention).mean(1);
        product = (flow / flow.sum(-1, true)).matmul(product);
      }
    }
    const auto maps = extract({has_gradients ? "grad_rollout" : "rollout"}, model.config, *model.method, inputs).maps;
    ASSERT_GT(number(maps.max()), 0);
    EXPECT_TRUE(maps.flatten(1).allclose(product.select(1, 0).narrow(1, 1, 16), 1e-9, 0)) << has_gradients;
  }
}

// The file holds every `step`-th value of the maps that the code which it names gave, each scaled to [0, 1], for the
// weights and images of case_values.hpp.
TEST(Extractors, MatchTheirSources) {
  const auto cases = nlohmann::json::parse(read_file(source_folder() / "tests/methods/expected_maps.json"));
  ASSERT_FALSE(cases.empty());
  for (const auto& expected : cases) {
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
