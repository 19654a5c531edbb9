#pragma once

#include "wsol/data/image.hpp"

namespace wsol {

/// Fills `image`, which has the size that the header declares. OpenCV would only warn of a truncated file.
void decode_jpeg(std::string_view bytes, std::string_view origin, Image& image);

}  // namespace wsol
