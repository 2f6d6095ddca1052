#include <algorithm>

#include "core/fail.hpp"
#include "io/codecs.hpp"
#include "io/tiff/description.hpp"
#include "io/tiff/page.hpp"

namespace pixlane::io {
namespace {

/// MetaMorph's STK files have an entry in this tag for each page.
constexpr std::uint32_t metamorph_planes_tag = 33629;

class TiffReader final : public FrameReader {
 public:
  TiffReader(InputFile file, const ReadOptions& options)
      : descriptor_(file.for_random_access()),
        tiff_(descriptor_.get(), "r", file.name()),
        chosen_page_(options.page) {
    tiff_.check(true);
    metadata_.description.text = tiff_.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
    is_imagej_ = is_imagej(metadata_.description.text);
    survey();
    mark_alpha(format_, options, tiff_.name());
  }

 private:
  TiffPage current_page() { return {tiff_, is_imagej_}; }

  bool next_directory() {
    if (TIFFLastDirectory(tiff_.get()) != 0) return false;
    tiff_.check(TIFFReadDirectory(tiff_.get()) != 0);
    ++directory_;
    return true;
  }

  void rewind() {
    if (directory_ != 1) tiff_.check(TIFFSetDirectory(tiff_.get(), 0) != 0);
    directory_ = 1;
  }

