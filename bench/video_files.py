"""Times `pixlane run` on a video, file to file, beside the ffmpeg command with its nearest filters.

All use libx264 with the same settings and copy the audio. They take turns, and every output is
checked. Each figure is a median, with the range of the runs.
"""

import argparse
import os
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

STAGES = (
    "bilateral:d=9,sigma_color=8%,sigma_space=3,on=luma",
    "blend:previous=0.3",
    "clahe:clip=2,smooth=0.9",
    "unsharp:sigma=1,amount=0.5",
)
DENOISE = "bilateral=sigmaS=3:sigmaR=0.08:planes=1,tmix=frames=2:weights='3 7'"
SHARPEN = "unsharp=5:5:0.5:5:5:0.5"
# FFmpeg has no CLAHE. Its histeq goes through RGB, so it is also timed with no contrast filter.
PEER_FILTERS = {
    "ffmpeg": f"{DENOISE},histeq,format=yuv420p,{SHARPEN}",
    "ffmpeg, no contrast filter": f"{DENOISE},{SHARPEN}",
}
FFMPEG = ("ffmpeg", "-nostdin", "-v", "error", "-y")


def make_clip(path: Path, size: str, frames: int) -> None:
    picture = f"testsrc2=s={size}:r=30,noise=alls=8:allf=t"
    sources = ["-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", "sine"]
    encoding = ["-t", str(frames / 30), "-pix_fmt", "yuv420p", "-preset", "veryfast"]
    subprocess.run([*FFMPEG, *sources, *encoding, path], check=True)


def contenders(tool: str, source: Path, output: Path, preset: str) -> dict[str, list[str]]:
    ours = [tool, "run", str(source), str(output), *STAGES, "-qy", "--device", "cpu"]
    commands = {"pixlane": [*ours, "--codec", "libx264", "--preset", preset, "--crf", "23"]}
    encoding = ["-c:v", "libx264", "-preset", preset, "-crf", "23", "-c:a", "copy"]
    for name, filters in PEER_FILTERS.items():
        filtering = ["-i", str(source), "-vf", filters, "-fps_mode", "passthrough"]
        commands[name] = [*FFMPEG, *filtering, *encoding, str(output)]
    return commands


def contents(path: Path) -> str:
    """Each stream's kind, size, pixel format and number of packets."""
    entries = "stream=codec_type,width,height,pix_fmt,nb_read_packets"
    probe = ["ffprobe", "-v", "error", "-count_packets", "-show_entries", entries, "-of", "csv"]
    return subprocess.check_output([*probe, path], text=True)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def spread(seconds: list[float]) -> str:
    return f"{statistics.median(seconds):.2f} ({min(seconds):.2f}-{max(seconds):.2f})"


def compare(commands: dict[str, list[str]], source: Path, output: Path, rounds: int) -> list[str]:
    """The cells of a table row for each contender."""
    expected = contents(source)
    wall: dict[str, list[float]] = {name: [] for name in commands}
    cpu: dict[str, list[float]] = {name: [] for name in commands}
    megabytes = {}
    for _ in range(rounds):
        for name, command in commands.items():
            cpu_start, start = children_cpu_seconds(), time.perf_counter()
            subprocess.run(command, check=True)
            wall[name].append(time.perf_counter() - start)
            cpu[name].append(children_cpu_seconds() - cpu_start)
            if (found := contents(output)) != expected:
                raise SystemExit(f"{name} wrote\n{found}but the input has\n{expected}")
            megabytes[name] = output.stat().st_size / 1e6
            output.unlink()
    return [f"{n} | {spread(wall[n])} | {spread(cpu[n])} | {megabytes[n]:.1f}" for n in commands]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", nargs="?", type=Path, help="8-bit 4:2:0; default: a noisy pattern")
    parser.add_argument("--tool", default="build/release/pixlane")
    parser.add_argument("--size", default="1920x1080", help="of the pattern")
    parser.add_argument("--frames", type=int, default=60, help="of the pattern")
    parser.add_argument("--presets", nargs="+", default=["ultrafast", "medium"])
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])

    with tempfile.TemporaryDirectory() as folder:
        source, output = options.input or Path(folder, "in.mp4"), Path(folder, "out.mp4")
        if options.input is None:
            make_clip(source, options.size, options.frames)
        print("| Preset | Command | Seconds | CPU seconds | Output, MB |\n|---|---|---|---|---|")
        for preset in options.presets:
            commands = contenders(options.tool, source, output, preset)
            for cells in compare(commands, source, output, options.rounds):
                print(f"| {preset} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
