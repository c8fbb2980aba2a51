local host = require "host"
local programs = require "programs"

--- Debian's default MinGW has no std::thread; its -posix twin does.
---@param name string
---@return string[]
local function tool(name)
  local plain = "x86_64-w64-mingw32-" .. name
  return { host.find_program(plain .. "-posix") and plain .. "-posix" or plain }
end

---@type Toolchain
return {
  extends = "windows",
  programs = {
    c = tool "gcc",
    cxx = tool "g++",
    ar = { "x86_64-w64-mingw32-ar", "qcsD" },
    rc = { "x86_64-w64-mingw32-windres" },
  },
  files = { shared = { "bin/lib", ".dll" }, import = { "lib/lib", ".dll.a" } },
  link = {
    -- MinGW would export everything from a DLL in which nothing is marked.
    always = { "-Wl,--exclude-all-symbols" },
    export_list = { "{}" },
    import_library = { "-Xlinker", "--out-implib={}" },
    -- ld would search every name for a decorated twin of each forwarder, which takes minutes.
    forwarder = { "-Wl,--disable-stdcall-fixup" },
    need_anchor = { "-Wl,-u,__imp_{}" },
  },
  linkers = { bfd = {} },

  -- Without the runtime's DLLs on its path, a program under wine exits in silence.
  adapt = function(toolchain)
    local folders = {}
    for _, file in ipairs { "libstdc++-6.dll", "libwinpthread-1.dll" } do
      folders[#folders + 1] = programs.folder_of(toolchain.programs.c[1], file)
    end
    toolchain.runner_environment =
      { "WINEPATH=" .. table.concat(folders, ";"), table.unpack(toolchain.runner_environment) }
  end,
}
