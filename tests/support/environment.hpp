#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>

#include <pixlane/error.hpp>

namespace pixlane::test {

/// PIXLANE_TEST_DATA, or ../shared/data beside the checkout.
std::filesystem::path data_folder();

/// A new empty folder, removed with its contents at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// Whether `action` throws an Error of one line that contains `part`.
testing::AssertionResult fails_with(const std::string& part, const std::function<void()>& action);

}  // namespace pixlane::test

#define SKIP_WITHOUT_DATA()                                   \
  if (!std::filesystem::exists(pixlane::test::data_folder())) \
  GTEST_SKIP() << "no test data at " << pixlane::test::data_folder()
