#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/metrics/result.hpp"

/// Which results are repeats of one experiment, and so may be averaged.
namespace wsol {

/// Results of one experiment, each with another seed. Never empty.
using Repeats = std::vector<const Result*>;

/// Throws an InputError, which names the flag, unless `text` is one line of at most 200 bytes.
void check_display_name(std::string_view flag, std::string_view text);

/// Stage::name() if the maps are of a run that had not reached its end, and otherwise empty.
std::string unfinished_stage(const Result& result);

/// The seed that the maps' network was trained with. None if that is not known, as for baselines, and for a user's own
/// maps or converted checkpoint unless they have a name, with which the user vouches for them.
std::optional<std::string> training_seed(const Result& result);

/// In all that decides the maps but the seed and what the seed draws, and in the name that the user gave.
Differences experiment_differences(const Result& a, const Result& b);

/// Groups the results that differ only in their seed, in the order in which they first come. A seed that comes a second
/// time starts another group, since it would count twice.
std::vector<Repeats> group_repeats(std::span<const Result* const> results);

/// Throws an InputError that starts with `name` unless results that a user gave as repeats may be averaged. Their seeds
/// need not be known.
void check_repeats(const std::string& name, const Repeats& repeats);

}  // namespace wsol
