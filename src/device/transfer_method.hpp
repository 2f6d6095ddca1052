#pragma once

#include <string_view>

namespace pixlane {

/// What carries rows between host and device memory.
enum class Link {
  driver,        ///< Its own copy calls: the copy engines, for pinned memory.
  kernel,        ///< A kernel that reads or writes pinned host memory in place.
  paced_kernel,  ///< The same with few stores in flight, which leaves an upload room on the link.
  map,           ///< The host, through a mapping of the device's buffer.
  host_pointer,  ///< A device copy from or to a buffer that wraps the host's rows.
};

/// The buffer that a frame is copied through on the host.
enum class Staging { none, pinned, write_combined };

/// One way to move a frame, in either direction. A back end lists its own; src/transfer runs them.
struct TransferMethod {
  std::string_view name;
  std::string_view summary;
  Link link = Link::driver;
  Staging staging = Staging::none;
  bool uses_pinned_frames = false;  ///< A frame that is pinned already is not staged.
  bool registers = false;           ///< Any other frame is pinned for the length of the trip.
  bool threaded = false;            ///< Stages slice by slice, on several threads.
};

}  // namespace pixlane
