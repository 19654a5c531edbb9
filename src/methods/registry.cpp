#include "wsol/methods/registry.hpp"

#include <algorithm>

#include "wsol/core/error.hpp"

namespace wsol {

using MethodDeclaration = MethodInfo();
MethodDeclaration cam_method, has_method, acol_method, spg_method, adl_method, cutmix_method, fsl_method, tscam_method,
    sat_method, trilite_method, bas_method, probe_method;

std::vector<MethodInfo>& methods() {
  static std::vector all{cam_method(), has_method(),   acol_method(), spg_method(),     adl_method(), cutmix_method(),
                         fsl_method(), tscam_method(), sat_method(),  trilite_method(), bas_method(), probe_method()};
  return all;
}

const MethodInfo* method_from_file() {
  const auto found = std::ranges::find_if(methods(), [](const MethodInfo& method) { return method.file.has_value(); });
  return found == methods().end() ? nullptr : &*found;
}

const MethodInfo& find_method(const std::string& name) {
  const auto found = std::ranges::find(methods(), name, &MethodInfo::name);
  if (found == methods().end()) throw InputError("there is no method named {}", name);
  return *found;
}

}  // namespace wsol
