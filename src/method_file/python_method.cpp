#include "python_method.hpp"

#include <ATen/ATen.h>
#include <torch/library.h>

#include "interpreter.hpp"
#include "wsol/models/batch_norm.hpp"

namespace wsol {
namespace {

/// Of the step under way, for the operators that Python calls.
const Pass* current_pass = nullptr;

at::Tensor batch_norm_of_step(const at::Tensor& input, const at::Tensor& scale, const at::Tensor& shift,
                              const at::Tensor& running_mean, const at::Tensor& running_variance, double momentum,
                              double epsilon) {
  return python::on_behalf_of_python([&] {
    const c10::impl::ExcludeDispatchKeyGuard without_autocast(c10::autocast_dispatch_keyset);
    return batch_norm(input.contiguous(input.suggest_memory_format()),
                      {scale, shift, running_mean, running_variance, epsilon, momentum}, *current_pass);
  });
}

/// N x `count` random int16, on the device of the N `samples`. A row follows its sample to whichever rank holds it.
at::Tensor sample_noise(const at::Tensor& samples, std::int64_t count, std::int64_t call) {
  const auto words = (count + 3) / 4;
  const auto noise = at::empty({samples.size(0), 4 * words}, at::kShort);
  for (std::int64_t sample = 0; sample < samples.size(0); ++sample) {
    auto random = current_pass->sample_random(fmt::format("dropout {}", call), sample);
    std::generate_n(static_cast<std::uint64_t*>(noise.data_ptr()) + (sample * words), words,
                    [&] { return random.bits(); });
  }
  return upload(noise, samples.device()).narrow(1, 0, count).contiguous();
}

TORCH_LIBRARY(wsol, library) {
  library.def("python(str request, Tensor[] tensors) -> (str, Tensor[])");
  library.def("batch_norm", batch_norm_of_step);
  library.def("sample_noise", sample_noise);
}

class PythonMethod : public Method {
 public:
  explicit PythonMethod(const MethodSetup& setup) {
    const auto& config = setup.config();
    auto settings = nlohmann::json::object();
    for (const auto& flag : find_method(config.wsol_method).flags) {
      std::visit([&](const auto& value) { settings[flag.name.substr(config.wsol_method.size() + 1)] = value; },
                 config.method_values.at(flag.name));
    }
    const auto& root = setup.root();
    const auto built = python::ask(
        "build", {{"network", number_}, {"classes", setup.class_count()}, {"settings", settings}, {"seed", root.seed}},
        {at::empty({0}, root.options)});
    const std::map<std::string, Role> roles{
        {"features", Role::features}, {"classifier", Role::classifier}, {"buffer", Role::buffer}};
    for (std::size_t i = 0; i < built.tensors.size(); ++i) {
      const std::string name = built.facts["names"][i];
      const auto role = roles.at(built.facts["roles"][i]);
      // All but the head counts as the trunk, which --init_from keeps for other classes too.
      root.weights->push_back({name, role == Role::classifier ? "" : name, role, built.tensors[i]});
    }
  }
  PythonMethod(const PythonMethod&) = delete;
  PythonMethod& operator=(const PythonMethod&) = delete;
  ~PythonMethod() override { python::ask("forget", {{"network", number_}}); }

  at::Tensor loss(const Inputs& inputs, const Pass& pass) const override {
    current_pass = &pass;
    const bool has_peers = pass.group.size() > 1;
    const auto answer = python::ask("loss",
                                    {{"network", number_},
                                     {"seed", RandomStream(pass.seed, "python", {pass.step, pass.group.rank()}).bits()},
                                     {"batch_size", pass.batch_size},
                                     {"is_alone", !pass.syncs_batch_norm || (!has_peers && pass.norm_group_size == 0)},
                                     {"statistics_cross", pass.syncs_batch_norm && has_peers && pass.share_unit == 1}},
                                    {inputs.images, inputs.labels});
    terms_.clear();
    for (std::size_t i = 0; i + 1 < answer.tensors.size(); ++i) {
      terms_.push_back({answer.facts["names"][i], answer.tensors[i].detach()});
    }
    return answer.tensors.back();
  }

  std::vector<LossTerm> finish_step() const override {
    python::ask("finish_step", {{"network", number_}});
    return terms_;
  }

  Prediction predict(const Inputs& inputs) const override {
    const auto answer = python::ask("predict", {{"network", number_}}, {inputs.images});
    const auto maps_for = [all = answer.tensors[1]](const at::Tensor& labels) {
      if (all.size(1) == 1) return all;
      return all.gather(1, labels.view({-1, 1, 1, 1}).expand({-1, 1, all.size(2), all.size(3)}));
    };
    return {answer.tensors[0], maps_for(inputs.labels), maps_for};
  }

 private:
  static inline std::int64_t networks_made = 0;
  std::int64_t number_ = networks_made++;
  mutable std::vector<LossTerm> terms_;
};

}  // namespace

std::unique_ptr<Method> make_python_method(const MethodSetup& setup) { return std::make_unique<PythonMethod>(setup); }

}  // namespace wsol
