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

TEST_F(Converter, ShardsAndTheirSettingsReachEveryRank) {
  run_python(R"(
import huggingface_hub, json, pathlib, timm, torch
network = timm.create_model("vit_tiny_patch16_224", embed_dim=32, depth=4, num_heads=2)
torch.save({"state_dict": {"module.base_encoder." + name: value for name, value in network.state_dict().items()}}, "in.pth")
for folder, settings in (("shards", {"do_normalize": False}), ("whole", {"image_mean": 0, "image_std": 1})):
    pathlib.Path(folder).mkdir()
    pathlib.Path(folder, "preprocessor_config.json").write_text(json.dumps(settings))
huggingface_hub.save_torch_state_dict(network.state_dict(), "shards", max_shard_size="100KB")
assert not pathlib.Path("shards/model.safetensors").exists()
)");
  run_ok(convert("in.pth whole/model.safetensors --pretrained"));
  const auto from = [](const char* name) {
    return fmt::format(
        "OMP_NUM_THREADS=1 mpirun -np 2 wsol_dist --dataset Shapes --architecture tiny_vit --epochs 1 --batch_size 8 "
        "--resize_size 72 --crop_size 64 --pretrained TRUE --pretrained_path {0} --experiment_name {0}",
        name);
  };
  run_ok(from("shards"));
  run_ok(from("whole"));
  EXPECT_EQ(weight_difference("shards", "whole"), 0);
}

