#include "support/networks.hpp"

namespace wsol::test {
namespace {

Model tiny(std::uint64_t seed, std::int64_t classes = 3) {
  return {model_config({{"architecture", "tiny"}}), {classes}, seed, at::kFloat};
}

}  // namespace

TEST(Weights, SurviveAFile) {
  const TemporaryFolder folder;
  const auto saved = tiny(1);
  const auto loaded = tiny(2);
  ASSERT_FALSE(saved.weights[0].value.equal(loaded.weights[0].value));
  Safetensors file;
  store_weights(saved.weights, file);
  write_safetensors(folder / "w", file);
  load_weights(loaded.weights, parse_safetensors(read_file(folder / "w"), "w"));
  for (std::size_t i = 0; i < saved.weights.size(); ++i)
    EXPECT_TRUE(saved.weights[i].value.equal(loaded.weights[i].value));
}

TEST(Weights, EveryMisfitIsListed) {
  const auto other = tiny(0, 5);
  other.weights[1].value.detach().fill_(NAN);
  Safetensors file{.origin = "w.safetensors"};
  store_weights(other.weights, file);
  file.tensors["extra"] = file.tensors.extract("block2.conv.weight").mapped();
  EXPECT_THAT(input_error([&] { load_weights(tiny(0).weights, file); }),
              AllOf(HasSubstr("w.safetensors"), HasSubstr("1 missing: block2.conv.weight"),
                    HasSubstr("1 left over: extra"), HasSubstr("1 not finite: block1.bn.weight"),
                    HasSubstr("2 of the wrong shape: fc.weight is [5, 64] for [3, 64]")));
}

// The small cam network's trunk has torchvision's names, and every other network's trunk corresponds to it by order.
TEST(Weights, PretrainedOnesReachEveryNetworkInOrder) {
  for (const auto& [architecture, trunk_size] : {std::pair{"resnet50", 265}, {"vgg16", 26}, {"inception_v3", 350}}) {
    const Model source(model_config({{"architecture", architecture}}), {1000}, 1, at::kFloat);
    Weights published(source.weights.begin(), source.weights.begin() + trunk_size);
    for (const auto& weight : published) weight.value.detach().add_(&weight - published.data());
    published.push_back({.name = "fc.weight", .value = at::ones({1000, 2048})});
    published.push_back({.name = "fc.bias", .value = at::ones({1000})});
    Safetensors file;
    store_weights(published, file);

    for (const std::string method : {"cam", "adl", "acol", "spg", "fsl", "bas"}) {
      const Settings settings{{"architecture", architecture}, {"wsol_method", method}, {"large_feature_map", "TRUE"}};
      const Model model(model_config(settings), {1000, method != "adl"}, 2, at::kFloat);
      auto with_tail = file;  // Only bas keeps the end of Inception v3.
      for (const auto& weight : model.weights) {
        if (weight.name.starts_with("Mixed_7")) store_weights({weight}, with_tail);
      }
      load_pretrained(model.weights, with_tail);
      for (int i = 0; i < trunk_size; ++i) {
        ASSERT_TRUE(model.weights[i].value.equal(published[i].value)) << method << " " << model.weights[i].name;
      }
      const bool keeps_classifier = std::string(architecture) == "resnet50" && method == "cam";
      EXPECT_EQ(number(model.weights.back().value.max()), keeps_classifier ? 1 : 0) << architecture << method;
    }
  }
}

}  // namespace wsol::test
