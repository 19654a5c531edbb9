#pragma once

#include "wsol/records/provenance.hpp"

/// The Provenance of files that hold none, from what they hold in its place. InputErrors name `origin`.
namespace wsol::migrations {

/// From a checkpoint of format 1. `position` is its epochs and batches done, if it has those.
Provenance of_checkpoint(const Settings& metadata, const Settings& settings, std::optional<Stage> position,
                         const std::string& origin);

/// From a result's `settings` and `source`.
Provenance of_result(const Settings& settings, const Settings& source, const std::string& origin);

/// From a trial.ini of format 1 or 2, and the settings of its run if those are known.
Provenance of_trial(const Settings& fields, const Settings& settings, const std::string& origin);

}  // namespace wsol::migrations
