#include "folder_files.hpp"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <pixlane/stages.hpp>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/output_file.hpp"

namespace pixlane::cli {
namespace {

namespace fs = std::filesystem;

fs::file_type kind_of(const fs::path& path) {
  std::error_code error;
  return fs::status(path, error).type();
}

bool is_folder(const fs::path& path) { return kind_of(path) == fs::file_type::directory; }

bool is_missing(const fs::path& path) { return kind_of(path) == fs::file_type::not_found; }

bool names_folder(const std::string& path) {
  return path.ends_with('/') || (path != "-" && is_folder(path));
}

bool names_stage(const std::string& word) {
  const std::string name = word.substr(0, word.find(':'));
  static const std::vector<StageInfo> stages = describe_stages();
  return std::ranges::any_of(stages, [&](const StageInfo& stage) { return stage.name == name; });
}

/// The files that a quoted pattern matches, which may be more than a command line holds.
std::vector<std::string> expand_pattern(const std::string& pattern) {
  if (!is_missing(pattern) || pattern.find_first_of("*?[") == std::string::npos) return {pattern};
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  if (paths.empty()) fail(ErrorCode::io, "no file matches {}", quote(pattern));
  return paths;
}

class FolderLister {
 public:
  explicit FolderLister(const RunCommand& command) : command_(command) {}

  FolderFiles list() {
    std::vector<std::string> inputs = expand_pattern(command_.input);
    inputs.insert(inputs.end(), command_.more_inputs.begin(), command_.more_inputs.end());
    for (const fs::path input : inputs) {
      require(input != "-", "standard input has no name to give its output; name an output file");
      if (inputs.size() == 1 && is_folder(input)) {
        add_folder(input, command_.output);
      } else {
        add(input, command_.output);
      }
    }
    if (listed_.files.empty()) {
      fail(ErrorCode::io, "there is no image or video in {}{}", quote(command_.input),
           listed_.subfolders.empty() ? "" : "; give --recursive to enter its folders");
    }
    protect_inputs();
    mark_shared_outputs();
    return std::move(listed_);
  }

 private:
  void require_elsewhere(const fs::path& input_folder) const {
    require(!io::is_same_file(input_folder.empty() ? "." : input_folder, command_.output),
            "the output folder {} holds the inputs; name another", quote(command_.output));
  }

  void add_folder(const fs::path& folder, const fs::path& output_folder) {
    require_elsewhere(folder);
    std::error_code error;
    std::vector<fs::path> entries;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
      if (!entry->path().filename().string().starts_with('.')) entries.push_back(entry->path());
    }
    if (error) {
      listed_.files.push_back(
          {folder, "", "",
           fmt::format("cannot read {}: {}", quote(folder.string()), error.message())});
    }
    std::ranges::sort(entries);
    for (const fs::path& entry : entries) add(entry, output_folder);
  }

  void add(const fs::path& input, const fs::path& output_folder) {
    const fs::file_type kind = kind_of(input);
    if (kind == fs::file_type::directory) {
      if (io::is_same_file(input, command_.output)) return;
      // A link may lead back up.
      if (!command_.recursive || fs::is_symlink(input)) return listed_.subfolders.push_back(input);
      const fs::path name =
          input.has_filename() ? input.filename() : input.parent_path().filename();
      return add_folder(input, output_folder / (name == ".." ? "." : name));
    }
    // Opening a FIFO would wait for a writer.
    if (kind == fs::file_type::fifo || kind == fs::file_type::character) {
      return listed_.not_images.push_back(input);
    }
    require_elsewhere(input.parent_path());
    const bool has_extension = io::has_media_extension(input);
    std::string type = has_extension ? "" : type_in(input);
    if (!has_extension && type.empty()) return listed_.not_images.push_back(input);
    fs::path output = output_folder / input.filename();
    if (const std::string& chosen = command_.write.type; !chosen.empty()) {
      if (has_extension) output.replace_extension();
      output += chosen.starts_with('.') ? chosen : '.' + chosen;
      type = chosen;
    }
    listed_.files.push_back({input, output, type});
  }

  static std::string type_in(const std::string& path) {
    try {
      return io::type_by_signature(path);
    } catch (const Error&) {
      return "unreadable";  // Filtering it will report why.
    }
  }

  /// Links, or an input folder inside the output, can lead an output to an input.
  void protect_inputs() const {
    std::error_code error;
    std::unordered_set<std::string> existing;
    for (const FolderFile& file : listed_.files) {
      if (!is_missing(file.output)) existing.insert(fs::canonical(file.output, error));
    }
    existing.erase("");
    if (existing.empty()) return;
    for (const FolderFile& file : listed_.files) {
      require(!existing.contains(fs::canonical(file.input, error)),
              "an output would replace the input {}; name another folder", quote(file.input));
    }
  }

  void mark_shared_outputs() {
    std::unordered_map<std::string, FolderFile*> owners;
    for (FolderFile& file : listed_.files) {
      if (!file.error.empty()) continue;
      FolderFile*& owner = owners[fs::path(file.output).lexically_normal()];
      if (owner == nullptr) {
        owner = &file;
        continue;
      }
      for (const auto& [one, other] : {std::pair{owner, &file}, std::pair{&file, owner}}) {
        one->error = fmt::format("{} and {} would both become {}; rename one", quote(one->input),
                                 quote(other->input), quote(file.output));
      }
    }
  }

  const RunCommand& command_;
  FolderFiles listed_;
};

}  // namespace

void gather_inputs(RunCommand& command) {
  std::vector<std::string>& words = command.stages;
  const auto first_stage = std::ranges::find_if(words, names_stage);
  if (first_stage == words.begin() || first_stage == words.end()) return;
  const std::string output = *(first_stage - 1);
  if (!names_folder(output)) {
    require(is_missing(words.front()) || is_missing(command.output),
            "several inputs need an output folder, unlike {}; end a new folder's name with /",
            quote(output));
    return;  // More likely a misspelt stage.
  }
  command.more_inputs = {std::exchange(command.output, output)};
  command.more_inputs.insert(command.more_inputs.end(), words.begin(), first_stage - 1);
  words.erase(words.begin(), first_stage);
}

bool is_folder_run(const RunCommand& command) {
  return (command.input != "-" && is_folder(command.input)) || names_folder(command.output);
}

FolderFiles list_files(const RunCommand& command) {
  const std::string& output = command.output;
  require(names_folder(output) ||
              (output != "-" && is_missing(output) && !io::has_media_extension(output)),
          "{} is a folder, so the output must be one too, unlike {}", quote(command.input),
          quote(output));
  return FolderLister(command).list();
}

}  // namespace pixlane::cli
