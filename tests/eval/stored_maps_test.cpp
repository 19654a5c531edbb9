#include <array>
#include <cmath>

#include "fixtures.hpp"
#include "metrics/hdf5_arrays.hpp"
#include "npy_bytes.hpp"
#include "support/support.hpp"

namespace wsol::test {
namespace {

template <typename T>
std::string bytes_of(const std::vector<T>& values, bool is_big_endian = false) {
  std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  for (auto at = bytes.begin(); is_big_endian && at != bytes.end(); at += sizeof(T)) std::reverse(at, at + sizeof(T));
  return bytes;
}

class StoredMaps : public testing::Test {
 protected:
  static Split write_split(const fs::path& folder) {
    write_toy(folder, 7);
    return open_toy(folder);
  }

  /// The map of the first image, c0/0.jpg.
  ScoreMap first_map() {
    const auto source = open_map_source(options);
    source->begin(split, {{0, 1}});
    ScoreMap map;
    source->next().read_map(0, map);
    return map;
  }

  ScoreMap read_npy(const std::string& bytes) {
    write_file(folder / "maps/c0/0.jpg.npy", bytes);
    return first_map();
  }

  std::string npy_refusal(const std::string& bytes) {
    const auto message = input_error([&] { read_npy(bytes); });
    EXPECT_THAT(message, HasSubstr("maps/c0/0.jpg.npy"));
    return message;
  }

  Result evaluated(const Split& images) {
    return evaluate(images, *open_map_source(options), {.bootstrap_resamples = 0}, {});
  }

