#include <netinet/in.h>
#include <sys/socket.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "cli/video_tool.hpp"
#include "io/descriptor.hpp"

namespace pixlane::test {
namespace {

/// Answers every request on a loopback port with the same bytes.
class LoopbackServer {
 public:
  explicit LoopbackServer(const std::string& body)
      : reply_(fmt::format("HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n{}", body.size(), body)),
        socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    EXPECT_EQ(bind(socket_.get(), generic, size), 0);
    EXPECT_EQ(listen(socket_.get(), 4), 0);
    getsockname(socket_.get(), generic, &size);
    url_ = fmt::format("http://127.0.0.1:{}/clip.ts", ntohs(address.sin_port));
    thread_ = std::thread([this] { serve(); });
  }
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;
  ~LoopbackServer() {
    shutdown(socket_.get(), SHUT_RDWR);
    thread_.join();
  }

  const std::string& url() const { return url_; }
  int connections() const { return connections_; }

 private:
  void serve() {
    while (true) {
      const io::Descriptor client(accept(socket_.get(), nullptr, nullptr));
      if (!client.is_open()) return;
      ++connections_;
      std::string request(4096, '\0');
      recv(client.get(), request.data(), request.size(), 0);
      send(client.get(), reply_.data(), reply_.size(), MSG_NOSIGNAL);
    }
  }

  std::string reply_;
  io::Descriptor socket_;
  std::string url_;
  std::atomic<int> connections_ = 0;
  std::thread thread_;
};

using VideoFaults = VideoTool;

TEST_F(VideoFaults, OnlyAUrlFromTheUserReachesTheNetwork) {
  make_clip("clip.ts");
  const LoopbackServer server(read_bytes(folder_ / "clip.ts"));
  const auto playlist = [&](const std::string& segment) {
    file("list.m3u8",
         "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + segment + "\n#EXT-X-ENDLIST\n");
  };
  const std::string run = "unset http_proxy; pixlane run -y ";
  playlist(server.url());
  expect_failure(run + "list.m3u8 out.mp4 copy", 1, "not allowed");
  file("list.mp4", "ffconcat version 1.0\nfile '" + server.url() + "'\n");
  expect_failure(run + "list.mp4 out.mp4 copy", 1, "not allowed");
  expect_failure("cat list.mp4 | { " + run + "- out.mp4 copy; }", 1, "not allowed");
  EXPECT_EQ(server.connections(), 0);

  playlist("clip.ts");
  output_of(run + "list.m3u8 local.y4m copy && pixlane run " + server.url() + " remote.y4m copy");
  EXPECT_GE(server.connections(), 1);
  EXPECT_TRUE(joined(frames_in(folder_ / "remote.y4m")) == decoded("clip.ts"));
  EXPECT_EQ(frames_in(folder_ / "local.y4m").size(), 10);
}

TEST_F(VideoFaults, ANameIsOnlyAName) {
  make_clip("in.mp4");
  output_of(
      "cp in.mp4 a:b.mp4 && cp in.mp4 mislabelled.png && pixlane run a:b.mp4 concat:c.MP4 copy &&"
      "pixlane run mislabelled.png 100%done.mp4 copy");
  EXPECT_EQ(probe("concat:c.MP4", "stream=nb_frames"), "10\n");
  EXPECT_EQ(probe("100%done.mp4", "stream=nb_frames"), "10\n");
}

TEST_F(VideoFaults, BadInputIsNamedAndLeavesNoOutput) {
  make_clip(
      "-an index_last.mp4 -pix_fmt yuv420p -movflags faststart index_first.mp4 "
      "-pix_fmt yuv420p whole.mkv -vn sound.mp4");
  const auto refuses = [&](const std::string& bytes, const std::string& cause) {
    file("bad.mp4", bytes);
    expect_failure("pixlane run bad.mp4 out.mp4 copy", 1, cause);
  };
  const auto cut = [&](const std::string& name) {
    const std::string whole = read_bytes(folder_ / name);
    return whole.substr(0, name == "index_last.mp4" ? whole.size() / 2 : whole.size() - 1000);
  };
  refuses("", "is empty");
  refuses(std::string(5000, 'a'), "is not a PNG");
  refuses(read_bytes(folder_ / "sound.mp4"), "holds no video");
  refuses(cut("index_last.mp4"), "truncated or damaged: moov atom not found");
  for (const std::string name : {"index_first.mp4", "whole.mkv"}) {
    refuses(cut(name), "truncated");
    expect_failure("cat bad.mp4 | pixlane run - out.mp4 copy --no-audio", 1, "--salvage");
    EXPECT_TRUE(contains(messages_of("pixlane run -y bad.mp4 part.y4m copy --salvage"), "damaged"));
    EXPECT_GE(frames_in(folder_ / "part.y4m").size(), 5);
  }
}

TEST_F(VideoFaults, AChangeOfSizeIsRefusedAndTheFirstPartCanBeHad) {
  make_clip("-an small.h264");
  make_clip("-an large.h264", "96x64");
  output_of("cat small.h264 large.h264 >both.h264");
  expect_failure("pixlane run both.h264 out.mp4 copy", 1,
                 "from 64x48 yuv420 u8 to 96x64 yuv420 u8 at frame 11; --frames 10");
  output_of("pixlane run both.h264 out.mp4 copy --frames 10");
  EXPECT_EQ(probe("out.mp4", "stream=nb_frames"), "10\n");
}

TEST_F(VideoFaults, AFullDiskOrTheInputAsOutputLosesNothing) {
  make_clip("in.mp4");
  const std::string before = read_bytes(folder_ / "in.mp4");
  output_of("ln -s in.mp4 link.mp4; echo old >old.mkv");
  expect_failure("pixlane run in.mp4 /dev/full copy --format mkv", 1, "No space left");
  expect_failure("ulimit -f 4; pixlane run in.mp4 old.mkv copy -y --device cpu", 1, "too large");
  expect_failure("pixlane run in.mp4 old.mkv copy", 1, "give -y");
  expect_failure("pixlane run in.mp4 link.mp4 copy -y", 2, "is the input");
  expect_failure("pixlane run - in.mp4 copy -y <in.mp4", 2, "is the input");
  EXPECT_TRUE(read_bytes(folder_ / "in.mp4") == before);
  EXPECT_EQ(read_bytes(folder_ / "old.mkv"), "old\n");
}

TEST_F(VideoFaults, ASignalLeavesAPlayableFile) {
  // More than a pipe holds, so the tool has started on the frames once all have been sent.
  make_clip("-an in.y4m", "640x480");
  for (const int signal_number : {SIGINT, SIGTERM}) {
    const auto inherited = std::signal(signal_number, SIG_DFL);
    // The pipe stays open and silent until the file is there.
    const Outcome outcome = shell(fmt::format(
        "rm -f out.mp4; {{ cat in.y4m; kill -{} $(cat pid)\n"
        "  for try in $(seq 3000); do [ -e out.mp4 ] && break; sleep 0.01; done\n"
        "}} | sh -c 'echo $$ >pid; exec \"$0\" run - out.mp4 copy --preset ultrafast' \"$PIXLANE\";"
        "exit $?",
        signal_number));
    std::signal(signal_number, inherited);
    EXPECT_EQ(outcome.status, 128 + signal_number) << outcome.err;
    const std::size_t frames = decoded("out.mp4").size() / (640 * 480 * 3 / 2);
    EXPECT_GE(frames, 7);
    EXPECT_TRUE(contains(outcome.err, fmt::format("'out.mp4' holds the first {} frames", frames)));
  }
}

}  // namespace
}  // namespace pixlane::test
