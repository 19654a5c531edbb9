#include "exchange.hpp"

#include <ATen/ATen.h>

#include <cstring>
#include <thread>

namespace wsol::simulated {
namespace {

using Bytes = std::vector<std::uint8_t>;

/// A text that ends at a null byte, and then the tensor's values.
Bytes encode(const std::string& text, const at::Tensor& values) {
  Bytes bytes(text.c_str(), text.c_str() + text.size() + 1);
  const auto* data = static_cast<const std::uint8_t*>(values.const_data_ptr());
  bytes.insert(bytes.end(), data, data + values.nbytes());
  return bytes;
}

std::pair<std::string, at::Tensor> decode(const Bytes& bytes, const at::Tensor& like) {
  const auto text_end = std::ranges::find(bytes, 0);
  auto values = like.new_empty({(bytes.end() - text_end - 1) / like.element_size()});
  std::copy(text_end + 1, bytes.end(), static_cast<std::uint8_t*>(values.data_ptr()));
  return {{bytes.begin(), text_end}, values};
}

}  // namespace

Exchange::Exchange(c10::intrusive_ptr<c10d::Store> store, int rank, int size)
    : store_(std::move(store)), rank_(rank), size_(size) {}

bool Exchange::await(const std::string& key, const std::function<bool()>& gives_up) const {
  using namespace std::chrono_literals;
  for (auto pause = 50us; !store_->check({key}); pause = std::min(2 * pause, size_ * 1000us)) {
    if (gives_up()) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

bool Exchange::answer(const std::string& description, const at::Tensor& own, const Merge& merge,
                      const std::function<bool()>& gives_up) const {
  std::vector by_rank{own};
  std::string mismatch;
  for (int rank = 1; rank < size_; ++rank) {
    const auto key = c10::str(calls_, " from ", rank);
    if (!await(key, gives_up)) return false;
    const auto [theirs, values] = decode(store_->get(key), own);
    store_->deleteKey(key);
    by_rank.push_back(values);
    if (theirs != description) mismatch = c10::str(description, " on rank 0, and ", theirs, " on rank ", rank);
  }
  store_->deleteKey(c10::str(calls_ - 1));
  store_->set(c10::str(calls_), encode(mismatch, mismatch.empty() ? merge(by_rank) : own));
  return true;
}

std::optional<at::Tensor> Exchange::run(const std::string& description, const at::Tensor& own, const Merge& merge,
                                        const std::function<bool()>& gives_up) {
  ++calls_;
  const auto typed = c10::str(description, " in ", own.scalar_type());
  try {
    if (rank_ != 0) store_->set(c10::str(calls_, " from ", rank_), encode(typed, own));
    if (!(rank_ == 0 ? answer(typed, own, merge, gives_up) : await(c10::str(calls_), gives_up))) return std::nullopt;
    const auto [mismatch, merged] = decode(store_->get(c10::str(calls_)), own);
    TORCH_CHECK(mismatch.empty(), "simulated GPU: the ranks' collectives differ: ", mismatch);
    return merged;
  } catch (const c10::DistError&) {  // The root has gone, and its store. NCCL would go on waiting for it.
    while (!gives_up()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return std::nullopt;
  }
}

void Exchange::leave(const std::function<bool()>& gives_up) {
  if (rank_ != 0) {
    store_->set(c10::str(rank_, " has left"), Bytes{1});
    return;
  }
  for (int rank = 1; rank < size_; ++rank) await(c10::str(rank, " has left"), gives_up);
}

}  // namespace wsol::simulated
