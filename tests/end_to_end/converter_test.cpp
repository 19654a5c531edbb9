#include "workspace.hpp"

namespace wsol::test {

class Converter : public Workspace {
 protected:
  void SetUp() override {
    if (std::getenv("WSOL_TEST_PYTHON") == nullptr) GTEST_SKIP() << "WSOL_TEST_PYTHON names no Python with PyTorch";
  }
  static std::string convert(const std::string& arguments) {
    return fmt::format("\"$WSOL_TEST_PYTHON\" '{}' {}", source_folder() / "dataset_tools/convert_checkpoint.py",
                       arguments);
  }
  void run_python(const std::string& code) const {
    write_file(folder / "script.py", code);
    run_ok("\"$WSOL_TEST_PYTHON\" script.py");
  }
};

TEST_F(Converter, ACheckpointScoresTheSameAfterARoundTrip) {
  run_ok(
      "wsol_dist --dataset Shapes --architecture tiny --wsol_method acol --acol_threshold 0.4 --epochs 1 "
      "--experiment_name a");
  run_ok(convert("train_log/a/last_checkpoint.safetensors a.pth.tar"));
  EXPECT_THAT(refusal(convert("a.pth.tar b.safetensors --wsol_method acol")),
              HasSubstr("--large_feature_map or --acol_threshold"));
  run_ok(convert("a.pth.tar b.safetensors --wsol_method acol --large_feature_map false --acol_threshold 0.4"));
  run_ok("wsol_dist evaluate --dataset Shapes --checkpoint b.safetensors --output b.json");
  EXPECT_EQ(read_result(folder / "b.json").counts, result_of("a").counts);
}

TEST_F(Converter, TorchvisionsOwnNetworksLoadAsPretrainedWeights) {
  run_python(R"(
import torch, torchvision
for name in ("resnet50", "inception_v3", "vgg16"):
    network = getattr(torchvision.models, name)(**({} if name == "resnet50" else {"init_weights": False}))
    state = {key: value.flatten()[:1] if key.startswith("classifier") else value for key, value in network.state_dict().items()}
    torch.save(state, name + ".pth", _use_new_zipfile_serialization=False)
)");
  for (const auto* name : {"resnet50", "inception_v3", "vgg16"}) {
    run_ok(convert(fmt::format("{0}.pth {0}.safetensors --pretrained", name)));
    run_ok(
        fmt::format("wsol_dist --dataset Shapes --architecture {0} --pretrained_path {0}.safetensors --wsol_method adl "
                    "--epochs 0 --crop_size 64",
                    name));
  }
  EXPECT_THAT(refusal("wsol_dist --dataset Shapes --pretrained_path vgg16.safetensors"), HasSubstr("265 missing"));
}

TEST_F(Converter, PickledCodeIsRefusedAndNotRun) {
  run_python(R"(
import os, torch
class Payload:
    def __reduce__(self):
        return os.mkdir, ("ran",)
torch.save({"state_dict": Payload()}, "bad.pth")
)");
  EXPECT_THAT(refusal(convert("bad.pth out.safetensors --pretrained")), HasSubstr("bad.pth"));
  EXPECT_FALSE(fs::exists(folder / "ran"));
}

}  // namespace wsol::test
