// The probe and its seeds, against their formulas written out plainly.
#include "support/networks.hpp"
#include "wsol/inference/extractors.hpp"
#include "wsol/methods/affinity.hpp"
#include "wsol/models/inspection.hpp"

namespace wsol::test {
namespace {

Model tiny_probe(std::int64_t classes) {
  return {model_config({{"architecture", "tiny_vit"}, {"wsol_method", "probe"}}), {classes}, 0, doubles()};
}

/// The same seeded trunk.
Patches patches_of_tiny_vit(const at::Tensor& images) {
  Weights weights;
  const auto backbone =
      make_backbone("tiny_vit", {.weights = &weights, .options = doubles(), .role = Role::buffer}, {});
  return read_patches(backbone.transformer(), images);
}

/// Fitted on all patches at once, and applied to them.
at::Tensor ridge_of_all(const at::Tensor& features, const at::Tensor& target) {
  const auto rows = features.permute({0, 2, 3, 1}).flatten(0, 2);
  const auto centred = rows - rows.mean(0);
  const auto covariance = centred.t().mm(centred) / rows.size(0);
  const auto cross = centred.t().mv(target.flatten() - target.mean()) / rows.size(0);
  const auto weights = (covariance + at::eye(32, doubles()) * covariance.trace() / 32).inverse().mv(cross);
  return (centred.mv(weights) + target.mean()).view(target.sizes());
}

}  // namespace

TEST(Affinity, IsTheRootOfTheLastAttentionSpreadOverLikeKeys) {
  const Model model(model_config({{"architecture", "tiny_vit"}}), {3}, 0, doubles());
  const auto inputs = random_inputs(6);
  at::Tensor attention;
  {
    const Inspection inspection({.keeps_attention = true});
    model.method->predict(inputs);
    attention = inspection.attention.back().mean(1).select(1, 0).narrow(1, 1, 16);
  }
  const auto keys = patches_of_tiny_vit(inputs.images).keys.flatten(2);
  const auto shares = (at::cosine_similarity(keys.unsqueeze(3), keys.unsqueeze(2), 1) / 0.05).softmax(2);
  const auto expected = shares.bmm(attention.sqrt().unsqueeze(2)).view({6, 1, 4, 4});
  EXPECT_TRUE(extract({"affinity"}, model.config, *model.method, inputs).maps.allclose(expected, 1e-9, 0));
  EXPECT_TRUE(tiny_probe(3).method->predict(inputs).maps.allclose(expected, 1e-9, 0)) << "before it is fitted";
}

TEST(Affinity, OtsuPartsTheLevelsWhereTheyVaryLeastWithin) {
  const auto maps =
      at::tensor({0., 10., 20., 100., 240., 255., 0., 150., 160., 170., 180., 255., 7., 7., 7., 7., 7., 7.});
  const auto expected = at::tensor({0., 0., 0., 0., 1., 1., 0., 1., 1., 1., 1., 1., 0., 0., 0., 0., 0., 0.});
  EXPECT_TRUE(above_otsu(maps.view({3, 1, 2, 3}).to(doubles())).flatten().cpu().equal(expected));
}

TEST(Probe, FittedInStepsIsTheRidgeOfAllPatches) {
  const auto inputs = random_inputs(9);
  const auto patches = patches_of_tiny_vit(inputs.images);
  const auto is_object = above_otsu(seed_maps(patches));
  const auto object = ridge_of_all(patches.keys, is_object).clamp(0, 1);
  const auto class_maps = [&](const at::Tensor& members) {
    std::vector<at::Tensor> maps;
    for (const auto& member : members.unbind(1))
      maps.push_back(ridge_of_all(patches.tokens, is_object * member.view({9, 1, 1, 1})).relu());
    return at::cat(maps, 1);
  };
  const auto own = [&](const at::Tensor& maps) {
    return maps.gather(1, inputs.labels.view({9, 1, 1, 1}).expand_as(object));
  };

  const auto probe = tiny_probe(3);
  for (const auto& share : {Share{0, 5, 9}, Share{5, 4, 9}}) {
    probe.method->loss(part_of(inputs, share), training_pass(share.count));
    probe.method->predict(inputs);  // A solution must not outlast its sums.
  }
  const auto members = at::one_hot(inputs.labels, 3).to(doubles());
  const auto by_class = class_maps(members);
  const auto found = probe.method->predict(inputs);
  EXPECT_TRUE(found.maps.allclose(object * own(by_class) / by_class.amax(1, true).clamp_min(1e-6), 1e-7, 1e-9));
  const auto means = members.t().mm(patches.class_token / patches.class_token.norm(2, {1}, true));
  EXPECT_TRUE((found.logits * 0.05).allclose(at::cosine_similarity(patches.class_token.unsqueeze(1), means, 2)));

  const auto of_one_class = tiny_probe(1);
  const Inputs unlabelled{inputs.images, at::zeros_like(inputs.labels)};
  of_one_class.method->loss(unlabelled, training_pass(9));
  EXPECT_TRUE(of_one_class.method->predict(unlabelled).maps.allclose(object, 1e-7, 1e-9));

  const auto of_several_labels = tiny_probe(3);
  const auto pairs = members + members.roll(1, 1);
  of_several_labels.method->loss({inputs.images, pairs}, training_pass(9));
  EXPECT_TRUE(of_several_labels.method->predict(inputs).maps.allclose(own(class_maps(pairs)), 1e-7, 1e-9));
}

}  // namespace wsol::test
