#include "pipeline.hpp"

#include <nanobind/stl/string.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <optional>

#include <pixlane/stream.hpp>

#include "arrays.hpp"
#include "bindings.hpp"
#include "core/cpu_limits.hpp"
#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "engine/engine.hpp"
#include "released_gil.hpp"
#include "stages.hpp"

namespace pixlane::python {
namespace {

/// A larger image keeps every thread busy by itself.
constexpr std::size_t most_side_by_side_bytes = 1 << 20;

/// Whether writing one image of `target` may spoil another of `source`. The library takes care of
/// an image that overlaps its own result.
bool images_collide(const Stack& source, const Stack& target) {
  const Array& from = source.array();
  const Array& to = target.array();
  const bool is_in_place =
      from.data == to.data && from.strides == to.strides && source.format() == target.format();
  return source.count() > 1 && !is_in_place && from.may_share_memory(to);
}

void filter_image(const NativePipeline& native, const Image& image, const Image& result) {
  const Frame input = image.readable(native.options.threads);
  if (const auto output = result.view()) {
    native.pipeline.run(input, *output);
    return;
  }
  const Frame output(result.format);
  native.pipeline.run(input, output);
  copy_image(Image::of(output), result, native.options.threads);
}

/// Calls `filter` with each index below `count`, for images of up to `bytes`, several at a time
/// where that is faster.
void for_each_image(const Options& options, std::int64_t count, std::size_t bytes,
                    FunctionRef<void(int)> filter) {
  require(count <= std::numeric_limits<int>::max(), "{} images are too many for one call", count);
  int at_once = 1;
  if (count > 1 && engine::DeviceName::parse(options.device).has_own_memory()) {
    at_once = std::min(StreamOptions{}.in_flight, threads_to_use(options.threads));
  } else if (count > 1 && bytes <= most_side_by_side_bytes) {
    at_once = threads_to_use(options.threads);
  }
  parallel_for(static_cast<int>(count), at_once, [&](int index, int /*worker*/) { filter(index); });
}

/// One NumPy array on its way through a pipeline. It is made and destroyed with the GIL.
class HostCall {
 public:
  HostCall(const NativePipeline& native, nb::handle image, nb::handle out, nb::handle axes,
           nb::handle alpha)
      : native_(native),
        input_(image, "the image"),
        source_(stack_of(input_.array(), axes, alpha)),
        packed_(source_.like(native.pipeline.output_format(source_.format()))),
        result_(out.is_none() ? allocate_array(packed_.array()) : nb::borrow(out)),
        output_(result_, "out") {
    check_out(output_.array(), packed_.array());
    require(!output_.is_read_only(), "out is read-only");
  }

  const nb::object& result() const { return result_; }
  std::size_t bytes() const { return source_.array().bytes(); }

  /// Needs no GIL.
  void run() const {
    const Stack target = packed_.held_by(output_.array());
    std::vector<Frame> saved;
    if (images_collide(source_, target)) {
      for (std::int64_t index = 0; index < source_.count(); ++index) {
        copy_image(source_.at(index), Image::of(saved.emplace_back(source_.format())),
                   native_.options.threads);
      }
    }
    for_each_image(native_.options, source_.count(), source_.format().bytes(), [&](int index) {
      filter_image(native_, saved.empty() ? source_.at(index) : Image::of(saved[index]),
                   target.at(index));
    });
  }

