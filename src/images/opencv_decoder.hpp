#pragma once

#include <opencv2/core.hpp>
#include <string_view>

#include "wsol/images/png.hpp"

namespace wsol {

/// cv::imdecode, with its failures as InputErrors that name `origin`.
cv::Mat decode_with_opencv(std::string_view bytes, std::string_view origin, int flags);

/// Grey or RGB, at the file's own depth. `palette` applies to a PNG.
cv::Mat decode_samples(std::string_view bytes, std::string_view origin, Palette palette);

/// 8-bit BGR, from a file for which has_deep_samples holds.
cv::Mat decode_deep_image(std::string_view bytes, std::string_view origin);

}  // namespace wsol
