#include "support/support.hpp"
#include "wsol/dist/job.hpp"

namespace {
wsol::Communicator all_ranks;
}

const wsol::Communicator& wsol::test::world() { return all_ranks; }

int main(int argc, char** argv) {
  return wsol::run_job([&](const wsol::Communicator& world) {
    all_ranks = world;
    GTEST_FLAG_SET(brief, !world.is_root());
    ::testing::InitGoogleTest(&argc, argv);
    return world.any(RUN_ALL_TESTS() != 0) ? wsol::Status::failure : wsol::Status::success;
  });
}
