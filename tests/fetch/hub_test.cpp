#include "wsol/fetch/hub.hpp"

#include "fetch/http_server.hpp"
#include "shards/fixtures.hpp"
#include "wsol/fetch/download.hpp"

namespace wsol::test {
namespace {

fs::path find_tensors(const std::string& source) { return find_weight_files(source).tensors.at(0); }

class Hub : public ::testing::Test {
 protected:
  Hub() {
    ::setenv("no_proxy", "127.0.0.1", 1);
    ::setenv("HF_HOME", (folder / "hf").c_str(), 1);
    ::setenv("HF_ENDPOINT", hub.url().c_str(), 1);
    for (const char* name :
         {"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE", "HF_TOKEN",
          "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_ASSETS_CACHE", "HF_HUB_DISABLE_IMPLICIT_TOKEN"}) {
      ::unsetenv(name);
    }
    write_file(folder / "local/model.safetensors", weights);
    sha256 = sha256_of_file(find_tensors(folder / "local"));
    redirect.headers = fmt::format("Location: {}/blob\r\nX-Repo-Commit: {}\r\nX-Linked-ETag: \"{}\"\r\n", storage.url(),
                                   commit, sha256);
    hub.serve(address, redirect);
    storage.serve("/blob", {weights});
  }

  static std::string refusal() {
    return input_error([] { find_tensors("owner/net"); });
  }

  /// At main and at the commit.
  void publish_file(const std::string& name, const std::string& content) {
    write_file(folder / "blob", content);
    const auto etag = name.ends_with(".json") ? git_blob_id(folder / "blob") : sha256_of_file(folder / "blob");
    for (const auto& revision : {std::string("main"), commit}) {
      hub.serve(fmt::format("/owner/net/resolve/{}/{}", revision, name),
                {content, fmt::format("X-Repo-Commit: {}\r\nETag: \"{}\"\r\n", commit, etag)});
    }
  }
  void refuse_with(const std::vector<std::string>& answers) {
    auto file = redirect;
    file.refusals = answers;
    hub.serve(address, file);
  }

