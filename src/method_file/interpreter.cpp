#include "interpreter.hpp"

#include <ATen/core/dispatch/Dispatcher.h>
#include <dlfcn.h>
#include <torch/version.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "wsol/core/files.hpp"

namespace wsol {

const std::map<std::string, std::string_view>& python_files();

namespace python {
namespace {

std::exception_ptr operators_failure;
void* library = nullptr;

constexpr const char* remedy =
    "Run the command with launch/run.sh, which provides one, or name in WSOL_PYTHON the Python whose PyTorch this "
    "program "
    "was built with";

/// What python/describe.py prints.
std::string describe_python() {
  ::setenv("WSOL_PYTHON", "python3", /*replace=*/0);
  ::setenv("WSOL_DESCRIBE", std::string(python_files().at("describe.py")).c_str(), 1);
  // NOLINTNEXTLINE(bugprone-command-processor): a fixed command, whose variables are quoted.
  std::FILE* pipe = ::popen(R"("$WSOL_PYTHON" -c "$WSOL_DESCRIBE" </dev/null)", "r");
  ::unsetenv("WSOL_DESCRIBE");
  if (pipe == nullptr) throw Error("cannot start a shell");
  std::string output;
  for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) output.push_back(static_cast<char>(byte));
  if (::pclose(pipe) != 0) {
    throw InputError("--method_file needs a Python with PyTorch, and {} does not run. {}", std::getenv("WSOL_PYTHON"),
                     remedy);
  }
  return output.substr(output.rfind("{\"executable\""));  // A site's start-up code may have printed before it.
}

/// Another build of the same release may lay its classes out differently, so the version is not enough.
void check_same_torch(const nlohmann::json& facts) {
  const std::string python = facts["executable"];
  const std::string version = facts["torch_version"];
  if (version.empty()) throw InputError("--method_file needs PyTorch, which {} lacks. {}", python, remedy);
  Dl_info loaded{};
  ::dladdr(::dlsym(RTLD_DEFAULT, "_ZN3c1010Dispatcher13realSingletonEv"), &loaded);
  std::error_code absent;
  if (fs::file_size(facts["torch_library"].get<std::string>(), absent) == fs::file_size(loaded.dli_fname)) return;
  throw InputError("{} has PyTorch {}, which is not the build of PyTorch {} that this program uses ({}). {}", python,
                   version, TORCH_VERSION, loaded.dli_fname, remedy);
}

template <typename Returned, typename... Arguments>
Returned call(const char* function, Arguments... arguments) {
  return reinterpret_cast<Returned (*)(Arguments...)>(::dlsym(library, function))(arguments...);
}

/// These functions are of Python's stable interface, so any release will do.
void load_interpreter(const nlohmann::json& facts, const std::string& program) {
  const std::string python = facts["executable"];
  const std::string path = facts["library"];
  library = path.empty() ? nullptr : ::dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) {
    throw InputError("cannot load the shared library of {}{}. Install libpython, or use conda's Python", python,
                     path.empty() ? "" : std::string(": ") + ::dlerror());
  }
  // Its own name leads Python to its virtual environment.
  call<void>("Py_SetProgramName", call<wchar_t*>("Py_DecodeLocale", python.c_str(), nullptr));
  call<void>("Py_InitializeEx", /*handles_signals=*/0);
  if (call<int>("PyRun_SimpleString", program.c_str()) != 0) {
    throw InputError("{} cannot import PyTorch; its traceback is above. {}", python, remedy);
  }
  call<void*>("PyEval_SaveThread");  // Each call from now on takes the interpreter's lock itself.
}

/// A backward pass that fails in Python leaves its exception raised, which would fail the next call too.
void forget_raised_error() {
  const int earlier = call<int>("PyGILState_Ensure");
  call<void>("PyErr_Clear");
  call<void>("PyGILState_Release", earlier);
}

}  // namespace

void start(const Communicator& world) {
  std::string description;
  world.on_root([&] { description = describe_python(); });
  const auto facts = nlohmann::json::parse(world.broadcast(description));
  world.together([&] {
    check_same_torch(facts);
    // Python takes Ctrl-C for itself unless it finds a handler there.
    const auto earlier = std::signal(SIGINT, [](int) { std::_Exit(128 + SIGINT); });
    load_interpreter(facts, fmt::format("{}\nstart({}, {})", python_files().at("start.py"),
                                        nlohmann::json(python_files()).dump(), world.is_root() ? "True" : "False"));
    std::signal(SIGINT, earlier);
  });
}

Answer ask(const std::string& function, nlohmann::json arguments, const std::vector<at::Tensor>& tensors) {
  static const auto bridge = c10::Dispatcher::singleton().findSchemaOrThrow("wsol::python", "");
  forget_raised_error();
  arguments["request"] = function;
  torch::jit::Stack stack{arguments.dump(), tensors};
  bridge.callBoxed(stack);
  if (const auto failure = std::exchange(operators_failure, nullptr)) std::rethrow_exception(failure);
  Answer answer{nlohmann::ordered_json::parse(stack[0].toStringRef()), stack[1].toTensorVector()};
  if (answer.facts.contains("refusal")) throw InputError("{}", answer.facts["refusal"].get<std::string>());
  // Not an Error, whose words would not be searched for a lack of memory.
  if (answer.facts.contains("exception")) {
    throw std::runtime_error("the method file raised an exception\n" + answer.facts["exception"].get<std::string>());
  }
  return answer;
}

at::Tensor on_behalf_of_python(const std::function<at::Tensor()>& work) {
  try {
    return work();
  } catch (const Error&) {
    operators_failure = std::current_exception();
    throw;
  }
}

}  // namespace python
}  // namespace wsol
