#pragma once

#include <string>

#include "workloads.hpp"
#include "wsol/metrics/rule.hpp"

/// All times are processor time, user and system, which other work on the machine disturbs less than the clock's.
namespace wsol::bench {

struct Timing {
  double seconds_per_image = 0;
  double score = 0;
  double peak_megabytes = 0;  ///< Only of a whole command.
};

/// From maps in memory to the score: ours (the median of repeated passes), and the plain method's.
Timing time_scoring(const Workload& workload, const Rule& rule);
Timing time_plain_scoring(const Workload& workload, const Rule& rule);

/// `wsol_dist evaluate` with its defaults, from start to exit.
Timing time_command(const Workload& workload);

/// Runs a command that works as reference.py does. With `reads_files` it evaluates the folder from its lists.
Timing time_reference(const std::string& command, const Workload& workload, const Rule& rule, bool reads_files);

}  // namespace wsol::bench
