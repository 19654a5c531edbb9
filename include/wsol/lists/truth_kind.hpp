#pragma once

namespace wsol {

enum class TruthKind { none, boxes, masks };

}  // namespace wsol
