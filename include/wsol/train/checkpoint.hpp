#pragma once

#include <optional>

#include "wsol/core/files.hpp"
#include "wsol/core/settings.hpp"
#include "wsol/dist/communicator.hpp"
#include "wsol/models/safetensors.hpp"
#include "wsol/records/provenance.hpp"
#include "wsol/train/history.hpp"

namespace wsol {

/// Tensors under this prefix are the optimiser's, and the rest are the network's.
inline constexpr const char* momentum_prefix = "momentum.";

/// How far a run has come.
struct RunState {
  int epochs_done = 0;
  std::int64_t batches_done = 0;  ///< Of the next epoch.
  double loss_sum = 0;            ///< Over the images of those batches.
  History history;
  LossTerms loss_term_sums;  ///< As `loss_sum`.
};

struct Checkpoint {
  Settings settings;
  std::int64_t class_count = 0;
  std::optional<RunState> state;         ///< Converted checkpoints have none.
  Safetensors file;                      ///< The tensors.
  std::vector<std::string> class_names;  ///< By label. Empty if the dataset or the checkpoint's writer had none.
  Provenance provenance;
};

void write_checkpoint(const fs::path& path, const Checkpoint& checkpoint);

/// The root reads the file and sends it to the others, which spares the file system and needs no shared one.
/// All ranks throw the same InputError if it is missing or damaged. Collective.
Safetensors read_safetensors(const fs::path& path, const Communicator& group);

/// Reads the metadata. Throws an InputError if this is not a checkpoint, or one of a later format.
Checkpoint as_checkpoint(Safetensors file);

/// The checkpoint that `flag` names: a file, or a run folder for the one that the run tests. Collective.
Checkpoint open_checkpoint(const std::string& flag, const fs::path& file_or_run, const Communicator& group);

/// A digest of a network's tensors alone, so that the same weights have the same in any file.
std::uint64_t weights_fingerprint(const Safetensors& file);

/// Of a checkpoint's file, or of published weights.
StartingWeights as_starting_weights(std::string name, const Safetensors& file);

/// How a dataset's classes differ from those that the checkpoint was trained on, or nothing if its labels mean the same
/// as far as both know. `names` may be empty.
std::optional<std::string> class_difference(const Checkpoint& checkpoint, const std::string& dataset, int class_count,
                                            const std::vector<std::string>& names);

}  // namespace wsol