  bool is_wanted() const {
    if (chosen_page_ != 0) return directory_ == chosen_page_;
    const auto kind = tiff_.field<std::uint32_t>(TIFFTAG_SUBFILETYPE);
    return (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0;
  }

  /// Checks every page now, so that a bad one does not end a long run.
  void survey() {
    if (TIFFLastDirectory(tiff_.get()) != 0) {
      survey_lone_directory();
    } else {
      survey_directories();
    }
    if (pages_ == 0) {
      fail(ErrorCode::unsupported, "{} has only {}; choose one with --page", tiff_.name(),
           chosen_page_ == 0 ? "thumbnails" : fmt::format("{} pages", directory_));
    }
    metadata_.frame_count = pages_ * frames_per_page_;
  }

  void survey_directories() {
    do {
      if (is_wanted()) admit(current_page());
    } while (directory_ != chosen_page_ && next_directory());
    metadata_.description.pages = chosen_page_ == 0 ? pages_ : 0;
    if (pages_ == 0) return;
    if (chosen_page_ == 0 && pages_ < directory_) {
      note(
          fmt::format("has thumbnails or masks, which were left out ({} of {} pages); --page "
                      "reads one",
                      directory_ - pages_, directory_));
    }
    const std::int64_t claimed = pages_by_description();
    if (chosen_page_ == 0 && claimed > directory_) {
      note(fmt::format("has {} pages, but its description counts {}", directory_, claimed));
    }
    rewind();
  }

  /// ImageJ and others may store a stack's pages one after another, with a directory for the first.
  void survey_lone_directory() {
    const TiffPage page = current_page();
    admit(page);
    const std::int64_t claimed = std::max<std::int64_t>(metamorph_planes(), pages_by_description());
    if (chosen_page_ > claimed) {
      fail(ErrorCode::unsupported, "{} has no page {}: it has {}", tiff_.name(), chosen_page_,
           claimed);
    }
    const std::int64_t last = chosen_page_ != 0 ? chosen_page_ : claimed;
    const std::uint64_t room = tiff_.size() - TIFFGetStrileOffset(tiff_.get(), 0);
    if (last > 1 && (page.compression != COMPRESSION_NONE || TIFFIsTiled(tiff_.get()) != 0 ||
                     room / page.stored_bytes() < static_cast<std::uint64_t>(last))) {
      fail(ErrorCode::io,
           "{} is truncated, or its description is wrong: it does not hold {} pages; --page 1 "
           "reads the first",
           tiff_.name(), claimed);
    }
    metadata_.description.pages = claimed;
    pages_ = chosen_page_ != 0 ? 1 : claimed;
    lone_page_bytes_ = page.stored_bytes();
  }

  std::int64_t pages_by_description() const {
    const Format& page = metadata_.description.format;
    return described_pages(metadata_.description.text, page.width * page.height * page.channels);
  }

  std::uint32_t metamorph_planes() const {
    const TIFFField* field = TIFFFindField(tiff_.get(), metamorph_planes_tag, TIFF_ANY);
    std::uint32_t count = 0;
    void* entries = nullptr;
    if (field != nullptr && TIFFFieldReadCount(field) == TIFF_VARIABLE2) {
      TIFFGetField(tiff_.get(), metamorph_planes_tag, &count, &entries);
    }
    return count;
  }

  void admit(const TiffPage& page) {
    check_extent(tiff_, page);
    if (pages_++ == 0) {
      format_ = page.orientation.turn(page.format);
      frames_per_page_ = page.frame_count();
      page_format_ = format_;
      read_metadata(page);
    }
    require_same_format(page);
    for (const std::string& text : page.notes) note(text);
    std::uint16_t count = 0;
    std::uint64_t* offsets = nullptr;
    if (TIFFGetField(tiff_.get(), TIFFTAG_SUBIFD, &count, &offsets) != 0 && count > 0) {
      note("has sub-images, such as the levels of a pyramid, which were left out");
    }
  }

  void require_same_format(const TiffPage& page) const {
    const Format format = page.orientation.turn(page.format);
    if (format == page_format_ && page.frame_count() == frames_per_page_) return;
    fail(ErrorCode::unsupported,
         "the pages of {} differ: page {} is {}, but the first is {}; read one with --page N",
         tiff_.name(), directory_, to_string(format), to_string(page_format_));
  }

  void note(const std::string& text) {
    const std::string line = tiff_.name() + ' ' + text;
    if (std::ranges::count(metadata_.notes, line) == 0) metadata_.notes.push_back(line);
  }

  void read_metadata(const TiffPage& page) {
    Format& described = metadata_.description.format;
    described = page.format;
    described.channels = page.samples;
    described.layout = page.is_planar ? Layout::planar : Layout::interleaved;
    metadata_.resampling.transposed = page.orientation.transpose;
    const auto unit = tiff_.field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    metadata_.resolution = {tiff_.field<float>(TIFFTAG_XRESOLUTION),
                            tiff_.field<float>(TIFFTAG_YRESOLUTION),
                            static_cast<Resolution::Unit>(std::clamp(unit - RESUNIT_NONE, 0, 2))};
    std::uint32_t bytes = 0;
    std::uint8_t* profile = nullptr;
    if (page.keeps_profile &&
        TIFFGetField(tiff_.get(), TIFFTAG_ICCPROFILE, &bytes, &profile) != 0) {
      metadata_.icc_profile.assign(profile, profile + bytes);
    }
  }

  void go_to_page(std::int64_t page) {
    if (lone_page_bytes_ != 0) {
      return tiff_.shift_reads((chosen_page_ != 0 ? chosen_page_ - 1 : page) * lone_page_bytes_);
    }
    if (page > 0) tiff_.check(next_directory());
    while (!is_wanted()) tiff_.check(next_directory());
  }

  bool read_frame(const MutableFrameView& frame, std::int64_t index) override {
    if (index == pages_ * frames_per_page_) return false;
    const auto part = static_cast<std::size_t>(index % frames_per_page_);
    if (part == 0) {
      go_to_page(index / frames_per_page_);
      const TiffPage page = current_page();
      require_same_format(page);  // The file may have changed since the survey.
      orientation_ = page.orientation;
      if (frames_per_page_ == 1 && orientation_.is_upright()) {
        decode_page(tiff_, page, {&frame, 1});
        return true;
      }
      decode_parts(page);
    }
    if (orientation_.is_upright()) {
      copy_samples(parts_[part], frame);
    } else {
      orientation_.turn(parts_[part], frame);
    }
    return true;
  }

  void decode_parts(const TiffPage& page) {
    parts_.clear();
    for (int part = 0; part < frames_per_page_; ++part) parts_.emplace_back(page.format);
    decode_page(tiff_, page, std::vector<MutableFrameView>(parts_.begin(), parts_.end()));
  }

  Descriptor descriptor_;
  TiffHandle tiff_;
  std::int64_t chosen_page_;
  bool is_imagej_ = false;
  std::int64_t directory_ = 1;  ///< The current one, counted as --page does.
  std::int64_t pages_ = 0;
  int frames_per_page_ = 1;
  std::uint64_t lone_page_bytes_ = 0;  ///< Not 0 if one directory serves all pages.
  Format page_format_;                 ///< format(), but for ReadOptions::alpha.
  Orientation orientation_;
  std::vector<Frame> parts_;  ///< The current page, if it must be turned or makes several frames.
};

}  // namespace

std::unique_ptr<FrameReader> make_tiff_reader(InputFile file, const ReadOptions& options) {
  return std::make_unique<TiffReader>(std::move(file), options);
}

}  // namespace pixlane::io
