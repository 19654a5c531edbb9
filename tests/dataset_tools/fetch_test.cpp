#include "fetch/http_server.hpp"
#include "shards/fixtures.hpp"
#include "wsol/lists/benchmark.hpp"

namespace wsol::test {
namespace {

class Fetch : public ::testing::Test {
 protected:
  /// Every address is the test's own server, unless `flags` name another source of lists.
  Outcome fetch(const std::string& flags) const {
    return run(folder.path(), fmt::format("no_proxy=127.0.0.1 wsol_data fetch --lists_from {0} --archives_from {0} {1}",
                                          server.url(), flags));
  }
  static fs::path official() { return data_folder() / "data/official"; }
  void serve_official_lists(const std::string& name) {
    for (const auto& list : find_benchmark(name)->lists) {
      const auto relative = fmt::format("metadata/{}/{}", name, list.file);
      const auto path = official() / (list.file == "val/mapping.txt" ? "imagenetv2_mapping.txt" : relative);
      if (fs::exists(path)) server.serve(fmt::format("/{}/{}", list.commit, relative), {read_file(path)});
    }
  }

  TemporaryFolder folder;
  HttpServer server;
};

TEST_F(Fetch, GetsTheOfficialListsOnceAndKeepsEditedOnes) {
  WSOL_NEEDS_TEST_DATA();
  for (const char* name : {"CUB", "OpenImages", "ILSVRC"}) serve_official_lists(name);
  for (const std::string flags : {"cub", "openimages", "imagenet --split val", "imagenet --split test"}) {
    const auto outcome = fetch("--images FALSE --dataset " + flags);
    EXPECT_EQ(outcome.status, 0) << outcome.output;
  }
  run_ok(folder.path(),
         fmt::format("diff -r -x mapping.txt metadata '{0}/metadata' && cmp metadata/ILSVRC/val/mapping.txt "
                     "'{0}/imagenetv2_mapping.txt'",
                     official()));
  server.take_requests();
  write_file(folder / "metadata/CUB/val/image_ids.txt", "mine");
  EXPECT_THAT(fetch("--dataset cub --images FALSE").output, HasSubstr("differs from the official list and was kept"));
  EXPECT_EQ(server.take_requests(), "");
  EXPECT_EQ(fetch(fmt::format("--dataset cub --images FALSE --overwrite --lists_from '{}'", official())).status, 0);
  EXPECT_TRUE(open_split(roots_in(folder.path(), "CUB"), {"val"}, {}).is_official());
}

TEST_F(Fetch, RefusesListsWithAnotherDigest) {
  for (const auto& list : find_benchmark("CUB")->lists) {
    server.serve(fmt::format("/{}/metadata/CUB/{}", list.commit, list.file), {"a.jpg,0"});
    write_file(folder / "checkout/metadata/CUB" / list.file, "a.jpg,0");
  }
  for (const std::string source : {"", " --lists_from checkout"}) {
    const auto [status, output] = fetch("--dataset CUB --images FALSE" + source);
    EXPECT_EQ(status, 2);
    EXPECT_EQ(occurrences(output, "is not the official list"), 3);
    EXPECT_EQ(run_ok(folder.path(), "find metadata -type f"), "");
  }
}

TEST_F(Fetch, GetsPublicArchivesAndReplacesOnesCutShort) {
  WSOL_NEEDS_TEST_DATA();
  serve_official_lists("CUB");
  run_ok(folder.path(), "seq 9000 > x && tar cf x.tar x");
  const auto archive = read_file(folder / "x.tar");
  server.serve("/CUBV2.tar", {"<html>Too many users have viewed or downloaded this file recently</html>"});
  const auto [status, output] = fetch("--dataset CUB --split val");
  EXPECT_EQ(status, 2);
  EXPECT_THAT(output, AllOf(HasSubstr("quota"), HasSubstr("Instead, get CUBV2.tar from")));
  EXPECT_THAT(files_in(folder / "dataset"), ElementsAre());
  server.serve("/CUBV2.tar", {archive});
  write_file(folder / "dataset/CUBV2.tar", archive.substr(0, 9000));
  EXPECT_EQ(fetch("--dataset CUB --split val").status, 0);
  EXPECT_EQ(read_file(folder / "dataset/CUBV2.tar"), archive);
}

TEST_F(Fetch, RefusesArchivesWithAnotherDigestAndSaysWhereTheOthersGo) {
  run_ok(folder.path(), "echo x > x && mkdir dataset && tar cf dataset/ILSVRC2012_img_val.tar x");
  server.serve("/imagenetv2-threshold0.7.tar.gz", {read_file(folder / "dataset/ILSVRC2012_img_val.tar")});
  const auto [status, output] = fetch("--dataset ImageNet");
  EXPECT_EQ(status, 2);
  EXPECT_THAT(output, AllOf(HasSubstr("log in, get ILSVRC2012_img_train.tar"), HasSubstr("its SHA-256 is"),
                            HasSubstr("ILSVRC2012_img_val.tar is damaged, or not the published file: its MD5 is")));
  EXPECT_THAT(files_in(folder / "dataset"), ElementsAre(folder / "dataset/ILSVRC2012_img_val.tar"));
}

TEST(FetchWeights, TrustsTheCertificatesThatTheEnvironmentNames) {
  const TemporaryFolder folder;
  write_file(folder / "site/timm/vgg16.tv_in1k/resolve/main/model.safetensors", std::string("\2\0\0\0\0\0\0\0{}", 10));
  // HttpServer has no TLS.
  write_file(folder / "server.py", R"(import http.server, os, ssl
server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("own.pem", "key.pem")
server.socket = context.wrap_socket(server.socket, server_side=True)
os.chdir("site")
print(server.server_port, flush=True)
server.serve_forever())");
  const auto output = run_ok(folder.path(), R"(set -e
      openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out own.pem
      mkfifo port; python3 server.py > port & trap "kill $!" EXIT; read -r port < port
      unset SSL_CERT_FILE CURL_CA_BUNDLE HF_HUB_CACHE HF_ASSETS_CACHE HF_HUB_OFFLINE HF_TOKEN HF_TOKEN_PATH
      export HF_ENDPOINT=https://127.0.0.1:$port no_proxy=127.0.0.1
      HF_HOME=a wsol_data fetch --architecture vgg16 && exit 1
      HF_HOME=b SSL_CERT_FILE=own.pem wsol_data fetch --architecture vgg16
      HF_HOME=c CURL_CA_BUNDLE=own.pem wsol_data fetch --architecture vgg16)");
  EXPECT_THAT(output, HasSubstr("certificate"));
  EXPECT_EQ(occurrences(output, "The weights timm/vgg16.tv_in1k are in"), 2);
}

}  // namespace
}  // namespace wsol::test
