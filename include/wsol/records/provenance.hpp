#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/core/settings.hpp"

/// What a checkpoint, a trial, a result or a set of maps was made from. Whatever is not known is left empty, and is
/// then not compared.
namespace wsol {

using Fingerprint = std::optional<std::uint64_t>;

/// As files spell a digest.
std::string hexadecimal(std::uint64_t digest);
/// Throws an InputError that names `origin` unless `text` is one.
std::uint64_t parse_hexadecimal(std::string_view text, std::string_view origin);

/// A set of images, each known by the digest of its file, so that a copy is the same image. Cheap to copy.
class ImageContents {
 public:
  /// Unknown.
  ImageContents() = default;
  explicit ImageContents(std::vector<std::uint64_t> digests);

  bool is_known() const { return sorted_ != nullptr; }
  bool contains(std::uint64_t digest) const;
  /// Stays unknown if it is.
  void add(const ImageContents& others);

  /// The digests in a row. Of more than 5 million it keeps that many, so that a checkpoint's header stays readable.
  std::string text() const;
  static ImageContents parse(std::string_view text, std::string_view origin);

 private:
  std::shared_ptr<const std::vector<std::uint64_t>> sorted_;
};

/// The images of a split that served one purpose.
struct ImagesUsed {
  std::string split;
  Fingerprint lists;   ///< Split::fingerprint(): ids, labels and truth.
  Fingerprint images;  ///< Split::image_fingerprint().
  Settings mask_rule;  ///< The flags that give the rule under which `lists` covers masks.
  bool is_drawn_by_seed = false;
  /// With those of any checkpoint that the run started from. Only checkpoints store these.
  ImageContents contents;
};

struct StartingWeights {
  static constexpr const char* seeded = "none";

  std::string name;      ///< A path, a repository or `seeded`. It counts only where a content is unknown.
  Fingerprint content;   ///< weights_fingerprint().
  Fingerprint settings;  ///< Of the files that say how published weights are to be used.
};

/// The point of its run that a network is from.
struct Stage {
  int epochs_done = 0;
  std::int64_t batches_done = 0;  ///< Of the next epoch.
  int epochs = 0;                 ///< That the run is to have.
  bool is_best = false;           ///< It is the best on val up to `epochs_done`, and not the latest.

  bool is_final() const { return epochs_done >= epochs; }
  /// "last", "best", or for one that is not final such as "epoch 3 of 10".
  std::string name() const;
};

enum class ImageUse { unseen, chosen_on, trained_on };

struct Provenance {
  RecordedFlags flags;  ///< Of training.
  ImagesUsed trained_on;
  ImagesUsed chosen_on;  ///< They chose the best epoch, and the hyperparameters in a sweep.
  std::optional<std::int64_t> class_count;
  StartingWeights starting_weights;
  /// What shaped the weights and is no flag, such as the number of ranks where that matters. It may change on resuming.
  Settings course;

  std::optional<Stage> stage;  ///< None unless wsol_dist trained the network.
  Fingerprint weights;         ///< Of the network that made the maps.
  Settings map_flags;          ///< The scoring flags with which it made them, but for those at their defaults.
  bool is_of_true_class = true;
  ImagesUsed thresholds_chosen_on;

  /// Empty if it is not recorded.
  std::string flag(const std::string& name) const { return flags.contains(name) ? flags.at(name).value : ""; }
};

struct Difference {
  std::string name;  ///< A flag's, or such as "val_lists".
  std::string stored;
  std::string today;
  std::string description;  ///< Such as "--lr was '0.1' and is now '0.2'".
};
using Differences = std::vector<Difference>;

/// In the flags and the inputs of training. A flag that only one side has differs unless it is at its default.
Differences differences(const Provenance& stored, const Provenance& today);
/// `purpose`, such as "val", names the images.
Differences differences(const ImagesUsed& stored, const ImagesUsed& today, const std::string& purpose);
/// For a message.
std::string describe(const Differences& differences);

/// The flags, the digests of the inputs and the stage, for people to read.
Settings describe_training(const Provenance& provenance);

/// One line of JSON, without the images' contents.
std::string format_provenance(const Provenance& provenance);
/// InputErrors name `origin`.
Provenance parse_provenance(std::string_view text, std::string_view origin);

}  // namespace wsol
