#include "wsol/core/flags.hpp"

#include "support/support.hpp"
#include "wsol/core/text.hpp"

namespace wsol::test {

struct FlagsTest : ::testing::Test {
  FlagsTest() {
    flags.section("All");
    flags.add("dataset_name", &dataset, "the dataset").alias("dataset");
    flags.add("device", &device, "where").choices({"cpu", "cuda"});
    flags.add("pretrained", &pretrained, "start from weights");
    flags.add("epochs", &epochs, "passes").range(0);
    flags.add("lr", &lr, "rate").range(0, 10);
    flags.add("iou_threshold_list", &ious, "percent").range(1, 100);
  }
  void read(const std::string& line) const { flags.apply(flags.parse(split_words(line, " "))); }
  std::string refusal(const std::string& line) const {
    return input_error([&] { read(line); });
  }

  Flags flags;
  std::string dataset;
  std::string device = "cpu";
  bool pretrained = false;
  int epochs = 3;
  double lr = 0.5;
  std::vector<int> ious{50};
};

TEST_F(FlagsTest, ReadsTheReferencesSpellings) {
  read("--dataset CUB --iou_threshold_list 30 50 70 --pretrained --lr=1.2e-5 --device CUDA");
  EXPECT_EQ(dataset, "CUB");
  EXPECT_THAT(ious, ElementsAre(30, 50, 70));
  EXPECT_TRUE(pretrained);
  EXPECT_EQ(lr, 1.2e-5);
  EXPECT_EQ(device, "cuda");
  for (const auto& [text, expected] : {std::pair{" FALSE", false}, {" yes", true}, {"=0", false}, {" True", true}}) {
    read(std::string("--pretrained") + text + " --epochs 2");
    EXPECT_EQ(pretrained, expected) << text;
  }
}

TEST_F(FlagsTest, NamesTheFault) {
  EXPECT_EQ(refusal("--epoch 3"), "unknown flag --epoch; did you mean --epochs?");
  EXPECT_EQ(refusal("--epochs 2.5"), "--epochs is '2.5'; expected a whole number");
  EXPECT_EQ(refusal("--epochs -1"), "--epochs is '-1'; expected a whole number of at least 0");
  EXPECT_EQ(refusal("--lr nan"), "--lr is 'nan'; expected a number");
  EXPECT_THAT(refusal("--pretrained maybe"), HasSubstr("TRUE or FALSE"));
  EXPECT_THAT(refusal("--device cude"), HasSubstr("did you mean cuda?"));
  EXPECT_THAT(refusal("--dataset --epochs 2"), HasSubstr("--dataset"));
  EXPECT_THAT(refusal("--lr"), HasSubstr("--lr"));
  EXPECT_THAT(refusal("CUB"), HasSubstr("unexpected argument 'CUB'"));
}

TEST_F(FlagsTest, ValuesReadBackExactly) {
  lr = 0.1 + 0.2;
  const auto saved = flags.values();
  lr = 1;
  flags.apply(saved);
  EXPECT_EQ(lr, 0.1 + 0.2);
  EXPECT_THAT(flags.help(), AllOf(HasSubstr("rate [0.5]"), HasSubstr("also --dataset"), HasSubstr("cpu, cuda")));
}

TEST(FlagRoles, DecideWhatIsRecorded) {
  std::string method = "cam";
  double rate = 0.1;
  double drop = 0.5;
  int threads = 1;
  fs::path weights;
  Flags flags;
  flags.add("method", &method, "");
  flags.add("drop", &drop, "").only_if([&] { return method == "adl"; });
  flags.add("weights", &weights, "").known_by_content();
  flags.section("Job", FlagRole::execution);
  flags.add("threads", &threads, "");
  flags.add("rate", &rate, "").role(FlagRole::scoring);
  flags.apply_known({{"rate", "0.2"}, {"unknown", "1"}});

  using ::testing::Key;
  EXPECT_THAT(flags.values_in_use(), ElementsAre(Key("method"), Key("rate"), Key("threads"), Key("weights")));
  EXPECT_THAT(flags.record(), ElementsAre(Key("method"), Key("rate")));
  EXPECT_TRUE(flags.record().at("method").is_default);
  EXPECT_FALSE(flags.record().at("rate").is_default);
  EXPECT_EQ(flags.record().at("rate").role, FlagRole::scoring);
  method = "adl";
  EXPECT_EQ(flags.record().at("drop").value, "0.5");
}

}  // namespace wsol::test
