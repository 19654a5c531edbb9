wsol_add_test(train TORCH SOURCES choices_test.cpp config_test.cpp frozen_features_test.cpp plan_test.cpp
              LINK wsol::check)
wsol_add_test(training_ranks TORCH SOURCES ranks_test.cpp LINK wsol::check RANKS 2 3)
