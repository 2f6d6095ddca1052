pixlane_add_test(soak_test episode.cpp soak_test.cpp)
