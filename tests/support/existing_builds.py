"""Projects that Meson, GN, Make or Autotools build, and that are then handed to cleave."""

from cmake_project import CmakeProject


class NinjaProject(CmakeProject):
    """A source folder, with a Ninja build in out/."""

    front_end = ("--ninja", "out")

    def build(self, links=True):
        self.run("ninja", "-Cout", "-k0", status=0 if links else 1)
        return self


class RecordedProject(CmakeProject):
    """A source folder, with its build's commands in commands.json."""

    front_end = ("--commands", "commands.json")

    def record(self, *command, **options):
        return self.cleave("record", "-o", "commands.json", "--", *command, **options)

    def build(self, *arguments, links=True):
        self.record("make", "-k", *arguments, status=0 if links else 2)
        return self


# A library in two layers, and a program. `circle` lacks the macro, and the program calls it.
GEO = {
    "include/geo.h": """
        #ifdef GEO_BUILDING
        #define GEO_API __attribute__((visibility("default")))
        #else
        #define GEO_API
        #endif
        GEO_API int square(int side);
        int circle(int radius);
    """,
    "src/square.c": '#include "geo.h"\nint square(int side) { return side * side; }\n',
    "src/circle.c": '#include "geo.h"\nint circle(int radius) { return 3 * square(radius); }\n',
    "demo.c": '#include "geo.h"\nint main(void) { return circle(2) != 12; }\n',
}


def assert_repairs_geo(project, *build):
    """Takes GEO from a failed link to a clean check, and through every other command."""
    project.build(*build, links=False)
    [finding] = project.check(status=1)["findings"]
    assert (finding["code"], finding["name"]) == ("missing-export", "circle")
    assert (finding["image"], finding["defined_in"]) == ("geo", "src/circle.c")
    project.on_build("fix")
    assert "GEO_API int circle" in (project / "include/geo.h").read_text()
    assert "stale objects were read for" in project.skipped(status=1)
    project.build(*build).assert_clean()

    assert "export macro: GEO_API" in project.on_build("explain", "geo").stdout
    assert "src/circle.c is in geo" in project.on_build("explain", "circle.c").stdout
    assert len(project.json("plan", *project.front_end, "geo", "--parts", "2")["parts"]) == 2
    images = project.json("report", *project.front_end)["images"]
    assert {each["name"] for each in images} == {"geo", "demo"}
    project.on_build("abi", "update")
    assert "circle" in (project / "cleave.abi").read_text()
    project.on_build("abi", "check")
