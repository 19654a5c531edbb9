// Networks against the outputs of other people's code, which expected/ holds, in float64.
//
// Each file names that code and its version. It ran on the weights and images of case_values.hpp, with 10 classes and
// dropout off. `logits` and every `map_step`-th value of the maps are from evaluation. `loss` is from training, and so
// are the `gradients`: for each trained tensor in the order of their names, the sum of its gradient times
// 2 * case_noise("direction") - 1.
#include <nlohmann/json.hpp>

#include "case_values.hpp"

namespace wsol::test {
namespace {

fs::path expected_folder() { return source_folder() / "tests/methods/expected"; }

std::vector<std::string> stored_case_names() {
  const std::set<std::string> slow{"resnet101-cam", "resnet152-cam",    "deit_small-cam",
                                   "deit_base-cam", "vit_base-cam",     "dinov2_base-cam",
                                   "resnet50-bas",  "inception_v3-bas", "resnet50-spg"};
  std::set<std::string> names;
  for (const auto& file : fs::directory_iterator(expected_folder())) {
    const auto name = file.path().stem().string();
    if (!slow.contains(name) || std::getenv("WSOL_ALL_MODEL_CASES") != nullptr) names.insert(name);
  }
  return {names.begin(), names.end()};
}

void expect_near(const at::Tensor& actual, const nlohmann::json& expected, const char* what) {
  const auto wanted = at::tensor(expected.get<std::vector<double>>());
  ASSERT_EQ(actual.numel(), wanted.numel()) << what;
  EXPECT_LE(number((actual.flatten().cpu() - wanted).abs().max()), 1e-6 * number(wanted.abs().max())) << what;
}

}  // namespace

class StoredCase : public ::testing::TestWithParam<std::string> {};

TEST_P(StoredCase, MatchesItsSource) {
  const auto expected = nlohmann::json::parse(read_file(expected_folder() / (GetParam() + ".json")));
  const Model model(model_config(expected["settings"].get<Settings>()), {10}, 0, doubles());
  std::map<std::string, at::Tensor> trained;
  for (const auto& weight : model.weights) {
    const bool is_configuration = weight.name.starts_with("input_") || weight.name == "norm_epsilon";
    if (!is_configuration) weight.value.detach().copy_(case_weight(weight, expected["gain"]));
    if (weight.role != Role::buffer) trained[weight.name] = weight.value;
  }

  const auto inputs = case_inputs(model.config.crop_size);
  {
    const at::NoGradGuard no_gradients;
    const auto prediction = model.method->predict(inputs);
    expect_near(prediction.logits, expected["logits"], "logits");
    expect_near(prediction.maps.flatten().slice(0, 0, {}, expected["map_step"].get<int>()), expected["map"], "map");
  }
  auto pass = training_pass(2);
  pass.has_dropout = false;
  const auto loss = model.method->loss(inputs, pass);
  EXPECT_NEAR(number(loss), expected["loss"].get<double>(), 1e-6 * number(loss));
  loss.backward();
  ASSERT_EQ(trained.size(), expected["gradients"].size());
  auto wanted = expected["gradients"].begin();
  for (const auto& [name, value] : trained) {
    const auto along_direction = (value.grad() * (2 * case_noise("direction", value.sizes()) - 1)).sum();
    EXPECT_NEAR(number(along_direction), (wanted++)->get<double>(), 1e-6 * number(value.grad().norm())) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Stored, StoredCase, ::testing::ValuesIn(stored_case_names()), [](const auto& parameter) {
  auto name = parameter.param;
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace wsol::test
