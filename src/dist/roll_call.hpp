#pragma once

#include <vector>

#include "wsol/core/error.hpp"

/// How a job ends when something is wrong. The rank that notices calls every other, and ranks that wait in a
/// collective answer. When all have answered, or after a few seconds, the lowest rank with a complaint prints it, so
/// that there is one message however many ranks failed, and a rank that hangs is known by its silence.
namespace wsol::roll_call {

/// Collective over the whole job, once, after MPI has started.
void prepare();

/// Ends the job with `error`. Any thread may call it.
[[noreturn]] void fail(const Error& error);

/// Ends the job, naming those of `awaited` (ranks of the whole job) that do not answer.
[[noreturn]] void time_out(const std::vector<int>& awaited, double seconds);

/// Does not return if another rank has started a roll call.
void answer_if_called();

}  // namespace wsol::roll_call
