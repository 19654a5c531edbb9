#pragma once

#include <ATen/core/Tensor.h>

#include <nlohmann/json.hpp>
#include <vector>

#include "wsol/dist/communicator.hpp"

/// Python inside this process. Nothing of it is needed to build or to start the program: its library is loaded on
/// demand, and its PyTorch then shares this program's LibTorch. So each side calls the other as an operator, and
/// tensors keep their memory and their autograd history.
namespace wsol::python {

/// Loads the Python that WSOL_PYTHON names, or else python3, and runs python/start.py. Only the root's prints. Throws
/// an InputError unless its PyTorch is the one that this program has loaded. Once in a process. Collective.
void start(const Communicator& world);

struct Answer {
  nlohmann::ordered_json facts;
  std::vector<at::Tensor> tensors;
};

/// Calls a function of python/bridge.py. What it raises is thrown with its traceback.
Answer ask(const std::string& function, nlohmann::json arguments, const std::vector<at::Tensor>& tensors = {});

/// For an operator that Python calls. If `work` throws, `ask` throws the same, whatever Python makes of it in between.
at::Tensor on_behalf_of_python(const std::function<at::Tensor()>& work);

}  // namespace wsol::python
