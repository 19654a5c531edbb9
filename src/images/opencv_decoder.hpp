#pragma once

#include <opencv2/core.hpp>
#include <string_view>

namespace wsol {

/// cv::imdecode, with its failures as InputErrors that name `origin`.
cv::Mat decode_with_opencv(std::string_view bytes, std::string_view origin, int flags);

}  // namespace wsol
