#pragma once

#include <string>

namespace wsol::test {

/// Changes every pixel of a JPEG file, but not its size or length, by tripling the step of its blocks' mean brightness.
inline void change_brightness(std::string& jpeg) {
  constexpr std::size_t marker_length_and_number = 5;
  auto& step = jpeg.at(jpeg.find("\xFF\xDB") + marker_length_and_number);
  step = static_cast<char>(3 * step);
}

}  // namespace wsol::test
