pixlane_add_test(library_test
  equality_test.cpp
  random_cases.cpp)
