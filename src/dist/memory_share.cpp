#include "wsol/dist/memory_share.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>

#include "wsol/core/text.hpp"

namespace wsol {
namespace {

double available_on_node() {
  std::ifstream file("/proc/meminfo");
  std::string name;
  for (double kilobytes = 0; file >> name >> kilobytes; file.ignore(std::numeric_limits<int>::max(), '\n')) {
    if (name == "MemAvailable:") return kilobytes * 1024;
  }
  return 0;
}

/// The least limit of this process's control groups and of those above them, in either version of the interface.
double limit_of_control_groups() {
  double least = HUGE_VAL;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_unified = line.starts_with("0::/");
    if (!is_unified && line.find(":memory:/") == std::string::npos) continue;
    const std::filesystem::path root = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find('/') + 1);; group = group.parent_path()) {
      std::ifstream file(root / group / (is_unified ? "memory.max" : "memory.limit_in_bytes"));
      if (double limit = 0; file >> limit) least = std::min(least, limit);
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

/// A cluster without control groups enforces it by killing the job.
double limit_of_slurm_job() {
  const auto number = [](const char* variable) {
    const char* text = std::getenv(variable);
    return text == nullptr ? 0 : parse_number(text).value_or(0);
  };
  const double megabytes =
      std::max(number("SLURM_MEM_PER_NODE"), number("SLURM_MEM_PER_CPU") * number("SLURM_CPUS_ON_NODE"));
  return megabytes > 0 ? megabytes * (1 << 20) : HUGE_VAL;
}

}  // namespace

std::int64_t memory_of_rank(const Communicator& world) {
  double bytes =
      std::min({available_on_node(), limit_of_control_groups(), limit_of_slurm_job()}) / world.split_by_node().size();
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; ::getrlimit(resource, &limit) == 0)
      bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  return static_cast<std::int64_t>(bytes);
}

}  // namespace wsol
