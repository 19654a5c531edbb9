#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The scores of the neighbouring fields, which cost more, and so are asked for with --scores.
namespace wsol {

enum class Extra { pointing, pointing_exact, energy, corloc, seed_miou, seed_miou_clip_es, seed_miou_mctformer };

struct ExtraName {
  const char* word;   ///< Of --scores and --columns.
  const char* title;  ///< In Result::scores.
};
/// In the order of Extra.
inline constexpr auto extra_names = std::to_array<ExtraName>({{"pointing_game", "Pointing game"},
                                                              {"exact_pointing_game", "Exact pointing game"},
                                                              {"energy_pointing_game", "Energy pointing game"},
                                                              {"corloc", "CorLoc"},
                                                              {"seed_miou", "Seed mIoU"},
                                                              {"seed_miou_clip_es", "Seed mIoU (CLIP-ES)"},
                                                              {"seed_miou_mctformer", "Seed mIoU (MCTformer)"}});

/// The one whose title this is.
std::optional<Extra> find_extra(std::string_view title);

inline bool is_seed_miou(Extra extra) { return extra >= Extra::seed_miou; }

/// Seed mIoU is known at the background thresholds 0, 0.01, ..., 0.99.
inline constexpr int seed_thresholds = 100;

/// A choice of them.
class Extras {
 public:
  Extras() = default;
  /// An unknown word is an InputError.
  explicit Extras(const std::vector<std::string>& words);

  bool empty() const { return chosen_ == 0; }
  bool has(Extra extra) const { return ((chosen_ >> static_cast<unsigned>(extra)) & 1U) != 0; }
  std::vector<Extra> all() const;
  bool has_games() const { return has(Extra::pointing) || has(Extra::pointing_exact) || has(Extra::energy); }
  bool has_seeds() const;
  /// Throws an InputError if one of them cannot be given at --fixed_threshold.
  void check(std::optional<double> fixed_threshold) const;

  bool operator==(const Extras&) const = default;

 private:
  std::uint32_t chosen_ = 0;
};

}  // namespace wsol