 private:
  const NativePipeline& native_;
  BorrowedArray input_;
  Stack source_;
  Stack packed_;
  nb::object result_;
  BorrowedArray output_;
};

nb::object run_on_host(const NativePipeline& native, nb::handle image, nb::handle out,
                       nb::handle axes, nb::handle alpha) {
  const HostCall call(native, image, out, axes, alpha);
  {
    const ReleasedGil released;
    call.run();
  }
  return call.result();
}

nb::list run_batch(const NativePipeline& native, const nb::list& images, nb::handle axes,
                   nb::handle alpha) {
  std::deque<HostCall> calls;
  nb::list results;
  std::size_t largest = 0;
  for (const nb::handle image : images) {
    results.append(calls.emplace_back(native, image, nb::none(), axes, alpha).result());
    largest = std::max(largest, calls.back().bytes());
  }
  {
    const ReleasedGil released;
    for_each_image(native.options, std::ssize(calls), largest,
                   [&](int index) { calls[index].run(); });
  }
  return results;
}

std::string warm_up(const NativePipeline& native, nb::handle image, nb::handle axes,
                    nb::handle alpha) {
  const BorrowedArray input(image, "the image");
  const Stack source = stack_of(input.array(), axes, alpha);
  require(source.count() > 0, "the array holds no image to warm up on");
  const ReleasedGil released;
  return native.pipeline.warm_up(source.at(0).readable(native.options.threads)).device;
}

/// A copy in pooled memory where it is large, made by several threads.
nb::object snapshot(const NativePipeline& native, nb::handle image, nb::handle axes) {
  const BorrowedArray input(image, "the image");
  const Stack source = stack_of(input.array(), axes);
  nb::object copy = allocate_array(source.like(source.format()).array());
  const BorrowedArray output(copy, "the copy");
  {
    const ReleasedGil released;
    for (std::int64_t index = 0; index < source.count(); ++index) {
      copy_image(source.at(index), source.held_by(output.array()).at(index),
                 native.options.threads);
    }
  }
  return copy;
}

/// Two GPU arrays on their way through a pipeline. It keeps their memory.
class GpuCall {
 public:
  GpuCall(const NativePipeline& native, GpuTensor image, nb::handle axes, nb::handle alpha)
      : pipeline_(native.pipeline),
        input_(std::move(image)),
        array_(array_of(input_, "the image")),
        source_(stack_of(array_, axes, alpha)),
        packed_(source_.like(pipeline_.output_format(source_.format()))) {}

  nb::tuple result_shape() const { return shape_of(packed_.array()); }
  nb::object result_dtype() const { return nb::borrow(dtype_of(packed_.array().type)); }
  bool can_read() const { return source_.count() == 0 || source_.at(0).view().has_value(); }

  /// Returns false, having queued nothing, if `out` cannot be written where it is.
  bool enqueue(GpuTensor out, std::uintptr_t stream) {
    const Stack target = packed_.held_by(array_of(out, "out"));
    check_out(target.array(), packed_.array());
    if (target.count() > 0 && (!target.at(0).view() || images_collide(source_, target)))
      return false;
    output_ = std::move(out);
    const ReleasedGil released;
    for (std::int64_t index = 0; index < source_.count(); ++index) {
      last_ = pipeline_.enqueue(source_.at(index).view().value(), target.at(index).view().value(),
                                {std::bit_cast<void*>(stream)});
    }
    return true;
  }

  bool is_done() const { return !last_ || last_->is_done(); }

 private:
  Pipeline pipeline_;
  GpuTensor input_;
  GpuTensor output_;
  Array array_;
  Stack source_;
  Stack packed_;
  std::optional<Completion> last_;
};

void construct(NativePipeline* self, nb::handle descriptions, const std::string& device,
               int threads, bool reproducible, const std::string& transfer,
               std::size_t device_memory_limit) {
  std::vector<Stage> stages;
  for (const nb::handle description : descriptions) stages.push_back(stage_from(description));
  const ReleasedGil released;  // A forced device starts here.
  new (self) NativePipeline(std::move(stages),
                            {device, threads, reproducible, transfer, device_memory_limit});
}

}  // namespace

void bind_pipeline(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<NativePipeline>(module, "Pipeline")
      .def("__init__", construct, "stages"_a, "device"_a = "auto", "threads"_a = 0,
           "reproducible"_a = false, "transfer"_a = "auto", "device_memory_limit"_a = 0)
      .def("run", run_on_host, "image"_a, "out"_a.none(), "axes"_a.none(), "alpha"_a.none())
      .def("batch", run_batch, "images"_a, "axes"_a.none(), "alpha"_a.none())
      .def("warm_up", warm_up, "image"_a, "axes"_a.none(), "alpha"_a.none())
      .def("snapshot", snapshot, "image"_a, "axes"_a.none());
  nb::class_<GpuCall>(module, "GpuCall")
      .def(nb::init<const NativePipeline&, GpuTensor, nb::handle, nb::handle>(), "pipeline"_a,
           "image"_a, "axes"_a.none(), "alpha"_a.none())
      .def_prop_ro("result_shape", &GpuCall::result_shape)
      .def_prop_ro("result_dtype", &GpuCall::result_dtype)
      .def("can_read", &GpuCall::can_read)
      .def("enqueue", &GpuCall::enqueue)
      .def("is_done", &GpuCall::is_done);
}

}  // namespace pixlane::python
