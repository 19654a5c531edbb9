#include "wsol/train/inputs.hpp"

#include <ATen/ATen.h>

#include <algorithm>

#include "wsol/train/training_data.hpp"

namespace wsol {
namespace {

at::Tensor labels_of(const Split& split, const std::vector<View>& views) {
  const auto count = std::ssize(views);
  if (!split.has_several_classes()) {
    const auto labels = at::empty({count}, at::kLong);
    std::ranges::transform(views, labels.data_ptr<std::int64_t>(),
                           [&](const View& view) { return split.label(view.image); });
    return labels;
  }
  const auto labels = at::zeros({count, split.class_count()}, at::kFloat);
  auto rows = labels.accessor<float, 2>();
  for (std::int64_t row = 0; row < count; ++row) {
    for (const int label : split.labels(views[row].image)) rows[row][label] = 1;
  }
  return labels;
}

}  // namespace

at::Tensor normalised_images(std::span<const std::uint8_t> rgb, std::int64_t side, const at::TensorOptions& options) {
  const auto count = std::ssize(rgb) / (side * side * 3);
  const auto device = options.device();
  // A whole row of constants at a time, because broadcasting over three channels defeats vector instructions.
  const auto along_row = [&](at::ArrayRef<float> colour) { return upload(at::tensor(colour).repeat({side}), device); };
  const auto bytes = at::from_blob(const_cast<std::uint8_t*>(rgb.data()), {count, side, side * 3}, at::kByte);
  const auto pixels = upload(bytes, device).to(at::kFloat).div_(255);
  pixels.sub_(along_row({0.485F, 0.456F, 0.406F})).div_(along_row({0.229F, 0.224F, 0.225F}));
  return pixels.to(options.dtype()).view({count, side, side, 3}).permute({0, 3, 1, 2});
}

Inputs make_inputs(const Split& split, const Batch& batch, const LoaderOptions& sizes, const at::TensorOptions& options,
                   bool with_truth) {
  const auto count = std::ssize(batch.views);
  const std::int64_t side = sizes.crop_size;
  const auto device = options.device();
  Inputs inputs{normalised_images(std::span(batch.pixels).first(count * side * side * 3), side, options),
                upload(labels_of(split, batch.views), device)};
  if (with_truth) {
    const auto truth = at::empty({count, 1, side, side}, at::kByte);
    for (std::int64_t i = 0; i < count; ++i) {
      draw_truth(split, batch.views[i], sizes, {truth[i].data_ptr<std::uint8_t>(), truth[i].nbytes()});
    }
    inputs.truth = upload(truth, device);
  }
  return inputs;
}

}  // namespace wsol
