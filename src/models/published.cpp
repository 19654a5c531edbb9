#include "wsol/models/published.hpp"

#include "wsol/core/error.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/dist/communicator.hpp"
#include "wsol/fetch/hub.hpp"

namespace wsol {

Safetensors read_published_weights(const std::string& source, const Communicator& group) {
  const auto patient = group.with_timeout(0);  // A download takes as long as it takes.
  WeightFiles files;
  patient.on_root([&] { files = find_weight_files(source); });
  const auto from_root = [&](const auto& read) {
    std::string text;
    patient.on_root([&] { text = read(); });
    return patient.broadcast(std::move(text));
  };
  const auto count = [&](std::size_t on_root) { return std::stoul(patient.broadcast(std::to_string(on_root))); };

  Safetensors whole;
  const auto shard_count = count(files.tensors.size());
  for (std::size_t index = 0; index < shard_count; ++index) {
    const auto origin = from_root([&] { return files.tensors[index].string(); });
    auto shard = parse_safetensors(from_root([&] { return read_safetensors_bytes(origin); }), origin);
    whole.origin = shard_count == 1 ? origin : source;
    whole.metadata.merge(shard.metadata);
    whole.tensors.merge(shard.tensors);
    if (!shard.tensors.empty()) {
      throw InputError("{} holds {}, and so does another shard", origin, shard.tensors.begin()->first);
    }
    whole.owners.push_back(shard.owners.front());
  }
  for (auto remaining = count(files.settings.size()); remaining > 0; --remaining) {
    const auto name = from_root([&] { return files.settings.begin()->first; });
    whole.metadata[name] = from_root([&] { return read_text(files.settings.extract(name).mapped(), max_json_bytes); });
  }
  return whole;
}

}  // namespace wsol
