-- `has_header` and its kin: small programs put to the real compiler. The host caches each answer.
local host = require "host"
local programs = require "programs"
local sandbox = require "sandbox"
local usage = require "usage"
local words = require "words"

local probes = {}

--- A program to try, and the settings to try it with.
---@class Probe
---@field code? string
---@field language? "c"|"cxx"
---@field link? boolean
---@field headers? string[]
---@field defines? string[]
---@field include_dirs? string[]
---@field flags? string[]
---@field links? string[]
---@field deps? table[]

local FILES = { c = "probe.c", cxx = "probe.cpp" }
local VARIABLES = { c = "CFLAGS", cxx = "CXXFLAGS" }
local MAIN = "int main(void) { return 0; }\n"
local MARKER = "cleave answer:"

---@param toolchain Toolchain
---@param probe Probe
---@param flags string[]
---@param libraries string[]
---@return boolean, string
local function ask(toolchain, probe, flags, libraries)
  local language = probe.language or "c"
  local command = words.join(
    toolchain.programs[language] or {},
    toolchain.compile.always,
    host.split(host.settings.CPPFLAGS or ""),
    host.split(host.settings[VARIABLES[language]] or ""),
    flags,
    toolchain.probe[probe.link and "link" or "compile"],
    { FILES[language] },
    host.split(probe.link and host.settings.LDFLAGS or ""),
    libraries
  )
  local marker = probe.code:find "cleave_answer" and MARKER or nil
  return host.probe(command, FILES[language], probe.code, marker)
end

