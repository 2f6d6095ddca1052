#include "io/numbered.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/output_file.hpp"
#include "io/publication.hpp"

namespace pixlane::io {
namespace {

namespace fs = std::filesystem;

struct NamePattern {
  fs::path folder;
  std::string before;
  std::size_t digits = 0;
  std::string after;

  static std::optional<NamePattern> parse(const fs::path& path) {
    const std::string name = path.filename();
    for (std::size_t at = name.find('%'); at != std::string::npos; at = name.find('%', at + 1)) {
      const std::string_view rest = std::string_view(name).substr(at + 1);
      const bool is_padded = rest.size() > 2 && rest[0] == '0' && rest[1] > '0' && rest[1] <= '9';
      const std::size_t end = at + (is_padded ? 4 : 2);
      if (name[end - 1] != 'd') continue;
      if (std::isalpha(static_cast<unsigned char>(name[end])) != 0) continue;
      return NamePattern{path.parent_path(), name.substr(0, at),
                         static_cast<std::size_t>(is_padded ? rest[1] - '0' : 0), name.substr(end)};
    }
    return std::nullopt;
  }

  static NamePattern of(const std::string& path) {
    const std::optional<NamePattern> pattern = parse(path);
    if (!pattern) fail(ErrorCode::invalid_argument, "{} has no %d", quote(path));
    return *pattern;
  }

  std::string name(std::int64_t number) const {
    return fmt::format("{}{:0{}}{}", before, number, std::max<std::size_t>(digits, 1), after);
  }
  std::string path(std::int64_t number) const { return folder / name(number); }

  std::optional<std::int64_t> number_in(const std::string& text) const {
    if (!text.starts_with(before)) return std::nullopt;
    std::int64_t number = -1;
    std::from_chars(text.data() + before.size(), text.data() + text.size(), number);
    if (number < 0 || text != name(number)) return std::nullopt;
    return number;
  }

  /// Those of the files that exist, in order.
  std::vector<std::int64_t> numbers() const {
    std::vector<std::int64_t> found;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / ".", error)) {
      if (const auto number = number_in(entry.path().filename())) found.push_back(*number);
    }
    std::ranges::sort(found);
    return found;
  }
};

class NumberedReader final : public FrameReader {
 public:
  NumberedReader(const std::string& pattern, ReadOptions options)
      : names_(NamePattern::of(pattern)), numbers_(names_.numbers()), options_(std::move(options)) {
    if (numbers_.empty()) fail(ErrorCode::io, "no file matches {}", quote(pattern));
    first_ = open_input(names_.path(numbers_[0]), options_);
    format_ = first_.reader->format();
    metadata_ = first_.reader->metadata();
    metadata_.frame_count = std::ssize(numbers_);
    metadata_.video = {};
    const std::int64_t missing = numbers_.back() - numbers_.front() - (std::ssize(numbers_) - 1);
    if (missing != 0) {
      metadata_.notes.push_back(fmt::format("{} skips {} of the numbers from {} to {}",
                                            quote(pattern), missing, numbers_[0], numbers_.back()));
    }
  }

  const std::string& type() const { return first_.type; }

 private:
  bool read_frame(const MutableFrameView& frame, std::int64_t index) override {
    if (index == std::ssize(numbers_)) return false;
    const std::string path = names_.path(numbers_[index]);
    const auto image = index == 0 ? std::move(first_.reader) : open_input(path, options_).reader;
    if (image->format() != format_) {
      fail(ErrorCode::unsupported, "{} is {}, but the frames before it are {}", quote(path),
           to_string(image->format()), to_string(format_));
    }
    image->read(frame);
    if (image->read(frame)) fail(ErrorCode::unsupported, "{} holds several frames", quote(path));
    return true;
  }

  NamePattern names_;
  std::vector<std::int64_t> numbers_;
  ReadOptions options_;
  OpenedInput first_;
};

