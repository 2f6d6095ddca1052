#pragma once

#include <fmt/core.h>

#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <vector>

#include "io/files.hpp"
#include "io/raw_frame.hpp"
#include "support/environment.hpp"

namespace pixlane::test {

inline std::string read_bytes(const std::string& path) {
  std::string bytes(std::filesystem::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

/// A frame's samples as a raw file would hold them.
inline std::string bytes_of(const FrameView& frame) {
  std::string bytes;
  io::for_each_run(frame, [&](const std::byte* run, std::size_t count) {
    bytes.append(reinterpret_cast<const char*>(run), count);
  });
  return bytes;
}

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

inline std::string random_bytes(std::size_t count, unsigned seed = 1) {
  std::minstd_rand random(seed);
  std::string bytes(count, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() >> 8);
  return bytes;
}

inline Frame frame_of_noise(const Format& format) {
  return Frame::copy_of(FrameView(format, random_bytes(format.bytes()).data()));
}

/// All of a file's frames.
struct Stack {
  Format format;
  io::Metadata metadata;
  std::string samples;
};

inline Stack read_stack(const std::string& path, const io::ReadOptions& options = {}) {
  const auto reader = io::open_input(path, options).reader;
  std::string samples;
  for (const Frame frame(reader->format()); reader->read(frame);) samples += bytes_of(frame);
  return {reader->format(), reader->metadata(), samples};
}

/// Replaces a file by one with `samples`, which are those of any number of frames.
inline void write_stack(const std::string& path, const Stack& stack,
                        io::WriteOptions options = {}) {
  options.overwrite = true;
  const auto writer = io::open_output(path, stack.format, stack.metadata, options);
  for (std::size_t at = 0; at < stack.samples.size(); at += stack.format.bytes()) {
    writer->write(FrameView(stack.format, &stack.samples[at]));
  }
  writer->finish();
}

/// A whole .npy file, spelled out so that it owes nothing to the writer under test.
inline std::string npy_file(const std::string& type, const std::string& shape,
                            const std::string& data, bool fortran_order = false) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n",
                                         type, fortran_order ? "True" : "False", shape);
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

/// A test with a folder of its own.
class FileTest : public testing::Test {
 protected:
  /// Writes a file and returns its path.
  std::string file(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
    return folder_ / name;
  }

  /// Counts hidden files too, so it shows a temporary file that was left behind.
  std::ptrdiff_t file_count() const {
    return std::distance(std::filesystem::directory_iterator(folder_.path()), {});
  }

  TemporaryFolder folder_;
};

}  // namespace pixlane::test
