#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/metrics/result.hpp"

/// Which results are repeats of one experiment, and so may be averaged.
namespace wsol {

/// A result's settings under this prefix say how its network was trained and on what, where the others do not.
inline constexpr std::string_view training_prefix = "training.";

/// Results of one experiment, each with another seed. Never empty.
using Repeats = std::vector<const Result*>;

/// Throws an InputError, which names the flag, unless `text` is one line of at most 200 bytes.
void check_display_name(std::string_view flag, std::string_view text);

/// Whether a setting says only where or how a job ran, or what it wrote. Any other, known or not, tells experiments
/// apart.
bool is_incidental_setting(std::string_view name);

/// The seed that the maps' network was trained with. None if that is not known, as for baselines, and for a user's own
/// maps or converted checkpoint unless they have a name, with which the user vouches for them.
std::optional<std::string> training_seed(const Result& result);

/// What a result records of its experiment, the seed apart.
Settings experiment_of(const Result& result);

/// The names of the entries of experiment_of in which two results differ. An earlier release did not record later
/// flags, so a missing one counts as its value in `defaults`.
std::vector<std::string> differing_settings(const Result& a, const Result& b, const Settings& defaults = {});

/// Groups the results that differ only in their seed, in the order in which they first come. A seed that comes a second
/// time starts another group, since it would count twice.
std::vector<Repeats> group_repeats(std::span<const Result* const> results, const Settings& defaults = {});

/// Throws an InputError that starts with `name` unless results that a user gave as repeats may be averaged. Their seeds
/// need not be known.
void check_repeats(const std::string& name, const Repeats& repeats);

}  // namespace wsol
