#pragma once

#include "wsol/images/image.hpp"

namespace wsol {

inline bool is_jpeg(std::string_view bytes) { return bytes.starts_with("\xFF\xD8"); }

/// Whether it is a JPEG, or a WebP that was not saved as lossless.
bool is_lossy(std::string_view bytes);

/// These fill `image`, which has the size that the header declares. OpenCV would only warn of a truncated JPEG, and
/// would print libpng's remarks on an image's colour profile in every epoch.
void decode_jpeg(std::string_view bytes, std::string_view origin, Image& image);
void decode_png(std::string_view bytes, std::string_view origin, Image& image);

}  // namespace wsol
