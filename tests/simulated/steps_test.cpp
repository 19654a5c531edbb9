// Training steps on the simulated GPU never wait for it, and give the CPU's weights.
#include "device/timeline.hpp"
#include "support/networks.hpp"
#include "wsol/methods/cam.hpp"
#include "wsol/train/inputs.hpp"
#include "wsol/train/learner.hpp"

namespace wsol::test {
namespace {

TrainConfig tiny_training(const std::string& method, const std::string& precision) {
  TrainConfig config;
  config.model.architecture = tiny_backbone_for(method);
  config.model.wsol_method = method;
  config.model.crop_size = 64;
  config.model.stochastic_depth = 0.3;
  config.optimiser.lr = 0.01;
  config.optimiser.name = config.model.architecture == "tiny" ? "sgd" : "adamw";
  config.precision = precision;
  return config;
}

/// Four steps, of which only the first may wait for the device. It reads constants of the network, once.
Weights train_briefly(const TrainConfig& config, at::Device device) {
  Learner learner(config, {sample_class_count}, device, {});
  for (int step = 0; step < 4; ++step) {
    const auto batch = sample_inputs(3, 64, step);
    const auto bytes = (batch.images * 50 + 128).permute({0, 2, 3, 1}).to(at::kByte).contiguous();
    std::optional<simulated::ForbidWaits> no_waits;
    if (step > 0) no_waits.emplace();
    const Inputs inputs{normalised_images({bytes.const_data_ptr<std::uint8_t>(), bytes.nbytes()}, 64,
                                          at::device(device).dtype(compute_type(learner.precision))),
                        upload(batch.labels, device), upload(batch.truth, device)};
    learner.step(inputs, share_of(3, 0, 1), step, 1);
  }
  return learner.model.weights;
}

/// CAM, with one more line in its loss.
template <void (*planted)(const at::Tensor& loss)>
struct CamWith : Cam {
  explicit CamWith(const MethodSetup& setup) : Cam(setup) {}
  at::Tensor loss(const Inputs& inputs, const Pass& pass) const override {
    auto value = Cam::loss(inputs, pass);
    planted(value);
    return value;
  }
};

void read_value(const at::Tensor& loss) { loss.item(); }
void select_by_mask(const at::Tensor& loss) { loss.view(1).index({loss.view(1) > 0}); }
void upload_unpinned(const at::Tensor& loss) { at::ones({2}).to(loss.device()); }

}  // namespace

TEST(Steps, OfEveryMethodInEveryPrecisionNeverWaitAndEqualTheCpusToTheBit) {
  for (const auto& method : methods()) {
    for (const std::string precision : {"fp32", "tf32", "bf16"}) {
      SCOPED_TRACE(method.name + " in " + precision);
      const auto config = tiny_training(method.name, precision);
      const auto expected = train_briefly(config, at::kCPU);
      const auto actual = train_briefly(config, simulated::gpu());
      ASSERT_FALSE(expected.empty());
      for (std::size_t i = 0; i < expected.size(); ++i) {
        ASSERT_TRUE(actual[i].value.is_cuda());
        ASSERT_TRUE(actual[i].value.cpu().equal(expected[i].value)) << expected[i].name;
      }
    }
  }
}

TEST(Steps, AHiddenWaitIsCaught) {
  for (const auto make : {make_method<CamWith<read_value>>, make_method<CamWith<select_by_mask>>,
                          make_method<CamWith<upload_unpinned>>}) {
    methods().push_back({"planted", make});
    EXPECT_THAT([] { train_briefly(tiny_training("planted", "fp32"), simulated::gpu()); },
                ::testing::ThrowsMessage<c10::Error>(HasSubstr("makes the host wait")));
    methods().pop_back();
  }
}

}  // namespace wsol::test
