// Training on several labels an image, with built-in methods and with one in Python.
#include "in_python.hpp"

namespace wsol::test {
namespace {

TEST_F(Workspace, SeveralLabelsTrainAlikeOnAnyRanksOrAreRefusedByName) {
  give_second_classes();
  for (const std::string method : {"has", "adl", "cutmix"}) {
    const auto flags = "--epochs 1 --wsol_method " + method;
    EXPECT_THAT(run_ok(train(1, method + "1", flags)), testing::HasSubstr("  mAP "));
    run_ok(train(3, method + "3", flags));
    EXPECT_LT(weight_difference(method + "1", method + "3"), 1e-4) << method;
    // An untrained sigmoid costs about log 2 for each class, where a softmax over four would cost log 4.
    EXPECT_NEAR(history_of(method + "1").at(1).loss.value(), 0.65, 0.15) << method;
  }
  EXPECT_GT(result_of("has1").pairs, result_of("has1").images);
  for (const std::string method : {"acol", "spg", "fsl"}) {
    EXPECT_THAT(refusal(train(1, method, "--wsol_method " + method)), testing::HasSubstr(method + " needs one class"));
  }
}

TEST_F(InPython, SeveralLabelsTakeTheDefaultLossOnRanksWithoutImagesToo) {
  give_second_classes();
  write_file(folder / "method.py", R"(import torch, wsol_dist
class Plain(wsol_dist.Method):
    def __init__(self, classes):
        super().__init__()
        self.fc = torch.nn.Conv2d(3, classes, 8, 8)
    def forward(self, images):
        maps = self.fc(images)
        return {"logits": maps.mean((2, 3)), "maps": maps}
)");
  run_ok(train_method(1, "one"));
  run_ok(train_method(2, "two"));
  EXPECT_LT(weight_difference("one", "two"), 1e-4);
  EXPECT_NEAR(history_of("one").at(1).loss.value(), 0.65, 0.15);
  EXPECT_NE(result_of("one").find_score("mAP"), nullptr);
}

}  // namespace
}  // namespace wsol::test
