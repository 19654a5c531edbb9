// Logits, maps, losses, gradients, parameter groups and updates against the reference's, in float64.
#include <nlohmann/json.hpp>

#include "case_values.hpp"
#include "wsol/train/learner.hpp"

namespace wsol::test {
namespace {

void expect_close(const at::Tensor& actual, const nlohmann::json& expected, const std::string& what) {
  const auto wanted =
      expected.is_array() ? at::tensor(expected.get<std::vector<double>>()) : at::tensor(expected.get<double>());
  ASSERT_EQ(actual.numel(), wanted.numel()) << what;
  const auto excess = (actual.flatten().cpu() - wanted).abs() - 1e-6 * wanted.abs();
  EXPECT_LE(number(excess.max()), 1e-12 * number(wanted.abs().max())) << what;
}

std::vector<std::string> case_names() {
  if (std::getenv("WSOL_ALL_MODEL_CASES") == nullptr) {
    return {"resnet50-cam", "resnet50-cam-large", "vgg16-acol", "inception_v3-spg", "inception_v3-adl-rate1"};
  }
  std::vector<std::string> names;
  for (const std::string architecture : {"resnet50-", "vgg16-", "inception_v3-"}) {
    for (const auto* rest :
         {"cam", "cam-large", "acol", "acol-large", "spg", "spg-large", "adl-rate0", "adl-rate1", "adl-rate1-large"}) {
      names.push_back(architecture + rest);
    }
  }
  return names;
}

}  // namespace

class Case : public ::testing::TestWithParam<std::string> {};

TEST_P(Case, MatchesTheReference) {
  WSOL_NEEDS_TEST_DATA();
  const auto expected = nlohmann::json::parse(read_file(data_folder() / "reference/models" / (GetParam() + ".json")));
  TrainConfig config;
  config.model = model_config({{"architecture", expected["architecture"]},
                               {"wsol_method", expected["wsol_method"]},
                               {"large_feature_map", expected["large_feature_map"].dump()},
                               {"adl_drop_rate", GetParam().find("rate1") == std::string::npos ? "0" : "1"}});
  config.optimiser = {.lr = 1e-5, .weight_decay = 0.01};
  Learner learner(config, {10}, doubles(), {});
  learner.pass.has_dropout = false;
  const auto& weights = learner.model.weights;
  const double gain = config.model.architecture == "resnet50" ? 3 : 6;
  ASSERT_EQ(weights.size(), expected["tensors"].size());
  for (const auto& weight : weights) {
    ASSERT_EQ(weight.value.sizes().vec(),
              expected["tensors"].at(weight.name)["shape"].get<std::vector<std::int64_t>>());
    weight.value.detach().copy_(case_weight(weight, gain));
  }

  const auto inputs = case_inputs();
  {
    const at::NoGradGuard no_gradients;
    const auto prediction = learner.model.method->predict(inputs);
    expect_close(prediction.logits, expected["logits"], "logits");
    expect_close(prediction.maps, expected["map"], "map");
  }
  expect_close(learner.step(inputs, {0, 2, 2}, 0, 1), expected["losses"][0], "first loss");
  for (const auto& weight : weights) {
    if (weight.role == Role::buffer) continue;
    const auto& tensor = expected["tensors"][weight.name];
    EXPECT_EQ(tensor["group"], weight.role == Role::features ? "features" : "classifier") << weight.name;
    expect_close(weight.value.grad().norm(), tensor["grad_norm"], weight.name + " gradient");
  }
  expect_close(learner.step(inputs, {0, 2, 2}, 1, 1), expected["losses"][1], "second loss");
  for (const auto& weight : weights) {
    const bool is_buffer = weight.role == Role::buffer;
    expect_close((is_buffer ? weight.value : weight.value - case_weight(weight, gain)).norm(),
                 expected["tensors"][weight.name].at(is_buffer ? "norm_after" : "moved"), weight.name);
  }
}

INSTANTIATE_TEST_SUITE_P(Reference, Case, ::testing::ValuesIn(case_names()), [](const auto& parameter) {
  auto name = parameter.param;
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace wsol::test