  TemporaryFolder folder;
  Split split = write_split(folder.path());
  SourceOptions options{.scoremap_root = folder / "maps"};
  ScoreMap lopsided = box_map({10, 20, 30, 200}, 0.75, 0x1p-24);
};

TEST_F(StoredMaps, EveryWayToSaveAnArrayGivesTheSameMap) {
  const auto transposed = box_map({20, 10, 200, 30}, 0.75, 0x1p-24);
  int version = 0;
  for (const bool is_column_major : {false, true}) {
    const auto& doubles = is_column_major ? transposed : lopsided;
    const std::vector<float> floats(doubles.begin(), doubles.end());
    std::vector<std::uint16_t> halves(map_pixels);
    std::ranges::transform(doubles, halves.begin(), [](double value) { return value == 0.75 ? 0x3A00 : 1; });
    for (const bool is_big : {false, true}) {
      for (const auto& [type, values] : {std::pair{"f8", bytes_of(doubles, is_big)},
                                         {"f4", bytes_of(floats, is_big)},
                                         {"f2", bytes_of(halves, is_big)}}) {
        const auto* shape = std::array{"224, 224", "1, 224, 224", "224, 224, 1", "1, 1, 224L, 224L"}[++version % 4];
        const auto descr = (is_big ? ">" : "<") + std::string(type);
        EXPECT_EQ(read_npy(npy_bytes(descr, shape, values, is_column_major, 1 + (version % 3))), lopsided) << descr;
      }
    }
  }
  const auto mask = box_map(true_box, 1, 0);
  EXPECT_EQ(read_npy(npy_bytes("|b1", "224, 224", std::string(mask.begin(), mask.end()))), mask);
}

TEST_F(StoredMaps, BadArraysAreRefusedByName) {
  const auto four = bytes_of<float>({0, 1, 0, 1});
  EXPECT_THAT(npy_refusal(npy_bytes("<f4", "2, 3", four)), HasSubstr("cut short"));
  EXPECT_THAT(npy_refusal(npy_bytes("<f8", "8192, 8192", four)), HasSubstr("cut short"));
  EXPECT_THAT(npy_refusal(npy_bytes("<f4", "100000, 100000", four)), HasSubstr("at most 8192 pixels a side"));
  EXPECT_THAT(npy_refusal(npy_bytes("<f4", "224, 224, 3", four)), HasSubstr("shape (224, 224, 3)"));
  EXPECT_THAT(npy_refusal(npy_bytes("<f4", "1, 4", four)), HasSubstr("shape (1, 4)"));
  EXPECT_THAT(npy_refusal(npy_bytes("<f4", "0, 4", four)), HasSubstr("shape (0, 4)"));
  EXPECT_THAT(npy_refusal(npy_bytes("|O", "2, 2", four)), AllOf(HasSubstr("pickled"), HasSubstr("array alone")));
  EXPECT_THAT(npy_refusal(npy_bytes("<c8", "2, 2", four)), HasSubstr("type \"c8\""));
  EXPECT_THAT(npy_refusal(npy_bytes("<f4", "2, 2", four, false, 4)), HasSubstr("version 4"));
  EXPECT_THAT(npy_refusal("PK\3\4...."), HasSubstr("numpy.savez"));
  EXPECT_THAT(npy_refusal(""), HasSubstr("not a .npy file"));
  EXPECT_THAT(npy_refusal(npy_bytes("<f4", "2, 2", bytes_of<float>({0, 1, -2, 3}))),
              AllOf(HasSubstr("from -2 to 3"), HasSubstr("--normalize minmax")));
  EXPECT_THAT(npy_refusal(npy_bytes("<f2", "2, 2", bytes_of<std::uint16_t>({0, 0, 0, 0x7E00}))),
              HasSubstr("has a NaN"));
}

TEST_F(StoredMaps, OtherSizesAreResizedAndTheResultSaysSo) {
  const std::vector<double> raw = {0, 0.25, 0.5, 1, 0.5, 0};
  ScoreMap expected;
  resize_map(raw, 2, 3, expected);
  EXPECT_EQ(read_npy(npy_bytes("<f8", "2, 3", bytes_of<double>({0, 1, 0.25, 0.5, 0.5, 0}), true)), expected);
  write_file(folder / "maps/c1/1.npy", npy_bytes("<f8", "224, 224", bytes_of(lopsided)));
  EXPECT_THAT(evaluated(split.select({0, 1})).notes,
              ElementsAre("1 of 2 maps had another size and were resized bilinearly to 224x224"));

  options.normalize = "max";
  normalize_map(raw, 2, 3, Normalization::max, expected);
  EXPECT_EQ(first_map(), expected);
  EXPECT_THAT(npy_refusal(npy_bytes("<f8", "2, 2", bytes_of<double>({0, 1, 2, std::nan("")}))), HasSubstr("has a NaN"));
}

TEST_F(StoredMaps, GreyPngsKeepEveryLevel) {
  for (const auto& [bits, channels] : {std::pair{8, 1}, {16, 1}, {8, 3}}) {
    const int white = (1 << bits) - 1;
    std::vector<int> values;
    ScoreMap expected;
    for (int i = 0; i < map_pixels; ++i) {
      values.insert(values.end(), channels, (i * 7) % (white + 1));
      expected.push_back(values.back() / static_cast<double>(white));
    }
    write_png(folder / "maps/c0/0.png", values, bits, channels);
    EXPECT_EQ(first_map(), expected) << bits;
  }
  write_file(folder / "maps/c0/0.png", read_file(folder / "maps/c0/0.png").substr(0, 200));
  EXPECT_THAT(input_error([&] { first_map(); }), AllOf(HasSubstr("0.png"), HasSubstr("truncated")));
  std::vector<int> colours(3 * map_pixels);
  colours.back() = 1;
  write_png(folder / "maps/c0/0.png", colours, 8, 3);
  EXPECT_THAT(input_error([&] { first_map(); }), HasSubstr("0.png is in colour"));
}

TEST_F(StoredMaps, OneHdf5FileHoldsAStackOrADatasetForEachImage) {
  options.scoremap_root = folder / "each.h5";
  write_array(options.scoremap_root, "c0/0", {1, 224, 224}, lopsided);
  EXPECT_EQ(first_map(), lopsided);
  EXPECT_THAT(input_error([&] { evaluated(split); }), HasSubstr("6 of the 7 images"));

  options.scoremap_root = folder / "stack.h5";
  auto stack = plateau_map();
  stack.insert(stack.end(), lopsided.begin(), lopsided.end());
  write_array(options.scoremap_root, "maps", {2, 224, 224}, stack);
  EXPECT_THAT(input_error([&] { first_map(); }), HasSubstr("no 'ids'"));
  write_strings(options.scoremap_root, "ids", {"c1/1.jpg", "c0/0.jpg"});
  EXPECT_EQ(first_map(), lopsided);

  options.scoremap_root = folder / "metadata/Toy/test/image_ids.txt";
  EXPECT_THAT(input_error([&] { first_map(); }), HasSubstr("neither a folder nor an HDF5 file"));
}

TEST_F(StoredMaps, SavedMapsScoreTheSame) {
  for (const char* name : {"saved", "new/saved.h5"}) {
    options.scoremap_root = folder / name;
    const auto first = evaluate_maps(split, MadeMaps::cluttered(0.8), {.save_scoremaps = options.scoremap_root});
    const auto again = evaluated(split);
    EXPECT_EQ(again.counts, first.counts);
    EXPECT_EQ(first_map(), MadeMaps::cluttered(0.8).map_of(0));
    EXPECT_EQ(reopen_map_source(again.source)->description(), again.source);
  }
  EXPECT_EQ(reopen_map_source({{"checkpoint", "last_checkpoint.safetensors"}}), nullptr);
}

TEST_F(StoredMaps, MissingMapsAreCountedBeforeAnyIsRead) {
  write_file(folder / "maps/c0/0.jpg.npy", "damaged");
  EXPECT_THAT(input_error([&] { evaluated(split); }),
              AllOf(HasSubstr("6 of the 7 images"), HasSubstr("c1/1.jpg, c2/2.jpg"), HasSubstr("c5/5.jpg and more"),
                    HasSubstr("c1/1.jpg.npy or c1/1.npy")));
  EXPECT_THAT(input_error([&] { evaluated(split.select({0, 0})); }), HasSubstr("would share one map"));
  options.scoremap_root = folder / "elsewhere";
  EXPECT_THAT(input_error([&] { evaluated(split); }), HasSubstr("elsewhere does not exist"));
}

TEST_F(StoredMaps, PredictionsAreReadAsPeopleSaveThem) {
  options = {.baseline = "center", .predictions = folder / "top.csv"};
  const auto ranks = [&](const std::string& text) {
    write_file(options.predictions, text);
    const auto result = evaluated(split.select({0, 1}));
    return std::pair(result.outcomes[0].label_rank, result.outcomes[1].label_rank);
  };
  for (const char* text :
       {"c0/0.jpg,3,0\nc1/1.jpg,1,2", "\xEF\xBB\xBFid,top1,top2\r\n\r\nc1/1.jpg , 1.0, 2.0\r\nc0/0.jpg,3,0,\r\n",
        "\"c0/0.jpg\",\"[3, 0]\"\rc1/1.jpg;1;2\rother.jpg,77", "c0/0.jpg\t3\t0\nc1/1.jpg,1 2\n"}) {
    EXPECT_EQ(ranks(text), std::pair(2, 1)) << text;
  }
  EXPECT_EQ(ranks("c0/0.jpg,5,4,3,2,1,0\nc1/1.jpg,5,4,3,2,1,0"), std::pair(0, 5));
  const auto refusal = [&](const std::string& text) { return input_error([&] { ranks(text); }); };
  EXPECT_THAT(refusal("c0/0.jpg,1\r\nc1/1.jpg,6"), HasSubstr("top.csv:2: \"6\" is not a label from 0 to 5"));
  EXPECT_THAT(refusal("c0/0.jpg,1,0.93"), HasSubstr("top.csv:1: \"0.93\""));
  EXPECT_THAT(refusal("c0/0.jpg, ,1"), HasSubstr("top.csv:1: a field between the id and a label is empty"));
  EXPECT_THAT(refusal("c0/0.jpg,1,1"), HasSubstr("ranked twice"));
  EXPECT_THAT(refusal("c0/0.jpg,1\nc0/0.jpg,2"), HasSubstr("top.csv:2: c0/0.jpg has a second line"));
  EXPECT_THAT(refusal("c0/0.jpg,1"), HasSubstr("no line for 1 of the 2 images, the first being c1/1.jpg"));
}

TEST_F(StoredMaps, RealSaliencyMapsNeedNormalising) {
  WSOL_NEEDS_TEST_DATA();
  options.normalize = "minmax";
  for (const auto& entry : fs::directory_iterator(data_folder() / "data/scoremaps")) {
    const auto map = read_npy(read_file(entry.path()));
    EXPECT_TRUE(are_scores(map));
    const auto [lowest, highest] = std::ranges::minmax(map);
    EXPECT_EQ(std::pair(lowest, highest), std::pair(0.0, 1.0)) << entry.path();
  }
  options.normalize = "";
  EXPECT_THAT(npy_refusal(read_file(data_folder() / "data/scoremaps/grad_googlenet_308a8aa2.npy")),
              HasSubstr("--normalize"));
}

}  // namespace
}  // namespace wsol::test
