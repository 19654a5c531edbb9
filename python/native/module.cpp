#include "bindings.hpp"
#include "wsol/core/checksum.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"

namespace wsol {
namespace python {
namespace {

/// File names and ids need not be UTF-8.
nb::object text_of(std::string_view bytes) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the length is given.
  return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace"));
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const auto* name = error.status() == Status::bad_input ? "InputError" : "Error";
    const nb::object type = nb::module_::import_("wsol_dist._errors").attr(name);
    PyErr_SetObject(type.ptr(), text_of(error.what()).ptr());
  }
}

}  // namespace
}  // namespace python

/// What the programs would print as a warning is one of Python's.
void log::write(Level level, std::string_view line) {
  if (level == Level::info) return;
  const nanobind::gil_scoped_acquire gil;
  nanobind::module_::import_("warnings").attr("warn")(python::text_of(line));
}

}  // namespace wsol

NB_MODULE(_native, module) {
  using namespace wsol::python;
  nb::set_leak_warnings(false);  // Other libraries keep tracebacks, and so our objects, until after the last check.
  nb::register_exception_translator(translate_error);
  module.attr("version") = WSOL_VERSION;
  module.def("checksum", [](const InputArray<std::uint8_t, 1>& bytes, std::uint64_t seed) {
    return wsol::checksum(std::as_bytes(values_of(bytes)), seed);
  });
  bind_results(module);
  bind_evaluator(module);
  bind_lists(module);
  bind_reference(module);
}
