local host = require "host"
local programs = require "programs"
local words = require "words"

-- Leaves out what would call the runtime: stack checks, type information and locks on statics.
local WITHOUT_RUNTIME = { "/GS-", "/Gs1000000000", "/GR-", "/Zc:threadSafeInit-", "/Zl" }

---@param flag string
---@param folders string separated by semicolons
---@return string[]
local function prefixed(flag, folders)
  local flags = {}
  for folder in folders:gmatch "[^;]+" do
    table.insert(flags, flag .. folder)
  end
  return flags
end

---@type Toolchain
return {
  extends = "windows",
  compiler = "clang-cl",
  programs = {
    c = programs.llvm "clang-cl",
    cxx = programs.llvm "clang-cl",
    ar = { programs.llvm("llvm-ar")[1], "qcsD" },
    rc = { programs.llvm("llvm-windres")[1], "--target=x86_64-pc-windows-msvc" },
    link = programs.llvm "lld-link",
  },
  files = {
    shared = { "bin/", ".dll" },
    import = { "lib/", ".lib" },
    static = { "lib/", ".lib" },
    object = { ".obj" },
  },
  compile = {
    always = { "--target=x86_64-pc-windows-msvc", "/nologo" },
    depend = { "/clang:-MD", "/clang:-MF{depfile}" },
    -- After `--`, a path that starts with a slash is not taken for a flag.
    run = { "/Fo{out}", "/c", "--", "{in}" },
    response_file = { "--rsp-quoting=posix", "@{}" },
    debug = { "/Od", "/Z7" },
    release = { "/O2", "/DNDEBUG" },
    system_include = { "/imsvc{}" },
    std = { "/clang:-std={}" },
  },
  link = {
    always = { "/nologo", "/machine:x64", "--rsp-quoting=posix" },
    output = { "/out:{}" },
    debug = { "/debug" },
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
    no_builtins = { "/Oi-" },
    compile = { "/Foprobe.out", "/c" },
    link = { "-fuse-ld=lld", "/Feprobe.out" },
    maths = {},
  },

  -- An SDK announces itself as Microsoft's own tools expect, through INCLUDE and LIB.
  adapt = function(toolchain)
    local includes, libraries = host.getenv "INCLUDE", host.getenv "LIB"
    local compile, link = toolchain.compile, toolchain.link
    if includes and libraries then
      compile.always = words.join(compile.always, { "/EHsc", "/MD" }, prefixed("/imsvc", includes))
      link.always = words.join(link.always, prefixed("/libpath:", libraries))
    else
      compile.always = words.join(compile.always, WITHOUT_RUNTIME)
      link.always = words.join(link.always, { "/nodefaultlib" })
      toolchain.startup = "templates/startup.c"
    end
  end,
}
