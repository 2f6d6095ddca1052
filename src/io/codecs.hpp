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

/// Applies ReadOptions::alpha to the frames of the file that messages call `name`.
void mark_alpha(Format& format, const ReadOptions& options, const std::string& name);

/// Whether a file that starts so is PBM, PGM, PPM, PAM or PFM.
bool is_pnm(std::string_view start);

std::unique_ptr<FrameReader> make_png_reader(InputFile file, const ReadOptions& options);
std::unique_ptr<FrameReader> make_jpeg_reader(InputFile file, const ReadOptions& options);
std::unique_ptr<FrameReader> make_tiff_reader(InputFile file, const ReadOptions& options);
std::unique_ptr<FrameReader> make_pnm_reader(InputFile file, const ReadOptions& options);
std::unique_ptr<FrameReader> make_npy_reader(InputFile file, const ReadOptions& options);
std::unique_ptr<FrameReader> make_y4m_reader(InputFile file, const ReadOptions& options);

std::unique_ptr<FrameWriter> make_png_writer(const OutputRequest& request);
std::unique_ptr<FrameWriter> make_jpeg_writer(const OutputRequest& request);
std::unique_ptr<FrameWriter> make_tiff_writer(const OutputRequest& request);
std::unique_ptr<FrameWriter> make_pnm_writer(const OutputRequest& request);
std::unique_ptr<FrameWriter> make_pam_writer(const OutputRequest& request);
std::unique_ptr<FrameWriter> make_npy_writer(const OutputRequest& request);
std::unique_ptr<FrameWriter> make_y4m_writer(const OutputRequest& request);

}  // namespace pixlane::io
