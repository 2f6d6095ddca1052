"""What pixlane raises, besides TypeError. The native module finds these classes by name."""


class Error(Exception):
    """The base of pixlane's exceptions. The message is one line that names the cause."""


class InvalidArgumentError(Error, ValueError):
    """A stage, parameter, option or array makes no sense."""


class UnsupportedError(Error, ValueError):
    """It makes sense, but not for this kind of image or on this device."""


class DeviceError(Error, RuntimeError):
    """A forced device is missing, or its driver failed."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out."""


class FileError(Error, OSError):
    """A file could not be read, understood or written."""
