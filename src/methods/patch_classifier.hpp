#pragma once

#include "wsol/models/backbone.hpp"

namespace wsol {

/// The head of TS-CAM and SAT: a 3x3 convolution of the patches, named `head`, that starts as PyTorch's convolutions
/// do. With `keeps_pretrained_bias`, its bias is that of the pretrained classifier.
Classifier patch_classifier(const Backbone& backbone, std::int64_t classes, bool keeps_pretrained_bias);

}  // namespace wsol
