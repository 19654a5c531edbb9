// Hide-and-Seek (Singh and Lee, 2017): hiding random patches makes the classifier use more of the object.
#include "wsol/methods/has.hpp"

#include <ATen/ATen.h>

#include <algorithm>

#include "wsol/methods/cam.hpp"

namespace wsol {

at::Tensor hide_patches(const at::Tensor& images, std::int64_t grid_size, double drop_rate, const Pass& pass) {
  if (grid_size == 0) return images;
  const auto side = images.size(2);
  const auto cells = (side + grid_size - 1) / grid_size;
  const auto is_kept = at::empty({images.size(0), 1, cells, cells}, at::kBool);
  for (std::int64_t sample = 0; sample < images.size(0); ++sample) {
    auto random = pass.sample_random("has", sample);
    std::generate_n(is_kept[sample].data_ptr<bool>(), cells * cells, [&] { return !random.chance(drop_rate); });
  }
  const auto cell_of_pixel = at::arange(side, images.options().dtype(at::kLong)).floor_divide(grid_size);
  const auto factors = upload(is_kept, images.device()).to(images.scalar_type());
  return images * factors.index_select(3, cell_of_pixel).index_select(2, cell_of_pixel);
}

namespace {

class HideAndSeek : public Cam {
 public:
  explicit HideAndSeek(const MethodSetup& setup)
      : Cam(setup),
        grid_size_(static_cast<std::int64_t>(setup.value("has_grid_size"))),
        drop_rate_(setup.value("has_drop_rate")) {}

  at::Tensor loss(const Inputs& inputs, const Pass& pass) const override {
    return Cam::loss({hide_patches(inputs.images, grid_size_, drop_rate_, pass), inputs.labels}, pass);
  }

 private:
  std::int64_t grid_size_;
  double drop_rate_;
};

}  // namespace

MethodInfo has_method() {
  return taking_several_labels({"has",
                                make_method<HideAndSeek>,
                                {{"has_grid_size", 4, "the side of a cell in pixels; 0 hides nothing", 0, 2048, true},
                                 {"has_drop_rate", 0.5, "the probability that a cell is hidden"}}});
}

}  // namespace wsol
