#include "soak/episode.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <random>
#include <thread>

#include "support/frames.hpp"

namespace pixlane::test {
namespace {

/// No two of as many frames in a row have the same contents.
constexpr std::size_t noise_offsets = std::size_t{1} << 17;

bool one_in(unsigned chances, std::mt19937& random) { return random() % chances == 0; }

/// Unmapping and mapping again tends to give the same address with other pages behind it, which
/// defeats anything that remembers an address.
Frame mapped_frame(const Format& format) {
  const std::size_t bytes = format.bytes();
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return {{format, pages}, {pages, [bytes](void* start) { munmap(start, bytes); }}};
}

/// It shares pages with its neighbours, and may be aligned only as its samples need.
Frame heap_frame(const Format& format, std::mt19937& random) {
  const std::size_t skipped = random() % 4 * sample_bytes(format.type);
  const std::shared_ptr<void> block(std::malloc(skipped + format.bytes()), std::free);
  if (!block) throw std::bad_alloc();
  return {{format, static_cast<std::byte*>(block.get()) + skipped}, block};
}

Frame any_frame(const Format& format, std::mt19937& random) {
  Format padded = format;
  if (one_in(3, random)) padded.width += 1 + random() % 40;
  const auto whole = std::make_shared<Frame>(one_in(3, random)   ? pooled_frame(padded)
                                             : one_in(2, random) ? mapped_frame(padded)
                                                                 : heap_frame(padded, random));
  return {whole->region({0, 0, format.width, format.height}), whole};
}

template <class Visitor>
void each_row(const Format& format, Visitor visit) {
  for (int plane = 0; plane < format.plane_count(); ++plane) {
    const std::size_t bytes = format.row_bytes(plane);
    const std::int64_t height = format.plane_size(plane).height;
    for (std::int64_t y = 0; y < height; ++y) visit(y, plane, bytes);
  }
}

/// A caller's input and output buffers.
class Buffers {
 public:
  /// Now and then frees them and allocates others. Fills the input, and poisons the output.
  FrameView prepare(const Episode& episode, Noise& noise, std::mt19937& random) {
    if (input.format().width == 0 || one_in(4, random)) reallocate(episode, random);
    each_row(output.format(), [&](std::int64_t y, int plane, std::size_t bytes) {
      std::memset(output.row(y, plane), 0xA5, bytes);
    });
    const FrameView contents = noise.next(input.format());
    copy_samples(contents, input);
    return contents;
  }

  Frame input;
  Frame output;

 private:
  void reallocate(const Episode& episode, std::mt19937& random) {
    input = output = {};
    if (one_in(32, random)) {
      constexpr std::array<std::size_t, 4> limits{0, 1 << 20, 16 << 20, 256 << 20};
      set_frame_pool_limit(limits.at(random() % limits.size()));
    }
    const Format& format = episode.formats[random() % episode.formats.size()];
    input = any_frame(format, random);
    const bool in_place = one_in(5, random);
    output = in_place ? input : any_frame(format, random);
  }
};

class Player {
 public:
  Player(const Episode& episode, Noise& noise)
      : episode_(episode),
        noise_(noise),
        pipeline_(episode.stages, episode.options),
        on_cpu_(episode.stages, {.device = "cpu", .threads = 1}) {}

  void run_frames(int frames, unsigned seed) {
    std::mt19937 random(seed);
    Buffers buffers;
    for (int frame = 0; frame < frames; ++frame) {
      const FrameView contents = buffers.prepare(episode_, noise_, random);
      check(contents, buffers.output, pipeline_.run(buffers.input, buffers.output));
    }
  }

  void stream_frames(unsigned seed) {
    std::mt19937 random(seed);
    // More than the stream holds, so that each is free again by its next turn.
    std::array<Buffers, StreamOptions{}.in_flight + StreamOptions{}.queue + 1> ring;
    std::vector<FrameView> contents(episode_.frames);
    Stream stream(pipeline_, [&](const StreamResult& result) {
      if (result.error) std::rethrow_exception(result.error);
      check(contents.at(result.index), result.output, result.report);
    });
    for (std::size_t frame = 0; frame < contents.size(); ++frame) {
      Buffers& buffers = ring.at(frame % ring.size());
      contents[frame] = buffers.prepare(episode_, noise_, random);
      stream.submit(buffers.input, buffers.output);
    }
    stream.flush();
  }

  int right_frames() const { return right_frames_; }

 private:
  /// Throws, so that an episode ends at its first wrong frame.
  void check(const FrameView& contents, const FrameView& output, const RunReport& report) {
    const Frame filtered = episode_.stages == "copy" ? Frame{} : on_cpu_(contents);
    const FrameView& expected = episode_.stages == "copy" ? contents : filtered;
    bool same = true;
    each_row(expected.format(), [&](std::int64_t y, int plane, std::size_t bytes) {
      same &= std::memcmp(output.row(y, plane), expected.row(y, plane), bytes) == 0;
    });
    if (!same) {
      throw std::runtime_error(fmt::format("{}; stride {}; {}",
                                           same_samples(output, expected).message(),
                                           output.plane(0).stride, to_string(report.transfer)));
    }
    if (report.device != episode_.options.device) {
      throw std::runtime_error("a frame ran on " + report.device);
    }
    ++right_frames_;
  }

  const Episode& episode_;
  Noise& noise_;
  Pipeline pipeline_;
  Pipeline on_cpu_;
  std::atomic<int> right_frames_ = 0;
};

template <class Action>
void report_what_throws(const Episode& episode, Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    ADD_FAILURE() << fmt::format("'{}' with transfer {} and caller {}: {}", episode.stages,
                                 episode.options.transfer, static_cast<int>(episode.caller),
                                 error.what());
  }
}

}  // namespace

Noise::Noise(std::size_t largest_frame_bytes)
    : words_(largest_frame_bytes / sizeof(std::uint64_t) + 1 + noise_offsets) {
  std::ranges::generate(words_, std::mt19937_64(1));
}

FrameView Noise::next(const Format& format) {
  // An odd step visits every offset, and keeps frames that follow each other far apart.
  constexpr std::size_t step = 40507;
  return {format, &words_[turn_++ * step % noise_offsets]};
}

int play(const Episode& episode, Noise& noise, unsigned seed) {
  int right_frames = 0;
  report_what_throws(episode, [&] {
    Player player(episode, noise);
    if (episode.caller == Caller::stream) {
      player.stream_frames(seed);
    } else {
      const int callers = episode.caller == Caller::several_threads ? 3 : 1;
      std::vector<std::jthread> threads;
      for (int caller = 0; caller < callers; ++caller) {
        threads.emplace_back([&, caller] {
          const int frames = (episode.frames + caller) / callers;
          report_what_throws(episode, [&] { player.run_frames(frames, seed + caller); });
        });
      }
    }
    right_frames = player.right_frames();
  });
  return right_frames;
}

}  // namespace pixlane::test
