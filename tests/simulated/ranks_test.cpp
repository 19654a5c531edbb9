// Beside the tests of tests/train, which run here on the simulated GPU too.
#include "device/timeline.hpp"
#include "support/networks.hpp"
#include "wsol/train/learner.hpp"

namespace wsol::test {

// CutMix uses every kind of collective, and with one image two ranks hold nothing.
TEST(SimulatedRanks, NoStepWaitsForTheDeviceOrForNcclToConnectWhateverItsRelease) {
  for (const char* release : {"22809", "22105"}) {
    ::setenv("WSOL_SIMULATED_NCCL", release, 1);
    const auto& chosen = device(world());
    TrainConfig config;
    config.model = model_config({{"architecture", "tiny"}, {"wsol_method", "cutmix"}, {"cutmix_prob", "1"}});
    Learner learner(config, {sample_class_count}, doubles(), TensorGroup(world(), chosen));
    for (const std::int64_t samples : {7, 1}) {
      const auto share = share_of(samples, world().rank(), world().size());
      const auto inputs = part_of(random_inputs(samples), share);
      const simulated::ForbidWaits no_waits;
      EXPECT_NO_THROW(learner.step(inputs, share, samples, 1)) << release;
    }
    learner.agree_on_statistics();
  }
  ::unsetenv("WSOL_SIMULATED_NCCL");
}

}  // namespace wsol::test
