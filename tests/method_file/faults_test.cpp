#include "in_python.hpp"

namespace wsol::test {

TEST_F(InPython, AnExceptionOnOneRankOrAllPrintsItsTracebackOnceAndEndsTheJob) {
  for (const std::string condition : {"True", "len(images) == 2"}) {
    write_method("self.steps = self.steps + 1", "self.steps = 1 // (not " + condition + ") + self.steps");
    const auto [status, output] = run(train_method(3, "run", "--override_cache"));
    EXPECT_EQ(status, 1);
    EXPECT_EQ(occurrences(output, "Traceback"), 1) << output;
    EXPECT_THAT(output,
                AllOf(HasSubstr("method.py\", line"), HasSubstr("ZeroDivisionError"), Not(HasSubstr("<wsol_dist>"))));
  }
}

TEST_F(InPython, SoDoesOneInABackwardFunction) {
  write_method("maps = self.fc(self.drop(features))", "maps = Broken.apply(self.fc(features))");
  write_file(folder / "method.py", read_file(folder / "method.py") + R"(
class Broken(torch.autograd.Function):
    forward = staticmethod(lambda context, x: x.clone())
    backward = staticmethod(lambda context, gradient: {}["absent"])
)");
  const auto [status, output] = run(train_method(2, "run"));
  EXPECT_EQ(status, 1);
  EXPECT_EQ(occurrences(output, "KeyError: 'absent'"), 1) << output;
  EXPECT_THAT(output, HasSubstr("method.py\", line"));
}

TEST_F(InPython, ATermThatOnlySomeRanksHaveCountsAsZeroOnTheOthers) {
  write_method(R"("area": area})", R"("area": area} | ({"rare": area * 0 + 1} if len(labels) == 2 else {}))");
  run_ok(train_method(3, "run"));
  EXPECT_NEAR(history_of("run")[1].loss_terms.at("rare"), 10.0 / 41, 1e-6);  // The third rank's, in five full batches.
}

TEST_F(InPython, ABrokenInterfaceIsRefusedByName) {
  const std::vector<std::array<std::string, 3>> cases{
      {"\"maps\": maps", "\"map\": maps", "returned no \"maps\""},
      {"\"maps\": maps", "\"maps\": maps[:, :2]", "\"maps\" of Awkward must be of shape"},
      {".mean(2), \"maps\"", ", \"maps\"", "\"logits\" of Awkward must be of shape"},
      {"labels), \"area\"", "labels, reduction='none'), \"area\"", "class is of shape [8]"},
      {"def forward", "def foreword", "has no forward"},
      {"noisy, label)", "noisy)", "__init__ must take"},
      {"wsol_dist.Method", "nn.Module", "must define one subclass"},
      {"class Awkward", "class Cam", "name of a built-in"}};
  for (const auto& [part, replacement, words] : cases) {
    write_method(part, replacement);
    EXPECT_THAT(refusal(train_method(1, "run", "--override_cache")), HasSubstr(words));
  }
}

TEST_F(InPython, AnEditedFileIsRefusedUnlessThatIsAllowedAndThenRecorded) {
  write_method("import torch\n", "import helper\nimport torch\n");
  write_file(folder / "helper.py", "");
  run_ok(train_method(1, "run"));
  run_ok("cmp method.py train_log/run/method_*.py && sed -i 's/$/\\r/' method.py");  // As Windows saves it.
  const auto evaluate =
      std::string("wsol_dist evaluate --dataset Shapes --checkpoint train_log/run --output again.json") + method;
  run_ok(evaluate);

  write_file(folder / "helper.py", "edited = True\n");
  const auto resume = train_method(1, "run", "--epochs 3 --resume");
  for (const auto& command : {evaluate, resume}) EXPECT_THAT(refusal(command), HasSubstr("--allow_edited_method"));
  run_ok(evaluate + "--allow_edited_method");
  EXPECT_TRUE(read_result(folder / "again.json").provenance.map_flags.contains("edited_method"));
  run_ok(resume + " --allow_edited_method");
  EXPECT_TRUE(result_of("run").provenance.course.contains("edited_method"));
  run_ok(evaluate);  // The edited file is now the run's.
}

TEST_F(InPython, CodeIsRunOnlyFromTheCommandLine) {
  write_method("import torch\n", "import torch\nopen('was_run', 'w')\n");
  run_ok(train_method(1, "run") + " && rm was_run");
  write_file(folder / "mine.ini", "method_file = method.py\n");
  for (const char* command : {"--config train_log/run/config.ini --resume", "--dataset Shapes --config mine.ini",
                              "evaluate --dataset Shapes --checkpoint train_log/run",
                              "predict --checkpoint train_log/run --images dataset/Shapes/test --output boxes.json",
                              "--dataset Shapes --init_from train_log/run"}) {
    EXPECT_THAT(refusal(std::string("wsol_dist ") + command), HasSubstr("--method_file"));
  }
  run_ok("wsol_dist report train_log/run");
  EXPECT_THAT(read_file(file_of("run", "report.html")), HasSubstr("--method_file"));
  EXPECT_FALSE(fs::exists(folder / "was_run"));
}

TEST_F(InPython, APythonThatDoesNotSuitIsRefusedWithTheRemedy) {
  write_file(folder / "other/torch/__init__.py", "");
  write_file(folder / "other/torch/version.py", "__version__ = '2.0.1'\n");
  EXPECT_THAT(refusal("PYTHONPATH=other " + train_method(2, "run")),
              AllOf(HasSubstr("has PyTorch 2.0.1"), HasSubstr("WSOL_PYTHON")));
  EXPECT_THAT(refusal("WSOL_PYTHON=absent " + train_method(2, "run")), HasSubstr("absent does not run"));
  EXPECT_THAT(run_ok("ldd $(type -P wsol_dist)"), Not(HasSubstr("python")));
}

TEST_F(InPython, ABreakpointStopsTheFirstRankAlone) {
  write_method("        self.area, self.noisy =", "        breakpoint()\n        self.area, self.noisy =");
  write_file(folder / "typed", "p 6 * 7 * width\nc\nc\nc\n");
  EXPECT_EQ(occurrences(run_ok(train_method(2, "run", "--epochs 0 <typed")), "(Pdb) 336"), 1);
}

}  // namespace wsol::test
