// A job in which rank 1, or every rank, goes wrong in the way that the argument names.
#include <unistd.h>

#include <csignal>
#include <string>

#include "wsol/dist/job.hpp"

int main(int argc, char** argv) {
  const std::string fault = argc > 1 ? argv[1] : "";
  return wsol::run_job([&](const wsol::Communicator& world) {
    if (fault == "all") throw wsol::InputError("bad flag");
    if (fault == "one" && world.rank() == 1) throw wsol::InputError("bad image");
    if (fault == "die" && world.rank() == 1) std::raise(SIGKILL);
    if (fault == "hang" && world.rank() == 1) ::sleep(1000);
    world.with_timeout(fault == "hang" ? 1 : 0).barrier();
    return wsol::Status::success;
  });
}
