# Run at every build, with SOURCE and OUTPUT set. Rewrites OUTPUT only when the commit has changed.
set(commit "$Format:%h$") # Filled in by `git archive`.
if(commit MATCHES Format)
  execute_process(COMMAND git --git-dir=.git describe --always --dirty --abbrev=12 --exclude=*
                  WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT commit)
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "#define WSOL_COMMIT \"${commit}\"\n")
