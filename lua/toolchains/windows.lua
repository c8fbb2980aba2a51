-- What the two toolchains for Windows share.
---@type Toolchain
return {
  extends = "common",
  os = "windows",
  format = "coff",
  arch = "x86_64",
  programs = { cuda = false, hip = false },
  runner = { "wine" },
  runner_environment = {
    "WINEDEBUG=-all",
    "WINEDLLOVERRIDES=mscoree,mshtml=;winemenubuilder.exe=d",
  },
  package_path = { "/usr/x86_64-w64-mingw32/lib/pkgconfig" },
  -- Windows has no rpath: DLLs are found beside the program.
  files = { module = { "lib/", ".dll" }, executable = { "bin/", ".exe" }, versioned = {} },
  compile = { pic = {}, hidden = {}, computed = {} },
  link = {
    export_dynamic = {},
    no_undefined = {},
    allow_undefined_below = {},
    soname = {},
    rpath = {},
    rpath_here = {},
    rpath_relative = {},
    version_script = {},
    private_archive = {},
    kept_library = { "{}" },
  },
  linkers = { bfd = false, gold = false, lld = false, mold = false },
}
