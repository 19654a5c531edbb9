#pragma once

#include <cstdlib>

#include "end_to_end/workspace.hpp"

namespace wsol::test {

/// A workspace that has a copy of awkward.py as method.py.
class InPython : public Workspace {
 protected:
  static constexpr const char* method = " --method_file method.py ";

  void SetUp() override {
    const char* python = std::getenv("WSOL_TEST_PYTHON");
    if (python == nullptr) GTEST_SKIP() << "WSOL_TEST_PYTHON names no Python with PyTorch";
    ::setenv("WSOL_PYTHON", python, 1);
    write_method("", "");
  }

  /// awkward.py, with one part of its text replaced.
  void write_method(const std::string& part, const std::string& replacement) const {
    auto text = read_file(source_folder() / "tests/method_file/awkward.py");
    write_file(folder / "method.py", text.replace(text.find(part), part.size(), replacement));
  }

  static std::string train_method(int ranks, const std::string& name, const std::string& flags = "") {
    return train(ranks, name, method + ("--epochs 2 " + flags));
  }
};

}  // namespace wsol::test