/// A hidden folder inside `parent`, which goes with its contents. So does a `parent` that was made
/// for it and has stayed empty.
class HiddenFolder {
 public:
  explicit HiddenFolder(const fs::path& parent) : path_(parent / ".pixlane-XXXXXX") {
    std::error_code error;
    if (!parent.empty() && fs::create_directory(parent, error)) made_ = parent;
    if (mkdtemp(path_.data()) == nullptr) {
      fail(ErrorCode::io, "cannot write in {}: {}", quote((parent / "").string()), system_cause());
    }
  }
  HiddenFolder(const HiddenFolder&) = delete;
  HiddenFolder& operator=(const HiddenFolder&) = delete;
  ~HiddenFolder() {
    std::error_code error;
    fs::remove_all(path_, error);
    if (!made_.empty()) rmdir(made_.c_str());
  }

  fs::path operator/(const std::string& name) const { return fs::path(path_) / name; }

 private:
  std::string path_;
  fs::path made_;
};

class NumberedWriter final : public FrameWriter {
 public:
  explicit NumberedWriter(const OutputRequest& request)
      : FrameWriter(request.format),
        names_(NamePattern::of(request.path)),
        old_numbers_(names_.numbers()),
        frame_format_(request.format),
        metadata_(request.metadata),
        options_(request.options),
        waiting_room_(names_.folder) {
    if (!old_numbers_.empty() && !options_.overwrite) {
      fail(ErrorCode::io, "{} exists; give -y to overwrite it",
           quote(names_.path(old_numbers_[0])));
    }
    metadata_.frame_count = 1;
    metadata_.array_axes = std::min(metadata_.array_axes, 3);
    metadata_.video = {};
    // Fails now, and under the name that the user knows, if the type cannot hold such frames.
    open_output(names_.path(1), frame_format_, metadata_, options_);
  }

 private:
  void write_frame(const FrameView& frame, std::int64_t index) override {
    const std::unique_ptr<FrameWriter> image =
        open_output(waiting_room_ / names_.name(index + 1), frame_format_, metadata_, options_);
    image->write(frame);
    image->finish();
    if (index == 0) notes_ = image->notes();
  }

  void commit(std::int64_t frame_count) override {
    if (!old_numbers_.empty() && old_numbers_.back() > frame_count) {
      notes_.push_back(fmt::format("older files go on up to {}, and were left as they are",
                                   quote(names_.path(old_numbers_.back()))));
    }
    Publication::schedule([this, frame_count] {
      for (std::int64_t number = 1; number <= frame_count; ++number) {
        const std::string path = names_.path(number);
        if (std::rename((waiting_room_ / names_.name(number)).c_str(), path.c_str()) != 0) {
          fail(ErrorCode::io, "cannot write {}: {}", quote(path), system_cause());
        }
      }
    });
  }

  NamePattern names_;
  std::vector<std::int64_t> old_numbers_;
  Format frame_format_;
  Metadata metadata_;
  WriteOptions options_;
  HiddenFolder waiting_room_;
};

}  // namespace

bool is_numbered(const std::string& path) {
  const std::optional<NamePattern> pattern = NamePattern::parse(path);
  return pattern && !NamePattern::parse(pattern->after);
}

bool is_one_of(const std::string& path, const std::string& pattern) {
  const std::optional<NamePattern> names = NamePattern::parse(pattern);
  return names && fs::path(path).parent_path() == names->folder &&
         names->number_in(fs::path(path).filename());
}

OpenedInput open_numbered_input(const std::string& pattern, const ReadOptions& options) {
  auto reader = std::make_unique<NumberedReader>(pattern, options);
  const std::string type = reader->type();
  return {std::move(reader), type};
}

std::unique_ptr<FrameWriter> make_numbered_writer(const OutputRequest& request) {
  return std::make_unique<NumberedWriter>(request);
}

}  // namespace pixlane::io
