#pragma once

#include <memory>
#include <string>

#include "io/input_file.hpp"
#include "io/stream.hpp"

namespace pixlane::io {

/// Everything a writer starts from. files.cpp has checked that the type can hold the frames.
struct OutputRequest {
  const std::string& path;
  const Format& format;
  const Metadata& metadata;
  const WriteOptions& options;
};

std::unique_ptr<FrameReader> make_png_reader(InputFile file, const ReadOptions& options);
std::unique_ptr<FrameReader> make_jpeg_reader(InputFile file, const ReadOptions& options);
std::unique_ptr<FrameReader> make_npy_reader(InputFile file, const ReadOptions& options);
std::unique_ptr<FrameReader> make_y4m_reader(InputFile file, const ReadOptions& options);

std::unique_ptr<FrameWriter> make_png_writer(const OutputRequest& request);
std::unique_ptr<FrameWriter> make_jpeg_writer(const OutputRequest& request);
std::unique_ptr<FrameWriter> make_npy_writer(const OutputRequest& request);
std::unique_ptr<FrameWriter> make_y4m_writer(const OutputRequest& request);

}  // namespace pixlane::io
