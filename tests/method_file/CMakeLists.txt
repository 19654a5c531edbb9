wsol_add_test(method_file SOURCES faults_test.cpp several_labels_test.cpp training_test.cpp ../end_to_end/workspace.cpp
              LINK wsol::shards wsol::eval wsol::run_files)
add_dependencies(method_file_test programs)
