// The probe: on a frozen transformer, ridge regressions from each patch to the images' own seeds (affinity.hpp). A step
// only adds to sums, which are the method's whole state, and the regressions are solved when a map is first wanted.
#include <ATen/ATen.h>

#include "wsol/methods/affinity.hpp"
#include "wsol/methods/losses.hpp"
#include "wsol/methods/method.hpp"

namespace wsol {
namespace {

class RidgeProbe : public Method {
 public:
  explicit RidgeProbe(const MethodSetup& setup) : backbone_(setup.backbone(Attachment::own_heads, /*is_frozen=*/true)) {
    auto scope = backbone_.head_scope.with_role(Role::buffer) / "sums";
    scope.options = scope.options.dtype(at::kDouble);
    const auto width = backbone_.channels(Tap::features);
    key_moments_ = (scope / "key_moments").tensor(at::zeros({width + 1, width + 1}));
    object_keys_ = (scope / "object_keys").tensor(at::zeros({1, width + 1}));
    token_moments_ = (scope / "token_moments").tensor(at::zeros({width + 1, width + 1}));
    object_tokens_ = (scope / "object_tokens").tensor(at::zeros({setup.class_count(), width + 1}));
    class_tokens_ = (scope / "class_tokens").tensor(at::zeros({setup.class_count(), width}));
  }

  /// Nothing minimises what this returns: the mean squared gap between the seeds and their cut into object and
  /// background, which says how clear they are.
  at::Tensor loss(const Inputs& inputs, const Pass& pass) const override {
    const auto patches = read_patches(backbone_.transformer(), inputs.images);
    const auto seeds = seed_maps(patches);
    const auto is_object = above_otsu(seeds);
    const auto by_class = memberships(inputs).t();
    const auto add = [&](const at::Tensor& sum, const at::Tensor& own_part) {
      const auto of_batch = own_part.contiguous();
      pass.group.all_reduce(of_batch);
      sum.add_(of_batch);
    };
    const auto keys = ridge::rows_of(patches.keys);
    add(key_moments_, ridge::moments(keys));
    add(object_keys_, ridge::target_sums(keys, is_object).sum(0, true));
    const auto tokens = ridge::rows_of(patches.tokens);
    add(token_moments_, ridge::moments(tokens));
    add(object_tokens_, at::mm(by_class, ridge::target_sums(tokens, is_object)));
    add(class_tokens_, at::mm(by_class, unit_rows(patches.class_token.to(at::kDouble))));
    return (min_max(seeds) - is_object).square().mean({1, 2, 3}).sum() / pass.batch_size;
  }

  Prediction predict(const Inputs& inputs) const override {
    constexpr double cosine_temperature = 0.05;  // It makes probabilities of the cosines, and changes no ranking.
    const auto& fit = solution();
    const auto patches = read_patches(backbone_.transformer(), inputs.images);
    const auto directions = unit_rows(class_tokens_).to(patches.class_token.scalar_type());
    Prediction prediction{at::linear(unit_rows(patches.class_token), directions) / cosine_temperature};
    auto object = fit.has_images ? ridge::apply(fit.object, patches.keys).clamp(0, 1) : seed_maps(patches);
    if (!fit.has_images || class_tokens_.size(0) == 1) {
      prediction.maps_for = [object](const at::Tensor& /*labels*/) { return object; };
    } else {
      const auto by_class = ridge::apply(fit.classes, patches.tokens).relu();
      const auto [strongest, winner] = by_class.max(1, true);
      const auto scale = fit.has_several_labels ? at::ones_like(object) : object / strongest.clamp_min(1e-6);
      prediction.maps_for = [by_class, scale](const at::Tensor& labels) {
        return by_class.gather(1, labels.view({-1, 1, 1, 1}).expand_as(scale)) * scale;
      };
      const auto inside = (object > 0.5).to(object.scalar_type()).flatten(1);
      prediction.presence = at::zeros_like(prediction.logits).scatter_add_(1, winner.flatten(1), inside) /
                            inside.sum(1, true).clamp_min(1);
    }
    prediction.maps = prediction.maps_for(inputs.labels);
    return prediction;
  }

 private:
  struct Solution {
    std::int64_t version = 0;  ///< Of the sums that it solves.
    bool has_images = false;   ///< Without any, the maps are the seeds.
    bool has_several_labels = false;
    at::Tensor object;
    at::Tensor classes;
  };

  static at::Tensor unit_rows(const at::Tensor& rows) { return rows / rows.norm(2, {1}, true).clamp_min(1e-12); }

  /// N x classes, in float64: 1 for each label of each image.
  at::Tensor memberships(const Inputs& inputs) const {
    if (inputs.labels.dim() == 2) return inputs.labels.to(at::kDouble);
    return (inputs.labels.unsqueeze(1) == at::arange(class_tokens_.size(0), inputs.labels.options())).to(at::kDouble);
  }

  const Solution& solution() const {
    if (solution_ && solution_->version == key_moments_._version()) return *solution_;
    const auto patches_in = [](const at::Tensor& sums) { return sums.select(1, -1).sum().item<double>(); };
    const auto device = key_moments_.device();
    solution_ = {key_moments_._version(), patches_in(key_moments_[-1].unsqueeze(0)) > 0,
                 patches_in(object_tokens_) > patches_in(object_keys_),
                 upload(ridge::solve(key_moments_, object_keys_), device),
                 upload(ridge::solve(token_moments_, object_tokens_), device)};
    return *solution_;
  }

  Backbone backbone_;
  at::Tensor key_moments_;
  at::Tensor object_keys_;
  at::Tensor token_moments_;
  at::Tensor object_tokens_;  ///< A row for each class, as in the next.
  at::Tensor class_tokens_;
  mutable std::optional<Solution> solution_;
};

}  // namespace

MethodInfo probe_method() {
  return taking_several_labels(
      {.name = "probe", .make = make_method<RidgeProbe>, .needs = ability::tokens, .is_fitted = true});
}

}  // namespace wsol
