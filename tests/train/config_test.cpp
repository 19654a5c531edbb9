#include "wsol/train/config.hpp"

#include "support/support.hpp"

namespace wsol::test {

TEST(Config, TheDatasetAloneIsACompleteCommand) {
  const auto config = resolve_config({{"dataset_name", "imagenet"}});
  EXPECT_EQ(config.data.dataset_name, "ILSVRC");
  EXPECT_EQ(config.optimiser.lr, 0.00003108411);
  EXPECT_EQ(config.optimiser.weight_decay, 1e-4);
  EXPECT_EQ(config.epochs, 10);
  EXPECT_TRUE(config.model.large_feature_map);
  EXPECT_EQ(config.pretrained_path, "timm/resnet50.tv_in1k");
  EXPECT_EQ(config.run.experiment_name, "ILSVRC_resnet50_cam");
  EXPECT_FALSE(config.is_untuned);
}

TEST(Config, GivenFlagsBeatPresetsAndOtherMethodsAreUntuned) {
  const auto config =
      resolve_config({{"dataset_name", "CUB"}, {"architecture", "vgg16"}, {"wsol_method", "adl"}, {"epochs", "3"}});
  EXPECT_EQ(config.epochs, 3);
  EXPECT_EQ(config.optimiser.lr_decay_frequency, 15);
  EXPECT_EQ(config.optimiser.lr, 0.00001268269);
  EXPECT_EQ(config.optimiser.weight_decay, 5e-4);
  EXPECT_TRUE(config.is_untuned);
  EXPECT_EQ(resolve_config({{"dataset_name", "OpenImages"}, {"wsol_method", "fsl"}}).num_val_sample_per_class, 5);
}

TEST(Config, ItsSettingsRepeatItWithoutOverriding) {
  const auto settings = resolve_config({{"dataset_name", "CUB"}, {"override_cache", "TRUE"}, {"lr", "0.3"}}).settings();
  const auto repeated = resolve_config(settings);
  EXPECT_EQ(repeated.settings(), settings);
  EXPECT_FALSE(repeated.run.override_cache);
}

TEST(Config, OnlyHyperparametersCountAsChanges) {
  const auto before = resolve_config({{"dataset_name", "CUB"}, {"lr", "0.1"}});
  const auto now = resolve_config({{"dataset_name", "CUB"}, {"lr", "0.2"}, {"workers", "7"}, {"shard_root", "other"}});
  EXPECT_THAT(changed_hyperparameters(before.settings(), now.settings()),
              ElementsAre("--lr was '0.1' and is now '0.2'"));
}

TEST(Config, RefusesWhatCannotWork) {
  const auto refusal = [](const Settings& flags) {
    return input_error([&] { resolve_config(overlay(flags, {{"dataset_name", "CUB"}})); });
  };
  EXPECT_THAT(refusal({{"crop_size", "300"}}), HasSubstr("--resize_size"));
  EXPECT_THAT(refusal({{"architecture", "tiny"}, {"pretrained", "TRUE"}}), HasSubstr("no published weights"));
  for (const auto* name : {"..", "a/../..", "/tmp", ".", "./"}) {
    EXPECT_THAT(refusal({{"experiment_name", name}}), HasSubstr("--experiment_name"));
  }
}

}  // namespace wsol::test
