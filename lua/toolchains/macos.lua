local host = require "host"

local TARGET = "--target=arm64-apple-macos11"

---@type Toolchain
return {
  extends = "clang",
  os = "macos",
  format = "macho",
  arch = "aarch64",
  programs = {
    ar = { require("programs").llvm("llvm-ar")[1], "--format=darwin", "qcsD" },
    cuda = false,
    hip = false,
  },
  package_path = { "/var/empty" },
  files = { shared = { "lib/lib", ".dylib" }, versioned = { ".{version}{suffix}" } },
  compile = { computed = {} },
  link = {
    shared = { "-dynamiclib" },
    module = { "-bundle" },
    export_dynamic = {},
    no_undefined = {},
    allow_undefined = { "-Wl,-undefined,dynamic_lookup" },
    allow_undefined_below = {},
    soname = { "-install_name", "@rpath/{}" },
    rpath = { "-Xlinker", "-rpath", "-Xlinker", "{}" },
    rpath_here = { "-Wl,-rpath,@loader_path" },
    rpath_relative = { "-Xlinker", "-rpath", "-Xlinker", "@loader_path/{}" },
    version_script = {},
    export_list = { "-Xlinker", "-exported_symbols_list", "-Xlinker", "{}" },
    library_file = {},
    if_registering = {},
    group_start = {},
    group_end = {},
    private_archive = {},
    whole_archive = { "-Xlinker", "-force_load", "-Xlinker", "{}" },
    kept_library = { "-Xlinker", "-needed_library", "-Xlinker", "{}" },
    reexport = { "-Xlinker", "-reexport_library", "-Xlinker", "{}" },
    reads_scripts = {},
  },
  probe = { maths = {} },
  linkers = { bfd = false, gold = false, lld = {}, mold = false },

  adapt = function(toolchain)
    local sdk = host.getenv "SDKROOT"
    local compile, link = { TARGET, "-isysroot", sdk }, { TARGET, "-fuse-ld=lld", "-isysroot", sdk }
    if not sdk then
      compile = { TARGET, "-nostdlibinc", "-fno-stack-protector" }
      link = { TARGET, "-fuse-ld=lld", "-nostdlib", "-Wl,-U,dyld_stub_binder" }
    end
    toolchain.compile.always = compile
    toolchain.compile.asm.always = { "-Qunused-arguments", table.unpack(compile) }
    toolchain.link.always = link
    toolchain.probe.link = { "-fuse-ld=lld", table.unpack(toolchain.probe.link) }
  end,
}
