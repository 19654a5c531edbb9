#pragma once

#include "wsol/train/localizer.hpp"

namespace wsol {

/// The probe without classes, fitted to the very images that it is to localize. The trunk's output for a batch that is
/// gathered goes into a file, so that neither localizing that batch nor a job that starts again repeats the pass.
class FolderProbe {
 public:
  /// Empty `weights` are the backbone's own. Collective.
  FolderProbe(const std::string& architecture, const std::string& weights, const LocalizerOptions& options,
              const Communicator& group);
  FolderProbe(const FolderProbe&) = delete;
  FolderProbe& operator=(const FolderProbe&) = delete;
  ~FolderProbe();

  int side() const;
  /// As the Localizer's.
  Settings description() const;
  Provenance provenance() const;

  /// Adds the batch's images at `places` to the fit. The name `kept` must change with the pixels and the trunk.
  void gather(std::span<const std::uint8_t> pixels, const std::vector<std::int64_t>& places, const fs::path& kept);
  /// Fits to what all ranks have gathered. Collective.
  void solve(const Communicator& group);
  /// One map for each image, with the label 0. `kept` is read if it is there.
  Localization localize(std::span<const std::uint8_t> pixels, const fs::path& kept) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wsol
