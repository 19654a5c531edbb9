#include "wsol/dist/job.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "group.hpp"
#include "roll_call.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

int cores_in_job = 0;
int ranks_on_node = 1;

int share_of_cores(const Communicator& node) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<std::int64_t> users(CPU_SETSIZE);
  for (int core = 0; core < CPU_SETSIZE; ++core) users[core] = CPU_ISSET(core, &allowed) ? 1 : 0;
  node.all_reduce(users);
  double share = 1e-6;  // So that thirds add up to one.
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) share += 1.0 / static_cast<double>(users[core]);
  }
  return std::max(1, static_cast<int>(share));
}

/// A launcher that this MPI cannot talk to starts each task as a job of one, and all would do the same work.
void refuse_unconnected_tasks(const Communicator& world) {
  std::vector variables{"SLURM_STEP_NUM_TASKS", "PMI_SIZE"};
  // torchrun's, and that of launchers like it. Without a rank it is only something that a job script has exported.
  if (std::getenv("RANK") != nullptr || std::getenv("LOCAL_RANK") != nullptr) variables.push_back("WORLD_SIZE");
  for (const char* variable : variables) {
    const char* tasks = std::getenv(variable);
    if (world.size() == 1 && std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr && tasks != nullptr &&
        parse_number(tasks).value_or(1) > 1) {
      throw InputError(
          "{} tasks were started ({}) but MPI sees one; launch with this build's mpirun -np N, not with torchrun or a "
          "plain srun",
          tasks, variable);
    }
  }
}

}  // namespace

int run_job(const std::function<Status(const Communicator&)>& main) {
  int thread_support = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &thread_support);
  roll_call::prepare();
  const Communicator world(std::make_shared<Communicator::Group>(MPI_COMM_WORLD));
  log::set_quiet(!world.is_root());
  Status status = Status::success;
  try {
    if (thread_support < MPI_THREAD_MULTIPLE) throw Error("this MPI library lacks MPI_THREAD_MULTIPLE");
    refuse_unconnected_tasks(world);
    const auto node = world.split_by_node();
    ranks_on_node = node.size();
    cores_in_job = share_of_cores(node);
    status = main(world);
    world.barrier();  // A rank that is done must still answer a roll call.
  } catch (const std::exception& exception) {
    roll_call::fail(describe(exception));
  }
  MPI_Finalize();
  return static_cast<int>(status);
}

int cores_of_rank() { return cores_in_job > 0 ? cores_in_job : share_of_cores(Communicator()); }

bool binding_wastes_cores() {
  // The launcher's own affinity is what the job was given on this node. A core may have two hardware threads.
  cpu_set_t own;
  cpu_set_t launcher;
  return ::sched_getaffinity(0, sizeof own, &own) == 0 &&
         ::sched_getaffinity(::getppid(), sizeof launcher, &launcher) == 0 && CPU_COUNT(&own) <= 2 &&
         CPU_COUNT(&launcher) >= 2 * CPU_COUNT(&own) * ranks_on_node;
}

}  // namespace wsol
