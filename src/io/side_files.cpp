#include "io/side_files.hpp"

#include <filesystem>
#include <set>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/files.hpp"

namespace pixlane::io {

SideFiles::SideFiles(std::vector<SideOutput> outputs, const Metadata& metadata,
                     const WriteOptions& options, std::span<const Resampling> resamplings)
    : outputs_(std::move(outputs)) {
  std::set<std::filesystem::path> taken;
  for (const SideOutput& output : outputs_) {
    std::error_code ignored;
    const auto path =
        std::filesystem::weakly_canonical(std::filesystem::absolute(output.path, ignored), ignored);
    require(taken.insert(path).second, "write: two stages write {}", quote(output.path));
    WriteOptions own = options;
    own.overwrite = options.overwrite || output.overwrite;
    own.type.clear();
    if (!output_extension(output.path, own).starts_with("tif")) own.compression.clear();
    Metadata described = metadata;
    if (!resamplings.empty()) described.resampling = resamplings[writers_.size()];
    writers_.push_back(open_output(output.path, output.format, described, own));
  }
}

std::vector<Frame> SideFiles::allocate() const {
  std::vector<Frame> frames;
  for (const SideOutput& output : outputs_) frames.emplace_back(output.format);
  return frames;
}

void SideFiles::write(std::span<const Frame> frames, const video::Stamp& stamp) {
  for (std::size_t index = 0; index < writers_.size(); ++index)
    writers_[index]->write(frames[index], stamp);
}

void SideFiles::finish() {
  for (const auto& writer : writers_) writer->finish();
}

std::vector<std::string> SideFiles::notes() const {
  std::vector<std::string> all;
  for (const auto& writer : writers_) {
    all.insert(all.end(), writer->notes().begin(), writer->notes().end());
  }
  return all;
}

}  // namespace pixlane::io
