local host = require "host"
local programs = require "programs"

local TARGET = "--target=x86_64-pc-windows-msvc"

---@type Toolchain
return {
  extends = "windows",
  compiler = "clang-cl",
  programs = {
    c = programs.llvm "clang-cl",
    cxx = programs.llvm "clang-cl",
    ar = { programs.llvm("llvm-ar")[1], "qcsD" },
    link = programs.llvm "lld-link",
  },
  files = {
    shared = { "bin/", ".dll" },
    import = { "lib/", ".lib" },
    static = { "lib/", ".lib" },
    object = { ".obj" },
  },
  compile = {
    always = { TARGET, "/nologo", "/EHsc", "/MD" },
    depend = { "/clang:-MD", "/clang:-MF{depfile}" },
    -- After `--`, a path that starts with a slash is not taken for a flag.
    run = { "/Fo{out}", "/c", "--", "{in}" },
    response_file = { "--rsp-quoting=posix", "@{}" },
    debug = { "/Od", "/Z7" },
    release = { "/O2", "/DNDEBUG" },
    std = { "/clang:-std={}" },
  },
  link = {
    always = { "/nologo", "--rsp-quoting=posix" },
    output = { "/out:{}" },
    shared = { "/dll" },
    module = { "/dll" },
    executable = { "/subsystem:console" },
    export_list = { "/def:{}" },
    import_library = { "/implib:{}" },
    no_import_library = { "/implib:{}" },
    library = { "{}.lib" },
    library_file = { "{}" },
    group_start = {},
    group_end = {},
    whole_archive = { "/wholearchive:{}" },
    need_anchor = { "/include:__imp_{}" },
    forwarder = { "/noentry" },
    reads_scripts = {},
  },
  linkers = { lld = {} },
  probe = {
    strict = { "/WX", "-Werror=unknown-argument" },
    compile = { "/Foprobe.out", "/c" },
    link = { "/w", "-fuse-ld=lld", "/Feprobe.out" },
  },

  -- An SDK announces itself as Microsoft's own tools expect, through INCLUDE and LIB.
  adapt = function(toolchain)
    local includes, libraries = host.getenv "INCLUDE", host.getenv "LIB"
    local compile, link =
      { TARGET, "/nologo", "/GS-", "/GR-", "/Gs1000000000", "/Zc:threadSafeInit-", "/Zl" },
      { "/nodefaultlib" }
    if includes and libraries then
      compile, link = { table.unpack(toolchain.compile.always) }, {}
      for folder in includes:gmatch "[^;]+" do
        table.insert(compile, "/imsvc" .. folder)
      end
      for folder in libraries:gmatch "[^;]+" do
        table.insert(link, "/libpath:" .. folder)
      end
    else
      toolchain.startup = "templates/startup.c"
    end
    toolchain.compile.always = compile
    toolchain.link.always =
      table.move(toolchain.link.always, 1, #toolchain.link.always, #link + 1, link)
  end,
}
