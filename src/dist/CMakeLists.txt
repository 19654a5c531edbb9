wsol_add_library(dist
  SOURCES communicator.cpp group.cpp job.cpp roll_call.cpp
  PUBLIC wsol::core
  PRIVATE MPI::MPI_CXX)
