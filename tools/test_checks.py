import tempfile
import unittest
from pathlib import Path

import check_declarations
from check_includes import violations
from sources import ROOT
from tidy import Unit, diagnose, fingerprint


class TreeTest(unittest.TestCase):
    def new_tree(self, files: dict[str, str]) -> Path:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        root = Path(folder.name).resolve()
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        return root


class IncludeCheckTest(TreeTest):
    HEADERS = (
        "include/pixlane/frame.hpp",
        "src/core/fail.hpp",
        "src/ops/lower.hpp",
        "src/backends/cpu/cpu.hpp",
        "src/backends/portable/body.hpp",
        "src/io/png.hpp",
    )

    def check(self, source: str, spelling: str) -> list[str]:
        files = dict.fromkeys(self.HEADERS, "") | {source: f"#include {spelling}\n"}
        return violations(self.new_tree(files))

    def test_allows_what_points_the_right_way(self) -> None:
        for source, spelling in [
            ("include/pixlane/a.hpp", "<string_view>"),
            ("include/pixlane/a.hpp", "<pixlane/frame.hpp>"),
            ("src/ops/a.cpp", '"core/fail.hpp"'),
            ("src/core/a.cpp", "<fmt/core.h>"),
            ("src/backends/cpu/linear/a.cpp", '"backends/cpu/cpu.hpp"'),
            ("src/backends/cuda/a.cu", '"backends/portable/body.hpp"'),
            ("src/engine/a.cpp", '"backends/cpu/cpu.hpp"'),
            ("src/io/a.cpp", '"core/fail.hpp"'),
            ("cli/a.cpp", '"io/png.hpp"'),
            ("tests/a.cpp", '"backends/cpu/cpu.hpp"'),
        ]:
            with self.subTest(source=source, spelling=spelling):
                self.assertEqual(self.check(source, spelling), [])

    def test_names_each_kind_of_violation(self) -> None:
        for source, spelling, reason in [
            ("src/core/a.cpp", '"ops/lower.hpp"', "src/core comes before src/ops"),
            ("src/core/a.cpp", '"../ops/lower.hpp"', "src/core comes before src/ops"),
            ("src/engine/a.cpp", '"io/png.hpp"', "src/engine comes before src/io"),
            ("cli/a.cpp", '"backends/cpu/cpu.hpp"', "only src/engine"),
            ("src/backends/cuda/a.cu", '"backends/cpu/cpu.hpp"', "share only portable"),
            ("src/backends/portable/a.cl", '"backends/cpu/cpu.hpp"', "share only portable"),
            ("src/io/a.cpp", '"ops/lower.hpp"', "src/io may use only"),
            ("examples/a.cpp", '"core/fail.hpp"', "examples may use only"),
            ("include/pixlane/a.hpp", "<cuda_runtime.h>", "standard library"),
            ("include/pixlane/a.hpp", '"core/fail.hpp"', "comes before"),
            ("src/new/a.cpp", "<vector>", "add its folder"),
        ]:
            with self.subTest(source=source, spelling=spelling):
                (message,) = self.check(source, spelling)
                self.assertIn(source, message)
                self.assertIn(reason, message)


class DeclarationCheckTest(TreeTest):
    def check(self, text: str) -> list[str]:
        files = {
            "include/pixlane/error.hpp": "class Error : public Base {};",
            "src/core/fail.hpp": "#include <pixlane/error.hpp>",
            "src/core/forgetful.hpp": "void report(const Error&);",
            "src/core/function_ref.hpp": "class FunctionRef<R(A...)> {};",
            "src/core/a.cpp": text,
        }
        return check_declarations.violations(self.new_tree(files))

    def test_allows_what_is_declared_or_is_not_that_type(self) -> None:
        for text in [
            '#include "core/fail.hpp"\nError error;',
            "struct Error;\nError* error;",
            'auto text = "Error";  // Error',
            "CLI::Error error;",
        ]:
            with self.subTest(text=text):
                self.assertEqual(self.check(text), [])

    def test_knows_the_core_types_too(self) -> None:
        self.assertEqual(
            self.check("void call(FunctionRef<void()>);"),
            ['src/core/a.cpp: names FunctionRef, so include "core/function_ref.hpp"'],
        )

    def test_names_the_file_and_the_header_that_it_lacks(self) -> None:
        for text, file in [
            ("Error error;", "a.cpp"),
            ('#include "forgetful.hpp"', "forgetful.hpp"),
        ]:
            self.assertEqual(
                self.check(text), [f"src/core/{file}: names Error, so include <pixlane/error.hpp>"]
            )


class TidyCacheTest(TreeTest):
    def fingerprint_with(self, changes: dict[str, str], flag: str = "-O3") -> str:
        files = {"a.cpp": '#include "b.hpp"', "src/b.hpp": '#include "c.hpp"', "src/c.hpp": ""}
        root = self.new_tree(files | changes)
        return fingerprint([root / "a.cpp"], [root / "src"], flag)

    def test_follows_flags_and_indirect_headers_only(self) -> None:
        plain = self.fingerprint_with({})
        self.assertEqual(self.fingerprint_with({"src/unused.hpp": "int x;"}), plain)
        self.assertNotEqual(self.fingerprint_with({"src/c.hpp": "int x;"}), plain)
        self.assertNotEqual(self.fingerprint_with({}, "-O2"), plain)


class TidyUnitTest(TreeTest):
    def report(self, changes: dict[str, str]) -> list[str]:
        files = {
            ".clang-tidy": (ROOT / ".clang-tidy").read_text(),
            "src/a.cpp": "namespace lib {\nint first();\n}",
            "src/b.cpp": '#include "b.hpp"\n',
            "src/b.hpp": "",
        }
        root = self.new_tree(files | changes)
        unit = Unit([root / "src/a.cpp", root / "src/b.cpp"], ("-std=c++20",))
        lines = diagnose(unit, root / "pasted.cpp").replace(f"{root}/", "").splitlines()
        return [line for line in lines if ": error: " in line]

    def test_passes_clean_files(self) -> None:
        self.assertEqual(self.report({}), [])

    def test_names_the_file_and_line_of_a_fault(self) -> None:
        for file, text, check in [
            ("src/a.cpp", "\nint* pointer = 0;", "modernize-use-nullptr"),
            ("src/b.cpp", "\nint BadName();", "readability-identifier-naming"),
            ("src/b.cpp", "\nusing lib::first;", "misc-unused-using-decls"),
            ("src/b.hpp", "\nint BadName();", "readability-identifier-naming"),
        ]:
            with self.subTest(file=file, check=check):
                (message,) = self.report({file: text})
                self.assertTrue(message.startswith(f"{file}:2:"), message)
                self.assertIn(check, message)
