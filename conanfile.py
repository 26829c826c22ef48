"""The Conan recipe for the bus, jobs, scenes and input: `conan create .`"""

import re
from pathlib import Path
from typing import Any

from conan import ConanFile
from conan.tools.cmake import CMake, cmake_layout


class Weft(ConanFile):
    name = "weft"
    description = "A lock-free event bus for job-based game engines"
    license = "MIT"
    package_type = "library"
    # Conan replaces these two with objects.
    settings: Any = ("os", "arch", "compiler", "build_type")
    options: Any = {"shared": [True, False]}
    default_options = {"shared": False}
    generators = "CMakeToolchain"
    exports_sources = (
        *(f"{part}/*" for part in "bus jobs scene render port cmake".split()),
        *("docs/*", "examples/*", "*.md", "CMakeLists.txt", "LICENSE"),
    )

    def set_version(self) -> None:
        header = Path(self.recipe_folder, "bus/include/weft/base.h").read_text()
        self.version = ".".join(re.findall(r"define WEFT_VERSION_\w+ (\d+)", header))

    def layout(self) -> None:
        cmake_layout(self)

    def build(self) -> None:
        cmake = CMake(self)
        left_out = ("RENDER", "TRACE", "PROGRAMS", "TESTS")
        cmake.configure({f"WEFT_{part}": "OFF" for part in left_out})
        cmake.build()

    def package(self) -> None:
        CMake(self).install()

    def package_info(self) -> None:
        for name in ("bus", "jobs", "scene", "input"):
            part = self.cpp_info.components[name]
            part.libs = [f"weft_{name}"]
            part.requires = [] if name == "bus" else ["bus"]

        bus = self.cpp_info.components["bus"]
        windows = self.settings.os == "Windows"
        bus.system_libs = ["synchronization"] if windows else ["pthread", "m"]
        if windows and self.options.shared:
            bus.defines = ["WEFT_DLL"]
        if self.settings.compiler == "msvc":
            bus.cflags = bus.cxxflags = ["/Zc:preprocessor"]
