"""Small projects for the checks, and what they find."""

import json

from harness import needs

EXPORT = '__attribute__((visibility("default")))'
MINGW = needs("x86_64-w64-mingw32-g++")


def lay_out(project, manifest, files):
    """Writes the sources, in which @API exports, and a manifest without its `project` line."""
    project.write({name: text.replace("@API", EXPORT) for name, text in files.items()})
    return project.write({"cleave.lua": 'project { name = "demo" }\n' + manifest})


class Report:
    """What `cleave check` says, as JSON."""

    def __init__(self, project, *arguments, status=None, **options):
        done = project.cleave("check", "--format", "json", *arguments, status=status, **options)
        assert done.returncode in (0, 1), f"exit {done.returncode}\n{done.output}"
        self.document = json.loads(done.stdout)
        self.findings = self.document["findings"]
        self.skipped = " ".join(skip["reason"] for skip in self.document["skipped"])
        self.brief = [(found["code"], found["name"], found["image"]) for found in self.findings]

    def only(self, code, name, image):
        """The one finding, which must be this one."""
        assert self.brief == [(code, name, image)]
        return self.findings[0]


def assert_clean(project, *arguments):
    """There is nothing to report, and the program runs."""
    report = Report(project, "--strict", *arguments)
    assert report.brief == [] and report.skipped == ""
    project.cleave("run", "app", *arguments)


def users(finding):
    return [(user["image"], user["source"]) for user in finding["used_by"]]
