#include "fuzz/driver.hpp"
#include "wsol/core/checksum.hpp"
#include "wsol/core/files.hpp"
#include "wsol/train/checkpoint.hpp"

namespace {

/// With no checksum, so that mutations reach past it.
std::string sample(const std::string& header, const std::string& data) {
  const std::uint64_t size = header.size();
  return std::string(reinterpret_cast<const char*>(&size), sizeof size) + header + data;
}

void read_all(const wsol::fs::path& path) {
  const auto file = wsol::parse_safetensors(wsol::read_file(path), path);
  for (const auto& [name, tensor] : file.tensors) wsol::checksum(std::string(tensor.bytes));
  if (!file.metadata.empty()) wsol::as_checkpoint(file);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string tensors = R"("a":{"dtype":"F32","shape":[2,2],"data_offsets":[0,16]},)"
                              R"("b":{"dtype":"BF16","shape":[],"data_offsets":[16,18]}}                  )";
  const std::string metadata = R"({"__metadata__":{"format_version":"1","settings":"lr = 1\n","class_count":"3",)"
                               R"("epochs_done":"1","batches_done":"2","loss_sum":"0.5","data_fingerprint":"ab",)"
                               R"("history":"{\"epoch\":0,\"split\":\"val\",\"localization\":1}\n"},)";
  const std::string data(18, 'x');
  return wsol::fuzz::run(argc, argv,
                         {.samples = {sample("{" + tensors, data), sample(metadata + tensors, data)},
                          .words = {"[", "]", "{", "}", ",", "\"", "null", "F64", "\"shape\":", "\\n"},
                          .read = read_all});
}
