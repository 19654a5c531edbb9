#include "wsol/method_file/method_file.hpp"

#include <algorithm>
#include <limits>

#include "interpreter.hpp"
#include "python_method.hpp"
#include "wsol/core/checksum.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/train/config.hpp"

namespace wsol {
namespace {

MethodFlag flag_of_setting(const std::string& name, const nlohmann::ordered_json& fallback) {
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  MethodFlag flag{name, 0, "a setting of the method file", -unbounded, unbounded, fallback.is_number_integer()};
  if (fallback.is_number()) flag.default_value = fallback;
  if (fallback.is_boolean()) flag.other_default = fallback.get<bool>();
  if (fallback.is_string()) flag.other_default = fallback.get<std::string>();
  return flag;
}

void refuse_taken_names(const MethodInfo& method) {
  TrainConfig unused;
  Flags flags;
  unused.add_flags(flags);
  const auto is_taken = [taken = flags.values()](const MethodFlag& flag) { return taken.contains(flag.name); };
  if (std::ranges::count(methods(), method.name, &MethodInfo::name) > 0 ||
      std::ranges::count(architecture_names(), method.name) > 0 || std::ranges::any_of(method.flags, is_taken)) {
    throw InputError("{} is the name of a built-in method, backbone or flag; give the class in {} another", method.name,
                     method.file->path);
  }
}

/// Of the text alone, so that an editor's line ends and byte order mark change nothing.
std::uint64_t checksum_of_source(const fs::path& path, std::uint64_t seed) {
  auto text = path.extension() == ".so" ? read_file(path) : read_text(path);
  std::erase(text, '\r');
  return checksum(text, seed);
}

MethodInfo run_file(const fs::path& path, bool may_differ) {
  MethodFile file{.path = path, .text = read_file(path), .may_differ = may_differ};
  auto digest = checksum_of_source(path, 0);
  const auto facts = python::ask("load", {{"path", fs::absolute(path).lexically_normal()}}).facts;
  for (const std::string imported : facts["files"]) digest = checksum_of_source(imported, digest);
  file.checksum = fmt::format("{:016x}", digest);

  auto method = taking_several_labels({facts["name"], make_python_method});
  for (const auto& [setting, fallback] : facts["settings"].items()) {
    method.flags.push_back(flag_of_setting(method.name + "_" + setting, fallback));
  }
  for (const auto& [setting, line] : facts["space"].items()) file.space[method.name + "_" + setting] = line;
  method.file = std::move(file);
  refuse_taken_names(method);
  return method;
}

}  // namespace

std::vector<std::string> load_method_file(std::span<const std::string> arguments, const Communicator& world) {
  std::vector<std::string> own;
  std::vector<std::string> others;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto name = arguments[i].substr(0, arguments[i].find('='));
    const bool is_own = name == "--method_file" || name == "--allow_edited_method";
    (is_own ? own : others).push_back(arguments[i]);
    const bool value_follows = name == arguments[i] && i + 1 < arguments.size() && !arguments[i + 1].starts_with('-');
    if (is_own && value_follows) own.push_back(arguments[++i]);
  }
  if (own.empty()) return others;
  fs::path path;
  bool may_differ = false;
  Flags flags;
  flags.add("method_file", &path, "");
  flags.add("allow_edited_method", &may_differ, "");
  flags.apply(flags.parse(own));
  if (path.empty()) throw InputError("--allow_edited_method needs a --method_file");

  world.together([&] { read_text(path); });  // Before Python takes seconds to start.
  python::start(world);
  MethodInfo method;
  world.together([&] { method = run_file(path, may_differ); });
  if (world.any(world.broadcast(method.file->checksum) != method.file->checksum)) {
    throw InputError("the ranks read different versions of {}; start the job again", path);
  }
  methods().push_back(std::move(method));
  return others;
}

}  // namespace wsol
