#pragma once

#include "finding.hpp"
#include "image_set.hpp"
#include "wsol/predict/predict.hpp"
#include "wsol/records/output.hpp"

namespace wsol::prediction {

/// The files that are saved for each image, but for its map: overlays, masks and YOLO labels.
class ImageFiles {
 public:
  /// Changes nothing.
  static void claim_folders(const PredictOptions& options, Output& output);

  /// `side` is the size at which the model sees the images.
  ImageFiles(const PredictOptions& options, const ImageSet& images, std::vector<std::string> class_names, int side);

  /// Locks the folders, and throws an InputError if they cannot take these images. For the root, as is the next.
  void lock_folders(Output& output) const;
  /// Marks them as predictions, and writes what is not of one image.
  void begin() const;

  /// Any thread may call these.
  void save(std::int64_t image, ImageSize size, const Finding& finding) const;
  /// For an image that cannot be read, so that it does not keep an earlier prediction.
  void leave_out(std::int64_t image) const;
  /// Changes with any file of the batch's images, their maps included.
  std::uint64_t stamp(std::int64_t batch) const;

 private:
  struct Paths {
    fs::path overlay;
    fs::path mask;
    fs::path yolo_image;
    fs::path yolo_label;
  };
  /// Empty for what is not saved.
  Paths paths_of(std::int64_t image) const;
  std::string yolo_settings() const;

  const PredictOptions& options_;
  const ImageSet& images_;
  std::vector<std::string> class_names_;
  int side_;
  std::vector<std::uint64_t> stems_;  ///< The sorted checksums of the images' names without their endings.
};

}  // namespace wsol::prediction
