"""What a pip installation must do. check-packages runs this in each new environment."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from importlib import metadata
from pathlib import Path

import numpy as np

import pixlane

STAGES = ["bilateral:d=9,sigma_color=30,sigma_space=3", "clahe:clip=2"]


class InstalledTest(unittest.TestCase):
    def test_module_and_command_come_from_this_environment(self):
        self.assertTrue(Path(pixlane.__file__).is_relative_to(sys.prefix))
        self.assertEqual(shutil.which("pixlane"), f"{sys.prefix}/bin/pixlane")

    def test_versions_agree(self):
        version = metadata.version("pixlane")
        self.assertEqual(pixlane.__version__, version)
        self.assertIn(version, subprocess.check_output(["pixlane", "--version"], text=True))

    def test_holds_types_and_nothing_for_cpp(self):
        files = metadata.files("pixlane")
        self.assertLessEqual({"py.typed", "_core.pyi", "LICENSE"}, {file.name for file in files})
        self.assertEqual([file for file in files if file.suffix in (".a", ".hpp", ".cmake")], [])

    def test_module_and_command_filter_alike(self):
        image = np.random.default_rng(0).integers(64, 128, (240, 320, 3), np.uint8)
        expected = pixlane.Pipeline(STAGES, device="reference")(image)
        self.assertFalse(np.array_equal(expected, image))
        np.testing.assert_array_equal(pixlane.Pipeline(STAGES)(image), expected)
        for command in (["pixlane"], [sys.executable, "-m", "pixlane"]):
            with self.subTest(command=command), tempfile.TemporaryDirectory() as folder:
                np.save(f"{folder}/in.npy", image)
                arguments = [*command, "run", "in.npy", "out.npy", *STAGES]
                subprocess.run(arguments, cwd=folder, check=True)
                np.testing.assert_array_equal(np.load(f"{folder}/out.npy"), expected)


if __name__ == "__main__":
    unittest.main()
