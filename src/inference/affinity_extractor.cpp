// The probe's seeds, from any method's transformer.
#include <ATen/ATen.h>

#include "wsol/inference/extractors.hpp"
#include "wsol/methods/affinity.hpp"
#include "wsol/models/inspection.hpp"

namespace wsol {

ExtractorInfo affinity_extractor() {
  const auto extract = [](const Method& method, const Inputs& inputs, const std::string& /*layer*/) {
    const Inspection inspection({.keeps_last_heads = true});
    const auto logits = method.predict(inputs).logits;
    return Prediction{logits,
                      seed_maps(patches_of({inspection.last_queries, inspection.last_keys}, inspection.as_grid))};
  };
  return {"affinity", extract, ability::tokens, /*needs_logits=*/false, /*default_layer_from_end=*/-1};
}

}  // namespace wsol
