#include "support/environment.hpp"

#include <cstdlib>

namespace pixlane::test {

std::filesystem::path data_folder() {
  const char* chosen = std::getenv("PIXLANE_TEST_DATA");
  return chosen != nullptr ? chosen : PIXLANE_DEFAULT_TEST_DATA;
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "pixlane-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

testing::AssertionResult fails_with(const std::string& part, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::string message = error.what();
    if (message.find(part) != std::string::npos && message.find('\n') == std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the message was: " << message;
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace pixlane::test