// One process converts them all, since starting PyTorch takes seconds.
TEST_F(Converter, TakesWhatTrainingScriptsSave) {
  run_python(fmt::format("import sys; sys.dont_write_bytecode = True; sys.path.insert(0, '{}')\n",
                         source_folder() / "dataset_tools") +
             R"py(
import argparse, collections, contextlib, enum, io, json, os, pathlib, pickle, struct, tarfile
import numpy, safetensors, safetensors.torch, torch
import convert_checkpoint

def convert(*flags, output="out.safetensors", source="in.pth"):
    sys.argv = ["", source, output, *flags]
    with contextlib.redirect_stderr(io.StringIO()) as errors:
        status = convert_checkpoint.main()
    assert (status == 2) == bool(errors.getvalue())
    return errors.getvalue()

def converts(*flags, **files):
    assert convert(*flags, **files) == ""
    tensors = safetensors.torch.load_file("out.safetensors")
    assert tensors.keys() == expected.keys(), tensors.keys()
    assert all(tensors[name].equal(expected[name]) for name in expected)

class Mode(enum.Enum):
    FAST = 1

class Payload:
    def __reduce__(self):
        return os.mkdir, ("ran",)

net = torch.nn.Sequential(collections.OrderedDict(conv=torch.nn.Conv2d(2, 3, 2), bn=torch.nn.BatchNorm2d(3), fc=torch.nn.Linear(3, 2)))
net.register_buffer("cache", torch.ones(1), persistent=False)
state = net.to(memory_format=torch.channels_last).state_dict()
expected = {name: value for name, value in state.items() if "num_batches" not in name}
optimiser = torch.optim.Adam(net.parameters())
net.fc.bias.sum().backward()
optimiser.step()
arguments = argparse.Namespace(architecture="vgg16", wsol_method="adl", large_feature_map=True, out=pathlib.Path("x"))
others = {"optimizer": optimiser.state_dict(), "best": numpy.float64(1), "args": arguments, "hook": Payload(),
          "rng": (torch.get_rng_state(), numpy.random.get_state()), "log": collections.defaultdict(list, {Mode.FAST: [1]})}
prefixed = lambda prefix: {prefix + name: value for name, value in state.items()}
for options in ({}, {"_use_new_zipfile_serialization": False}, {"pickle_protocol": 4}):
    for content in (state, net, torch.nn.DataParallel(net), prefixed("_orig_mod.module."), {**state, "epoch": 3},
                    {"state_dict": prefixed("model._orig_mod.")}, {"run": {"student": dict(net.named_parameters()) | expected}},
                    {"model": prefixed("module."), "model_ema": {"fc.bias": torch.ones(2)}, **others}):
        torch.save(content, "in.pth", **options)
        converts("--pretrained")
assert not os.path.exists("ran")
converts("--architecture", "resnet50")
settings = safetensors.safe_open("out.safetensors", "pt").metadata()["settings"]
assert settings == "architecture = resnet50\nwsol_method = adl\nlarge_feature_map = TRUE\n", settings

os.truncate("in.pth", 2000)
assert "cut short" in convert("--pretrained")
torch.save({"teacher": state, "student": {"fc.bias": torch.ones(2)}}, "in.pth")
assert "--key" in convert("--pretrained")
converts("--pretrained", "--key", "teacher")
torch.save({"fc.bias": torch.ones(2), "fc.weight": torch.eye(2).to_sparse()}, "in.pth")
assert "sparse" in convert("--pretrained")
torch.jit.trace(net.fc, torch.ones(3)).save("in.pth")
assert "TorchScript" in convert("--pretrained")
pathlib.Path("in.pth").write_text("version https://git-lfs.github.com/spec/v1")
assert "git lfs pull" in convert("--pretrained")

# PyTorch 0.1's tar, with a tensor that skips every other number.
class Index(pickle.Pickler):
    def persistent_id(self, value):
        return "8" if value is ... else None
index = io.BytesIO()
Index(index, 2).dump(collections.OrderedDict({"fc.bias": ...}))
pickles = lambda *values: b"".join(pickle.dumps(value, 2) for value in values)
with tarfile.open("in.pth", "w") as tar:
    for name, data in (("storages", pickles(1, (7, "cuda:0", torch.FloatStorage)) + struct.pack("<q4f", 4, 1, 2, 3, 4) + pickles([])),
                       ("tensors", pickles(1, (8, 7, torch.FloatTensor)) + struct.pack("<4q", 1, 2, 2, 1)), ("pickle", index.getvalue())):
        member = tarfile.TarInfo(name)
        member.size = len(data)
        tar.addfile(member, io.BytesIO(data))
expected = {"fc.bias": torch.load("in.pth", map_location="cpu", weights_only=False)["fc.bias"]}
assert expected["fc.bias"].tolist() == [2, 4]
converts("--pretrained")

safetensors.torch.save_file({"fc.bias": torch.ones(2)}, "trained.safetensors", {"epochs_done": "9"})
assert "--overwrite" in convert("--pretrained", output="trained.safetensors")
assert convert("--pretrained", "--overwrite", output="trained.safetensors") == ""
os.replace("out.safetensors", "in.pth")
assert convert("--pretrained", output="back.pth") == convert("--pretrained", output="back.pth") == ""
torch.save({"state_dict": expected, "optimizer": {}}, "back.pth")
assert "--overwrite" in convert("--pretrained", output="back.pth")

# Self-supervised training wraps the backbone, often beside a second one.
metadata = lambda: safetensors.safe_open("out.safetensors", "pt").metadata()
under = lambda prefix, shift=0: {prefix + name: value + shift for name, value in expected.items()}
for width in (384, 768):
    expected = {"cls_token": torch.ones(1, 1, width), "patch_embed.proj.weight": torch.ones(2)}
    torch.save({"state_dict": under("module.momentum_encoder.", 1) | under("module.base_encoder.") | {"module.predictor.0.weight": torch.ones(1)}}, "in.pth")
    converts("--pretrained")
    assert metadata().get("model_args") == ('{"num_heads": 12}' if width == 384 else None)
converts("--pretrained", "--num_heads", "6")
assert metadata()["model_args"] == '{"num_heads": 6}'
expected = {"conv1.weight": torch.ones(2), "layer1.0.conv1.weight": torch.ones(3)}
for content in (under("module.encoder_k.", 1) | under("module.encoder_q.") | {"module.queue": torch.ones(1)},
                under("backbone.") | {"head.mlp.0.weight": torch.ones(1)}):
    torch.save(content, "in.pth")
    converts("--pretrained")
torch.save(under("student.net.", 1) | under("teacher.net."), "in.pth")
assert "--prefix" in convert("--pretrained")
converts("--pretrained", "--prefix", "teacher.net")
torch.save(under("model.") | {"normalizer.new_mean": torch.ones(3)}, "in.pth")
assert "normalizer.new_mean" in convert("--pretrained")

# A Hugging Face folder's shards are joined, and its settings go along.
expected = {"vit.embeddings.cls_token": torch.ones(2), "vit.embeddings.patch_embeddings.projection.weight": torch.ones(3), "classifier.bias": torch.ones(1)}
shard_of = {name: f"pytorch_model-{index}.bin" for index, name in enumerate(expected)}
for name, shard in shard_of.items():
    torch.save({name: expected[name]}, shard)
pathlib.Path("pytorch_model.bin.index.json").write_text(json.dumps({"weight_map": shard_of}))
pathlib.Path("config.json").write_text('{"hidden_act": "silu"}')
converts("--pretrained", source="pytorch_model.bin.index.json")
assert metadata()["config.json"] == '{"hidden_act": "silu"}'
)py");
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
