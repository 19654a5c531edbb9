#include <cstdlib>

#include "report/fixture.hpp"

namespace wsol::test {
namespace {

class Browser : public Report {
 protected:
  void SetUp() override {
    if (run(folder_.path(), "command -v chromium").status == 0) return;
    ASSERT_EQ(std::getenv("CI"), nullptr) << "CI needs chromium on PATH";
    GTEST_SKIP() << "chromium is not on PATH";
  }

  /// What probe.js finds in the page, in a browser for which no host name resolves.
  std::string open(const std::string& page) {
    const auto probe = read_file(source_folder() / "tests/report/probe.js");
    write_file(folder_ / "probed.html", page + "<script>" + probe + "</script>");
    auto seen = run_ok(folder_.path(),
                       "HOME=$PWD timeout 300 chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage "
                       "--no-proxy-server --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' "
                       "--user-data-dir=profile --window-size=1280,900 --dump-dom file://$PWD/probed.html");
    EXPECT_THAT(seen, HasSubstr("\noutside_frame=0\ninjected=0\nexternal=0\noverflows=false\n"));
    EXPECT_THAT(seen, HasSubstr("\nfaults=0\n"));
    return seen;
  }
};

TEST_F(Browser, ShowsARunWithHostileNamesAsText) {
  auto result = make_run(hostile, 4, {{"architecture", hostile}, {"wsol_method", hostile}});
  for (auto& outcome : result.outcomes) outcome.id += hostile;
  result.notes = {hostile};
  result.metric = hostile;
  write_result(folder_ / hostile / "result.json", result);
  EXPECT_THAT(open(report({hostile})), HasSubstr("\ntitle=" + hostile + "\npictures=6\nplots=4\n"));
}

TEST_F(Browser, SortsTenThousandTrialsAndOffersTheTable) {
  make_run("sweep/cam", 4);
  make_run("sweep/" + hostile, 2, {{"wsol_method", hostile}});
  auto sweep = make_sweep(10'000);
  sweep.trials[2].varied[hostile] = hostile;
  sweep.trials[3].varied[hostile] = "plain";
  sweep.winners = {"cam", hostile};
  write_sweep_summary(folder_ / "sweep", sweep);
  EXPECT_THAT(open(report({"sweep"})),
              AllOf(HasSubstr("\nplots=8\n"), HasSubstr("\ncsv=" + report({"sweep"}, "table.csv")),
                    HasSubstr("\nsorted=0,9999 9999,0 1e-4,1e-0 0.00, 96.00, did not converge,finished\n"),
                    HasSubstr("\nshown=200\nthen_shown=10000\n")));
}

}  // namespace
}  // namespace wsol::test
