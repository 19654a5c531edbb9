#pragma once

#include <string>
#include <string_view>

/// OpenCV gives only a palette's colours, so these edit a file's bytes before it is decoded.
namespace wsol {

/// The GIF with its first frame's transparency turned off. OpenCV would paint the background's colour there.
std::string opaque_gif(std::string file);

/// The file with entry i of its palette made the grey level i, if it is a GIF, BMP or TIFF that has one.
std::string with_indices_as_greys(std::string_view bytes, std::string_view origin);

}  // namespace wsol
