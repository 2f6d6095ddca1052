#pragma once

#include <pixlane/device.hpp>
#include <pixlane/error.hpp>
#include <pixlane/format.hpp>
#include <pixlane/frame.hpp>
#include <pixlane/histogram.hpp>
#include <pixlane/pipeline.hpp>
#include <pixlane/stages.hpp>
