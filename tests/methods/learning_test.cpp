// Every method that is registered learns the demo's shapes, through the program.
#include <nlohmann/json.hpp>

#include "support/networks.hpp"
#include "wsol/core/text.hpp"

namespace wsol::test {
namespace {

std::vector<std::string> registered_methods() {
  std::vector<std::string> names;
  for (const auto& method : methods()) names.push_back(method.name);
  return names;
}

/// For the methods whose own recipe is too slow or too rough for a tiny network from random weights.
std::string recipe_of(const std::string& method) {
  const std::map<std::string, std::string> recipes{
      {"acol", "--lr 0.005"},
      {"bas", "--lr 0.003"},
      {"fsl", "--epochs 8"},
      {"probe", "--epochs 1 --pretrained_path train_log/trunk/last_checkpoint.safetensors"},
      {"sat", "--lr 0.003 --sat_area 0.15"},
      {"trilite", "--lr 0.01 --trilite_alpha 1 --eval_checkpoint_type last"},
      {"tscam", "--lr 0.003"}};
  return recipes.contains(method) ? recipes.at(method) : "";
}

}  // namespace

class EveryMethod : public ::testing::TestWithParam<std::string> {};

TEST_P(EveryMethod, LearnsToBeatTheCentreAndItsUntrainedSelf) {
  const TemporaryFolder folder;
  const bool is_fitted = find_method(GetParam()).is_fitted;  // It needs a trunk that has learnt to see.
  run_ok(folder.path(), fmt::format(R"(set -e; export OMP_NUM_THREADS=1
    wsol_data demo --train_images 128 --val_images 40 --test_images 40 --image_side 64
    wsol_dist evaluate --dataset Shapes --baseline center --output centre.json
    train="wsol_dist --dataset Shapes --architecture {0} --device cpu --epochs 4 --lr_decay_frequency 99 \
      --batch_size 16 --resize_size 144 --crop_size 128 --eval_size 128"
    if {3}; then
      $train --experiment_name trunk --epochs 8
      $train --wsol_method {1} --experiment_name unfitted {2} --epochs 0
    fi
    $train --wsol_method {1} --experiment_name a {2})",
                                    tiny_backbone_for(GetParam()), GetParam(), recipe_of(GetParam()), is_fitted));
  const auto score_in = [&](const char* file) {
    return nlohmann::json::parse(read_file(folder / file)).at("localization").get<double>();
  };
  EXPECT_GT(score_in("train_log/a/result.json"), score_in("centre.json") + 15);
  if (is_fitted) {
    EXPECT_GT(score_in("train_log/a/result.json"), score_in("train_log/unfitted/result.json") + 5);
    EXPECT_GT(nlohmann::json::parse(read_file(folder / "train_log/a/result.json")).at("classification"), 80);
    return;
  }

  // Random weights can beat the centre too, since the shapes have colours of their own. At this size BAS's maps end
  // no better than that, and only its classifier shows that it learns.
  const char* figure = GetParam() == "bas" ? "classification" : "localization";
  std::vector<double> on_val;
  for (const auto& line : split_words(read_file(folder / "train_log/a/metrics.jsonl"), "\n")) {
    const auto record = nlohmann::json::parse(line);
    if (record.at("split") == "val") on_val.push_back(record.at(figure));
  }
  ASSERT_GT(on_val.size(), 1U);
  EXPECT_GT(on_val.back(), on_val.front() + 15);
}

INSTANTIATE_TEST_SUITE_P(Registered, EveryMethod, ::testing::ValuesIn(registered_methods()),
                         [](const auto& method) { return method.param; });

}  // namespace wsol::test
