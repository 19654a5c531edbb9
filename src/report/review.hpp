#pragma once

#include "wsol/core/files.hpp"
#include "wsol/report/report.hpp"

namespace wsol::report {

/// A whole page on a file that `predict` wrote, with its least certain images first. Neither the page nor the memory
/// that it takes grows with the number of images.
std::string review_page(const fs::path& predictions, const ReportOptions& options);

}  // namespace wsol::report