--- The folders that the compiler searches for headers, or would if they were there.
---@param toolchain Toolchain
---@param language "c"|"cxx"
---@return string[]
local function include_path(toolchain, language)
  local _, output = ask(toolchain, { code = MAIN, language = language }, { "-v" }, {})
  local folders = {}
  for line in output:gmatch "[^\n]+" do
    local folder = line:match '^ignoring.*"(/.*)"$' or line:match "^ (/.*)"
    folders[#folders + 1] = folder and not folder:find " %-" and host.join("/", folder) or nil
  end
  return folders
end

--- Adds the folders and files that these words of a command name.
---@param paths string[]
---@param flags string[]
local function add_named(paths, flags)
  for _, flag in ipairs(flags) do
    paths[#paths + 1] = flag:match "^%-[IL](/.*)" or flag:match "^/.+/.*"
  end
end

--- The answer is cached by the program's text. So that ends with the state of the folders which
--- the compiler searches, and of each place where a header that it names could be.
---@param toolchain Toolchain
---@param probe Probe
---@param flags string[]
---@param libraries string[]
---@return string
local function surroundings(toolchain, probe, flags, libraries)
  local paths, folders = {}, {}
  if probe.link then
    paths = programs.library_path(toolchain)
    add_named(paths, words.join(host.split(host.settings.LDFLAGS or ""), flags, libraries))
  end
  if probe.code:find "#%s*include" then
    folders = include_path(toolchain, probe.language or "c")
    add_named(folders, flags)
  end
  for _, folder in ipairs(folders) do
    table.insert(paths, folder)
    for header in probe.code:gmatch '#%s*include%s*[<"]([^>"]*)' do
      table.insert(paths, host.join(folder, header))
    end
  end
  -- To watch what the build writes would make it generate for ever.
  local outside = {}
  for _, path in ipairs(paths) do
    local is_built = (path .. "/"):find(host.settings.build .. "/", 1, true) == 1
    outside[#outside + 1] = not is_built and path or nil
  end
  local language = probe.language or "c"
  local compiler = programs.examine(toolchain.programs[language] or {}, language)
  return host.identify(outside, compiler.identity)
end

--- Every probe comes down to this.
---@param toolchain Toolchain
---@param settings Probe
---@param code string
---@param link? boolean
---@param own_flags? string[]
---@return boolean, string
local function try(toolchain, settings, code, link, own_flags)
  local includes = words.fill({ "#include <{}>\n" }, settings.headers or {})
  local probe = { code = table.concat(includes) .. code, link = link, language = settings.language }
  local flags =
    words.join(own_flags or {}, usage.compile_flags(toolchain, settings, sandbox.folder))
  local libraries = link and usage.libraries(toolchain, settings, sandbox.folder) or {}
  local state = surroundings(toolchain, probe, flags, libraries)
  probe.code = ("%s\n/* %s */\n"):format(probe.code, state)
  return ask(toolchain, probe, flags, libraries)
end

--- For a program of ours, whose warnings must not count under the user's -Werror.
---@param toolchain Toolchain
---@param settings Probe
---@param code string
---@param link? boolean
---@return boolean
local function try_quietly(toolchain, settings, code, link)
  return (try(toolchain, settings, code, link, toolchain.compile.quiet))
end

--- Asks in the language that the settings give, or else in C and then in C++.
---@param settings Probe
---@param question fun(): boolean
---@return boolean
local function in_either_language(settings, question)
  for _, language in ipairs(settings.language and { settings.language } or { "c", "cxx" }) do
    settings.language = language
    if question() then
      return true
    end
  end
  return false
end

--- The maths functions belong to the C library, although some systems keep them in another file.
---@param toolchain Toolchain
---@param settings Probe
---@return Probe
local function with_maths(toolchain, settings)
  settings.links = settings.links or toolchain.probe.maths
  return settings
end

---@param toolchain Toolchain
---@param probe Probe
---@return boolean
function probes.compiles(toolchain, probe)
  return (try(toolchain, probe, probe.code, probe.link))
end

---@param toolchain Toolchain
---@param settings Probe
---@param header string
---@return boolean
function probes.has_header(toolchain, settings, header)
  return in_either_language(settings, function()
    return (try(toolchain, settings, ("#include <%s>\n%s"):format(header, MAIN)))
  end)
end

-- A name passes through a call that the compiler cannot see into, so the linker must find it.
-- glibc marks with __stub_NAME the functions that it has only so that they can fail.
local USE = [[
#if defined(__stub_NAME) || defined(__stub___NAME)
#error
#endif
int main(int count, char **arguments) {
#ifndef NAME
  ((void (*)(int, ...))arguments[0])(count, NAME);
#endif
  return 0;
}
]]

local DECLARATION = [[
#define NAME cleave_other_name
#include <limits.h>
#undef NAME
#ifdef __cplusplus
extern "C"
#endif
char NAME(void);
]]

---@param toolchain Toolchain
---@param settings Probe
---@param name string
---@return boolean
function probes.has_symbol(toolchain, settings, name)
  local code = USE:gsub("NAME", { NAME = name })
  -- Without an SDK nothing links, and a declaration is all that there is to go by.
  local can_link = try_quietly(toolchain, {}, MAIN, true)
  return try_quietly(toolchain, with_maths(toolchain, settings), code, can_link)
end

---@param toolchain Toolchain
---@param settings Probe
---@param name string
---@return boolean
function probes.has_function(toolchain, settings, name)
  local form = (settings.headers or {})[1] and USE or DECLARATION .. USE
  local code = form:gsub("NAME", { NAME = name })
  return try_quietly(toolchain, with_maths(toolchain, settings), code, true)
end

---@param toolchain Toolchain
---@param settings Probe
---@param type string
---@param member string
---@return boolean
function probes.has_member(toolchain, settings, type, member)
  local code = "int main(int n, char **p) { (void)((%s *)p)->%s; return n; }"
  return try_quietly(toolchain, settings, code:format(type, member))
end

-- The compiler spells the size out in the object, where the host finds it.
local SIZE = [[
#include <stddef.h>
#include <stdint.h>
#if __has_include(<sys/types.h>)
#include <sys/types.h>
#endif
#define DIGIT(place) (char)('0' + sizeof(%s) / place %% 10)
char cleave_answer[] = {%s DIGIT(1000000000), DIGIT(100000000), DIGIT(10000000), DIGIT(1000000),
  DIGIT(100000), DIGIT(10000), DIGIT(1000), DIGIT(100), DIGIT(10), DIGIT(1), 0};
]]

---@param toolchain Toolchain
---@param settings Probe
---@param type string
---@return integer|false
function probes.sizeof(toolchain, settings, type)
  local code = SIZE:format(type, MARKER:gsub(".", "'%0',"))
  local flags = words.join(toolchain.compile.quiet, toolchain.probe.plain_object)
  local exists, digits = try(toolchain, settings, code, false, flags)
  return exists and assert(math.tointeger(tonumber(digits)), "the compiler's object holds no size")
end

-- The second row compiles anywhere, but links only with a runtime or a plug-in.
local LINK_FLAGS = {
  "^%-Wl,", "^%-fuse%-ld=", "^%-l", "^%-z", "^%-static", "^%-rdynamic$",
  "^%-fsanitize=", "^%-flto", "^%-fopenmp", "^%-%-coverage$", "^%-fprofile%-",
}

---@param flag string
---@return boolean
local function is_for_the_linker(flag)
  for _, pattern in ipairs(LINK_FLAGS) do
    if flag:find(pattern) then
      return true
    end
  end
  return false
end

---@param toolchain Toolchain
---@param settings Probe
---@param flag string
---@return boolean
function probes.has_flag(toolchain, settings, flag)
  local flags, link = words.join(toolchain.probe.strict, { flag }), is_for_the_linker(flag)
  return in_either_language(settings, function()
    local succeeded, output = try(toolchain, settings, MAIN, link, flags)
    if succeeded and link then
      -- A linker only warns of a `-z` word that it does not know.
      return not output:find(flag:match "[^,]*$", 1, true)
    elseif succeeded and flag:find "^%-Wno%-" then
      -- GCC names a -Wno- flag that it does not know only once something else has gone wrong.
      return not select(2, try(toolchain, settings, "#error", false, flags)):find(flag, 1, true)
    end
    return succeeded
  end)
end

return probes
