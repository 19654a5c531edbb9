#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <optional>
#include <string>
#include <torch/csrc/distributed/c10d/Store.hpp>
#include <vector>

namespace wsol::simulated {

/// Carries one communicator's collectives through its rendezvous store, and finds those that differ between ranks.
class Exchange {
 public:
  using Merge = std::function<at::Tensor(const std::vector<at::Tensor>& by_rank)>;

  Exchange(c10::intrusive_ptr<c10d::Store> store, int rank, int size);

  /// What the root makes of every rank's flat CPU tensor, or nothing if `gives_up` first. Throws on every rank if their
  /// calls have different descriptions.
  std::optional<at::Tensor> run(const std::string& description, const at::Tensor& own, const Merge& merge,
                                const std::function<bool()>& gives_up);
  /// The root serves the store, so it stays until every rank has read its last answer.
  void leave(const std::function<bool()>& gives_up);

 private:
  bool await(const std::string& key, const std::function<bool()>& gives_up) const;
  bool answer(const std::string& description, const at::Tensor& own, const Merge& merge,
              const std::function<bool()>& gives_up) const;

  c10::intrusive_ptr<c10d::Store> store_;
  int rank_;
  int size_;
  std::int64_t calls_ = 0;
};

}  // namespace wsol::simulated