  TemporaryFolder folder;
  HttpServer hub;
  HttpServer storage;
  std::string address = "/owner/net/resolve/main/model.safetensors";
  std::string weights{"\2\0\0\0\0\0\0\0{}", 10};
  std::string commit = std::string(40, 'c');
  std::string sha256;
  HttpServer::File redirect;
  fs::path cache = folder / "hf/hub/models--owner--net";
};

TEST_F(Hub, WeightsAreCheckedAndCachedAsHuggingFaceDoes) {
  storage.serve("/blob", {weights + " "});
  EXPECT_THAT(refusal(), HasSubstr("wrong checksum"));
  EXPECT_FALSE(fs::exists(cache / "refs"));
  storage.serve("/blob", {.body = weights, .honours_head = false});
  const auto path = find_tensors("owner/net");
  EXPECT_EQ(path, cache / "snapshots" / commit / "model.safetensors");
  EXPECT_EQ(fs::read_symlink(path), "../../blobs/" + sha256);
  EXPECT_THAT(files_in(cache / "blobs"), ElementsAre(cache / "blobs" / sha256));
  EXPECT_EQ(read_file(path), weights);
  EXPECT_EQ(read_file(cache / "refs/main"), commit);
  hub.take_requests();
  EXPECT_EQ(find_tensors("owner/net"), path);
  EXPECT_EQ(hub.take_requests(), "");
}

TEST_F(Hub, ABlobThatAnotherCommitBroughtIsNotDownloadedAgain) {
  write_file(cache / "blobs" / sha256, weights);
  EXPECT_EQ(read_file(find_tensors("owner/net")), weights);
  EXPECT_THAT(storage.take_requests(), Not(HasSubstr("GET")));
}

TEST_F(Hub, AFailedFirstRequestIsRetriedAndNeverSkipsTheChecksum) {
  storage.serve("/blob", {weights + " "});
  redirect.refusals = {"503 X\r\nRetry-After: 0", "429 X\r\nRetry-After: 0"};
  hub.serve(address, redirect);
  EXPECT_THAT(refusal(), HasSubstr("wrong checksum"));
  hub.serve(address, {.body = weights + " ",
                      .headers = fmt::format("X-Repo-Commit: {}\r\nETag: W/\"{}\"\r\n", commit,
                                             git_blob_id(folder / "local/model.safetensors")),
                      .honours_head = false});
  EXPECT_THAT(refusal(), HasSubstr("wrong checksum"));
}

TEST_F(Hub, AFileWithoutACommitStaysOutOfTheSharedCache) {
  const auto headers = fmt::format("X-Linked-ETag: {}\r\n", sha256);
  hub.serve(address, {weights + " ", headers});
  EXPECT_THAT(refusal(), HasSubstr("wrong checksum"));
  hub.serve(address, {weights, headers});
  EXPECT_EQ(read_file(find_tensors("owner/net")), weights);
  EXPECT_FALSE(fs::exists(folder / "hf/hub"));
  ::setenv("HF_HUB_OFFLINE", "1", 1);
  EXPECT_EQ(read_file(find_tensors("owner/net")), weights);
}

TEST_F(Hub, ACacheWithMainForItsCommitIsRepaired) {
  write_file(cache / "refs/main", "main");
  write_file(cache / "snapshots/main/model.safetensors", weights);
  EXPECT_EQ(find_tensors("owner/net"), cache / "snapshots" / commit / "model.safetensors");
  EXPECT_EQ(read_file(cache / "refs/main"), commit);
}

TEST_F(Hub, WeightsThatWereDamagedInTheCacheAreFetchedAgain) {
  find_tensors("owner/net");
  write_file(cache / "blobs" / sha256, weights + " ");
  ::setenv("HF_HUB_OFFLINE", "1", 1);
  EXPECT_THAT(refusal(), HasSubstr("wsol_data fetch"));
  ::unsetenv("HF_HUB_OFFLINE");
  EXPECT_EQ(read_file(find_tensors("owner/net")), weights);
}

TEST_F(Hub, TheSavedTokenGoesToTheHubAlone) {
  const auto sent = [&] {
    fs::remove_all(cache / "blobs");
    find_tensors("owner/net");
    EXPECT_THAT(storage.take_requests(), Not(HasSubstr("Bearer")));
    return hub.take_requests();
  };
  sent();  // After which it is known that there are no settings.
  write_file(folder / "hf/token", "saved\r\n");
  EXPECT_EQ(occurrences(sent(), "Authorization: Bearer saved\r\n"), 2);
  ::setenv("HF_TOKEN", "given", 1);
  EXPECT_EQ(occurrences(sent(), "Authorization: Bearer given\r\n"), 2);
  ::setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1", 1);
  EXPECT_THAT(sent(), Not(HasSubstr("Bearer")));
}

TEST_F(Hub, SettingsAreOfTheWeightsCommitAndTheirAbsenceIsRemembered) {
  publish_file("config.json", "{}");
  for (const char* offline : {"0", "1"}) {
    ::setenv("HF_HUB_OFFLINE", offline, 1);
    EXPECT_THAT(find_weight_files("owner/net").settings,
                ElementsAre(std::pair<const std::string, fs::path>("config.json",
                                                                   cache / "snapshots" / commit / "config.json")));
  }
  EXPECT_THAT(hub.take_requests(), HasSubstr(commit + "/config.json"));
  EXPECT_TRUE(fs::remove(cache / ".no_exist" / commit / "preprocessor_config.json"));
  EXPECT_THAT(refusal(), AllOf(HasSubstr("preprocessor_config.json"), HasSubstr("wsol_data fetch")));
}

TEST_F(Hub, TimmsRepositoriesHaveNoPreprocessorToAskFor) {
  publish_file("config.json", R"({"pretrained_cfg": {}})");
  EXPECT_EQ(find_weight_files("owner/net").settings.size(), 1);
  EXPECT_THAT(hub.take_requests(), Not(HasSubstr("preprocessor")));
}

TEST_F(Hub, TheBenchmarksOwnWeightsNeedNoSettings) {
  hub.serve("/timm/resnet50.tv_in1k/resolve/main/model.safetensors", redirect);
  find_weight_files("timm/resnet50.tv_in1k");
  EXPECT_THAT(hub.take_requests(), Not(HasSubstr("config.json")));
}

TEST_F(Hub, ShardsAreAllFetched) {
  refuse_with({"404 X\r\nX-Error-Code: EntryNotFound"});
  publish_file("model.safetensors.index.json",
               R"({"weight_map": {"a": "1.safetensors", "b": "2.safetensors", "c": "1.safetensors"}})");
  publish_file("1.safetensors", weights);
  EXPECT_THAT(refusal(), HasSubstr("2.safetensors, which is missing"));
  publish_file("2.safetensors", weights + " ");
  const auto snapshot = cache / "snapshots" / commit;
  for (const char* offline : {"0", "1"}) {
    ::setenv("HF_HUB_OFFLINE", offline, 1);
    EXPECT_THAT(find_weight_files("owner/net").tensors,
                ElementsAre(snapshot / "1.safetensors", snapshot / "2.safetensors"));
  }
  write_file(folder / "sharded/model.safetensors.index.json", R"({"weight_map": {"a": "../local/model.safetensors"}})");
  EXPECT_THAT(input_error([&] { find_weight_files(folder / "sharded"); }), HasSubstr("no safetensors file beside it"));
}

TEST_F(Hub, PickledWeightsSayHowToConvertThem) {
  for (const std::string name : {"pytorch_model.bin.index.json", "pytorch_model.bin"}) {
    refuse_with({"404 X\r\nX-Error-Code: EntryNotFound"});
    publish_file(name, "PK");
    EXPECT_THAT(refusal(),
                AllOf(HasSubstr("hf download owner/net"), HasSubstr("convert_checkpoint.py FOLDER/" + name + " ")));
    write_file(folder / "pickled" / name, "PK");
    EXPECT_THAT(input_error([&] { find_weight_files(folder / "pickled"); }), HasSubstr("pickled/" + name + " "));
  }
}

TEST_F(Hub, AStaleTokenIsNamedAndPublicWeightsComeWithoutIt) {
  const std::string stale = "401 X\r\nX-Error-Message: Invalid credentials in Authorization header";
  write_file(folder / "hf/token", "old");
  refuse_with({stale, "401 X"});
  EXPECT_THAT(refusal(), AllOf(HasSubstr("hf/token, which has expired"), Not(HasSubstr("with a network"))));
  ::setenv("HF_TOKEN", "old", 1);
  refuse_with({stale, "401 X\r\nX-Error-Code: GatedRepo"});
  EXPECT_THAT(refusal(), AllOf(HasSubstr("is gated"), HasSubstr("HF_TOKEN, which has expired")));
  hub.take_requests();
  refuse_with({stale});
  EXPECT_EQ(read_file(find_tensors("owner/net")), weights);
  EXPECT_EQ(occurrences(hub.take_requests(), "Bearer"), 1);
}

TEST_F(Hub, EachRefusalHasItsOwnAdvice) {
  refuse_with({"401 X\r\nX-Error-Code: GatedRepo"});
  EXPECT_THAT(refusal(),
              AllOf(HasSubstr("accept its terms at " + hub.url() + "/owner/net"), HasSubstr("hf auth login")));
  ::setenv("HF_TOKEN", "good", 1);
  refuse_with({"403 X\r\nX-Error-Code: GatedRepo"});
  EXPECT_THAT(refusal(), AllOf(HasSubstr("ask for access at " + hub.url() + "/owner/net"), Not(HasSubstr("login"))));
  refuse_with({"404 X\r\nX-Error-Code: RepoNotFound"});
  EXPECT_THAT(refusal(), HasSubstr("there is no repository owner/net"));
  refuse_with({"403 X\r\nX-Error-Message: Access to this resource is disabled."});
  EXPECT_THAT(refusal(), HasSubstr("is disabled"));
  refuse_with({"403 X"});
  EXPECT_THAT(refusal(), HasSubstr("On a machine with a network"));
}

TEST_F(Hub, TheCachesFolderMayHoldVariables) {
  ::setenv("WSOL_SCRATCH", folder.path().c_str(), 1);
  ::setenv("HUGGINGFACE_HUB_CACHE", "${WSOL_SCRATCH}/old", 1);
  EXPECT_EQ(find_tensors("owner/net"), folder / "old/models--owner--net/snapshots" / commit / "model.safetensors");
}

TEST_F(Hub, MissingWeightsSayHowToFetchBeforehand) {
  EXPECT_THAT(input_error([] { find_tensors("owner/other"); }),
              AllOf(HasSubstr("404"), HasSubstr("wsol_data fetch --pretrained_path owner/other")));
  hub.serve(address, {.refusals = {"401 X"}});
  EXPECT_THAT(refusal(), HasSubstr("hf auth login"));
  hub.take_requests();
  EXPECT_THAT(input_error([] { find_tensors("weights/net.safetensors"); }), HasSubstr("there is no file"));
  ::setenv("HF_HUB_OFFLINE", "1", 1);
  EXPECT_THAT(refusal(), HasSubstr("HF_HUB_OFFLINE"));
  EXPECT_EQ(hub.take_requests(), "");
}

}  // namespace
}  // namespace wsol::test
