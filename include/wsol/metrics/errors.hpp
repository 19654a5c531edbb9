#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "wsol/metrics/types.hpp"

/// Why a box is wrong, by the definitions of SPA (Pan et al., 2021), and how large the object is.
namespace wsol {

enum class ErrorKind { right, wrong_class, several_instances, part, too_much, other };

struct ErrorKindName {
  const char* word;  ///< In files.
  const char* title;
};
/// In the order of ErrorKind.
inline constexpr auto error_kinds = std::to_array<ErrorKindName>({{"right", "Right"},
                                                                  {"class", "Wrong class"},
                                                                  {"instances", "Several instances"},
                                                                  {"part", "Part of the object"},
                                                                  {"more", "Too much"},
                                                                  {"other", "Other"}});

/// The highest quantised level in each row and each column of a map.
struct Silhouette {
  std::array<std::uint8_t, map_side> rows{};
  std::array<std::uint8_t, map_side> columns{};

  /// Around all that box accuracy takes for foreground at this threshold. None if that is nothing.
  std::optional<Box> enclosing_box(double threshold) const;
};

/// For an image whose class is right or unknown. `truth` is not empty.
ErrorKind kind_of_error(const std::optional<Box>& enclosing, std::span<const Box> truth);

/// The pixels of the map's grid that the largest of the boxes covers.
int object_area(std::span<const Box> truth);

inline constexpr std::array object_sizes{"small", "medium", "large"};
/// A place in `object_sizes`: under a tenth of the image, up to three tenths, or more.
int size_of_object(int area);

}  // namespace wsol
