#include "wsol/fetch/hub.hpp"

#include "fetch/http_server.hpp"
#include "shards/fixtures.hpp"
#include "wsol/fetch/download.hpp"

namespace wsol::test {
namespace {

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
    sha256 = sha256_of_file(find_weights(folder / "local"));
    redirect.headers = fmt::format("Location: {}/blob\r\nX-Repo-Commit: {}\r\nX-Linked-ETag: \"{}\"\r\n", storage.url(),
                                   commit, sha256);
    hub.serve(address, redirect);
    storage.serve("/blob", {weights});
  }

  static std::string refusal() {
    return input_error([] { find_weights("owner/net"); });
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
  const auto path = find_weights("owner/net");
  EXPECT_EQ(path, cache / "snapshots" / commit / "model.safetensors");
  EXPECT_EQ(fs::read_symlink(path), "../../blobs/" + sha256);
  EXPECT_THAT(files_in(cache / "blobs"), ElementsAre(cache / "blobs" / sha256));
  EXPECT_EQ(read_file(path), weights);
  EXPECT_EQ(read_file(cache / "refs/main"), commit);
  hub.take_requests();
  EXPECT_EQ(find_weights("owner/net"), path);
  EXPECT_EQ(hub.take_requests(), "");
}

TEST_F(Hub, ABlobThatAnotherCommitBroughtIsNotDownloadedAgain) {
  write_file(cache / "blobs" / sha256, weights);
  EXPECT_EQ(read_file(find_weights("owner/net")), weights);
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
  EXPECT_EQ(read_file(find_weights("owner/net")), weights);
  EXPECT_FALSE(fs::exists(folder / "hf/hub"));
  ::setenv("HF_HUB_OFFLINE", "1", 1);
  EXPECT_EQ(read_file(find_weights("owner/net")), weights);
}

TEST_F(Hub, ACacheWithMainForItsCommitIsRepairedAndServesUntilThen) {
  write_file(cache / "refs/main", "main");
  write_file(cache / "snapshots/main/model.safetensors", weights);
  ::setenv("HF_HUB_OFFLINE", "1", 1);
  EXPECT_EQ(find_weights("owner/net"), cache / "snapshots/main/model.safetensors");
  ::unsetenv("HF_HUB_OFFLINE");
  EXPECT_EQ(find_weights("owner/net"), cache / "snapshots" / commit / "model.safetensors");
  EXPECT_EQ(read_file(cache / "refs/main"), commit);
}

TEST_F(Hub, TheSavedTokenGoesToTheHubAlone) {
  const auto sent = [&] {
    fs::remove_all(cache);
    find_weights("owner/net");
    EXPECT_THAT(storage.take_requests(), Not(HasSubstr("Bearer")));
    return hub.take_requests();
  };
  write_file(folder / "hf/token", "saved\r\n");
  EXPECT_EQ(occurrences(sent(), "Authorization: Bearer saved\r\n"), 2);
  ::setenv("HF_TOKEN", "given", 1);
  EXPECT_EQ(occurrences(sent(), "Authorization: Bearer given\r\n"), 2);
  ::setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1", 1);
  EXPECT_THAT(sent(), Not(HasSubstr("Bearer")));
}

TEST_F(Hub, CompanionsAreOfTheWeightsCommitAndTheirAbsenceIsRemembered) {
  write_file(folder / "local/config.json", "{}");
  const auto blob = git_blob_id(find_weights_companion(folder / "local", "config.json").value());
  hub.serve(fmt::format("/owner/net/resolve/{}/config.json", commit),
            {"{}", fmt::format("X-Repo-Commit: {}\r\nETag: \"{}\"\r\n", commit, blob)});
  for (const char* offline : {"0", "1"}) {
    ::setenv("HF_HUB_OFFLINE", offline, 1);
    EXPECT_EQ(find_weights_companion("owner/net", "config.json"), cache / "snapshots" / commit / "config.json");
    EXPECT_EQ(find_weights_companion("owner/net", "absent.json"), std::nullopt);
  }
  EXPECT_TRUE(fs::exists(cache / ".no_exist" / commit / "absent.json"));
  EXPECT_THAT(input_error([] { find_weights_companion("owner/net", "unknown.json"); }), HasSubstr("wsol_data fetch"));
}

TEST_F(Hub, TheCachesFolderMayHoldVariables) {
  ::setenv("WSOL_SCRATCH", folder.path().c_str(), 1);
  ::setenv("HUGGINGFACE_HUB_CACHE", "${WSOL_SCRATCH}/old", 1);
  EXPECT_EQ(find_weights("owner/net"), folder / "old/models--owner--net/snapshots" / commit / "model.safetensors");
}

TEST_F(Hub, MissingWeightsSayHowToFetchBeforehand) {
  EXPECT_THAT(input_error([] { find_weights("owner/other"); }),
              AllOf(HasSubstr("404"), HasSubstr("wsol_data fetch --pretrained_path owner/other")));
  hub.serve(address, {.refusals = {"401 X"}});
  EXPECT_THAT(refusal(), HasSubstr("hf auth login"));
  hub.take_requests();
  EXPECT_THAT(input_error([] { find_weights("weights/net.safetensors"); }), HasSubstr("there is no file"));
  ::setenv("HF_HUB_OFFLINE", "1", 1);
  EXPECT_THAT(refusal(), HasSubstr("HF_HUB_OFFLINE"));
  EXPECT_EQ(hub.take_requests(), "");
}

}  // namespace
}  // namespace wsol::test
