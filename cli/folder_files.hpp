#pragma once

#include <string>
#include <vector>

#include "commands.hpp"

namespace pixlane::cli {

/// One file of a run into a folder.
struct FolderFile {
  std::string input;
  std::string output;
  std::string type = {};   ///< For WriteOptions, where the output's name does not tell.
  std::string error = {};  ///< Why it was skipped.
};

struct FolderFiles {
  std::vector<FolderFile> files;
  std::vector<std::string> not_images;
  std::vector<std::string> subfolders;  ///< Those that were not entered.
};

/// A shell's glob puts several files where the parser expects INPUT, OUTPUT and the first stages.
/// This moves them to `more_inputs`.
void gather_inputs(RunCommand& command);

/// Whether the command filters files into a folder.
bool is_folder_run(const RunCommand& command);

/// The inputs in order of name, each with its output. Throws if there is none, or if an output
/// would replace an input. Inputs that would share an output get an error.
FolderFiles list_files(const RunCommand& command);

}  // namespace pixlane::cli
