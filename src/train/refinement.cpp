#include "wsol/train/refinement.hpp"

#include <ATen/ATen.h>

#include "frozen_trunk.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/train/inputs.hpp"

namespace wsol {
namespace {

class RefinedMaps : public MapSource {
 public:
  RefinedMaps(std::unique_ptr<MapSource> source, std::shared_ptr<const Refiner> refiner, int threads)
      : source_(std::move(source)), refiner_(std::move(refiner)), threads_(threads) {}

  void check(const Split& split, const Communicator& group) override { source_->check(split, group); }

  void begin(const Split& split, std::vector<ImageRange> batches) override {
    loader_.emplace(split, std::ssize(batches), whole_images(batches), LoaderOptions{map_side, map_side, threads_});
    split_ = split;
    source_->begin(split, std::move(batches));
  }

  MapBatch next() override {
    auto batch = source_->next();
    const auto loaded = loader_->next().value();
    const auto count = std::ssize(loaded.views);
    // Each image has a place for as many maps as any of them has labels.
    std::int64_t most = 1;
    for (const auto& view : loaded.views) most = std::max(most, std::ssize(split_->labels(view.image)));
    std::vector<std::int64_t> places;
    for (std::int64_t image = 0; image < count; ++image) {
      for (std::int64_t turn = 0; turn < std::ssize(split_->labels(loaded.views[image].image)); ++turn)
        places.push_back((image * most) + turn);
    }
    const auto maps = at::zeros({count, most, map_side, map_side}, at::kFloat);
    parallel_for(std::ssize(places), threads_,
                 [&, values = maps.data_ptr<float>()](std::int64_t position, int /*worker*/) {
                   ScoreMap map(map_pixels);
                   batch.read_map(position, map);
                   std::ranges::copy(map, values + (places[position] * map_pixels));
                 });
    const auto device = refiner_->device();
    const auto images = normalised_images(std::span(loaded.pixels).first(count * map_pixels * 3), map_side, device);
    const auto refined = finite_on_host(refiner_->refine(upload(maps, device), images), "--refine");
    batch.read_map = map_reader(refined.flatten(0, 1).index_select(0, at::tensor(places)).unsqueeze(1), {});
    return batch;
  }

  void finish(const Communicator& group) override { source_->finish(group); }
  Settings description() const override { return overlay(refiner_->description(), source_->description()); }

  Provenance provenance() const override {
    auto provenance = source_->provenance();
    provenance.map_flags = overlay(refiner_->description(), provenance.map_flags);
    return provenance;
  }

  std::map<std::string, std::int64_t> remarks() const override { return source_->remarks(); }

 private:
  std::unique_ptr<MapSource> source_;
  std::shared_ptr<const Refiner> refiner_;
  int threads_;
  std::optional<Split> split_;
  std::optional<Loader> loader_;
};

}  // namespace

void RefineOptions::add_flags(Flags& flags) {
  flags.section("Refinement", FlagRole::scoring);
  flags.add("refine", &refine, "sharpen the maps with this frozen trunk; tiny_vit is for tests")
      .choices({"dinov2_small", "dinov2_base", "tiny_vit"})
      .only_if([this] { return !refine.empty(); });
  flags.add("refine_weights", &weights, "its weights: a safetensors file or a Hugging Face repository")
      .default_text("the backbone's own")
      .only_if([this] { return !refine.empty(); });
}

std::shared_ptr<const Refiner> RefineOptions::open(const Device& device, const Communicator& group) const {
  if (refine.empty() && !weights.empty())
    throw InputError("--refine_weights needs --refine, which names their backbone");
  return refine.empty() ? nullptr : std::make_shared<const Refiner>(FrozenTrunk(refine, weights, device, group));
}

std::unique_ptr<MapSource> refined_maps(std::unique_ptr<MapSource> source, std::shared_ptr<const Refiner> refiner,
                                        int threads) {
  return std::make_unique<RefinedMaps>(std::move(source), std::move(refiner), threads);
}

}  // namespace wsol
