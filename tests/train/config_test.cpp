#include "wsol/train/config.hpp"

#include "support/support.hpp"
#include "wsol/records/migrations.hpp"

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
  const auto now = resolve_config(
      {{"dataset_name", "CUB"}, {"lr", "0.2"}, {"workers", "7"}, {"adl_threshold", "0.1"}, {"shard_root", "other"}});
  EXPECT_EQ(describe(differences(Provenance{before.record()}, {now.record()})), "--lr was '0.1' and is now '0.2'");
}

TEST(Config, ALaterMethodBringsItsAuthorsRecipe) {
  const auto tscam = resolve_config({{"dataset_name", "ImageNet"}, {"wsol_method", "tscam"}});
  EXPECT_EQ(tscam.pretrained_path, "timm/deit_small_patch16_224.fb_in1k");
  EXPECT_EQ(tscam.optimiser.name, "adamw");
  EXPECT_EQ(tscam.epochs, 20);
  EXPECT_THAT(tscam.optimiser.lr_decay_epochs, ElementsAre(10, 12, 20));
  EXPECT_FALSE(tscam.is_untuned);
  EXPECT_EQ(resolve_config(tscam.settings()).settings(), tscam.settings());

  const auto bas = resolve_config({{"dataset_name", "CUB"}, {"wsol_method", "bas"}, {"architecture", "vgg16"}});
  EXPECT_EQ(bas.optimiser.lr, 0.001);
  EXPECT_EQ(bas.model.method_value("bas_lambda"), 0.7);
  EXPECT_TRUE(resolve_config({{"dataset_name", "OpenImages"}, {"wsol_method", "bas"}}).is_untuned);
  EXPECT_THAT(resolve_config({{"dataset_name", "CUB"}, {"wsol_method", "bas"}, {"lr_decay_frequency", "5"}})
                  .optimiser.lr_decay_epochs,
              ElementsAre());
}

TEST(Config, RefusesWhatCannotWork) {
  const auto refusal = [](const Settings& flags) {
    return input_error([&] { resolve_config(overlay(flags, {{"dataset_name", "CUB"}})); });
  };
  EXPECT_THAT(refusal({{"crop_size", "300"}}), HasSubstr("--resize_size"));
  EXPECT_THAT(refusal({{"architecture", "tiny"}, {"pretrained", "TRUE"}}), HasSubstr("no published weights"));
  EXPECT_THAT(refusal({{"architecture", "vgg16"}, {"wsol_method", "sat"}}),
              AllOf(HasSubstr("sat works with: deit_tiny"), HasSubstr("vgg16 works with: cam")));
  EXPECT_THAT(refusal({{"architecture", "deit_tiny"}, {"wsol_method", "adl"}}), HasSubstr("adl works with: resnet50"));
  EXPECT_THAT(refusal({{"extractor", "rollout"}}), HasSubstr("resnet50 cam works with: native, gradcam"));
  EXPECT_THAT(refusal({{"extractor", "gradcam"}, {"wsol_method", "fsl"}}), HasSubstr("a method that classifies"));
  EXPECT_THAT(refusal({{"extractor", "gradcam"}, {"extractor_layer", "layer5"}}), HasSubstr("it has: layer1"));
  EXPECT_THAT(refusal({{"architecture", "dinov2_small"}, {"eval_size", "256"}}), HasSubstr("use 252 or 266"));
  EXPECT_THAT(refusal({{"stochastic_depth", "0.1"}}), HasSubstr("--stochastic_depth works with"));
  for (const auto* name : {"..", "a/../..", "/tmp", ".", "./"}) {
    EXPECT_THAT(refusal({{"experiment_name", name}}), HasSubstr("--experiment_name"));
  }
}

TEST(Config, FlagsThatWereStoredWithoutRolesGetTodays) {
  const auto config = resolve_config({{"dataset_name", "CUB"}, {"wsol_method", "adl"}});
  auto stored = overlay(config.settings(), {{"has_grid_size", "4"}});
  for (const char* later : {"norm_group_size", "cache_gb", "scores"}) stored.erase(later);
  const auto migrated = migrations::of_result(stored, {}, "");
  EXPECT_EQ(describe(differences(migrated, {config.record()})), "");
  auto grouped = config;
  grouped.norm_group_size = 8;
  EXPECT_EQ(describe(differences(migrated, {grouped.record()})), "--norm_group_size was '0' and is now '8'");
  for (const auto& [name, flag] : migrated.flags) EXPECT_EQ(flag.role, config.record().at(name).role) << name;
}

}  // namespace wsol::test
