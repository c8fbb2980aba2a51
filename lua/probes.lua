-- `has_header` and its kin: small programs put to the real compiler. The host caches each answer.
local host = require "host"
local programs = require "programs"
local report = require "report"
local sandbox = require "sandbox"
local types = require "types"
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
---@return string[] command
---@return boolean succeeded
---@return string output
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
  return command, host.probe(command, FILES[language], probe.code, marker)
end

--- The folders that the compiler searches for headers, or would if they were there.
---@param toolchain Toolchain
---@param language "c"|"cxx"
---@return string[]
local function include_path(toolchain, language)
  local _, _, output = ask(toolchain, { code = MAIN, language = language }, { "-v" }, {})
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

--- Generated files are written once the manifest has ended. A probe would miss them in a new build
--- folder, and read the last run's in an old one.
---@param question string
local function refuse_generated(question)
  local _, finish = question:find(host.settings.build .. "/gen", 1, true)
  if finish and not question:find("^[%w_-]", finish + 1) then
    report.fatal(
      report.here "probe",
      "a probe cannot read generated files, which are written after the manifest has run",
      "pass their macros in `defines`"
    )
  end
end

--- Every probe comes down to this. The log tells a user why the answer was no.
---@param toolchain Toolchain
---@param settings Probe
---@param code string
---@param link? boolean
---@param own_flags? string[]
---@return boolean, string
local function try(toolchain, settings, code, link, own_flags)
  code = table.concat(words.fill({ "#include <{}>\n" }, settings.headers or {})) .. code
  local probe = { code = code, link = link, language = settings.language }
  local flags =
    words.join(usage.compile_flags(toolchain, settings, sandbox.folder), own_flags or {})
  refuse_generated(code .. " " .. table.concat(flags, " "))
  local libraries = link and usage.libraries(toolchain, settings, sandbox.folder) or {}
  local state = surroundings(toolchain, probe, flags, libraries)
  probe.code = ("%s\n/* %s */\n"):format(code, state)
  local command, succeeded, output = ask(toolchain, probe, flags, libraries)
  local place, verdict = host.caller(), succeeded and "yes" or "no"
  host.log(("%s:%d: %s\n%s\n"):format(place.file, place.line, verdict, code:gsub("\n$", "")))
  host.log(("$ %s\n%s\n"):format(table.concat(command, " "), output))
  return succeeded, output
end

--- For a program of ours, whose warnings must not count under the user's -Werror. Nor may the
--- compiler declare the C library's functions by itself.
---@param toolchain Toolchain
---@param settings Probe
---@param code string
---@param link? boolean
---@return boolean
local function try_quietly(toolchain, settings, code, link)
  local flags = words.join(toolchain.compile.quiet, toolchain.probe.no_builtins)
  return (try(toolchain, settings, code, link, flags))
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
  header = types.header.check(header, report.here "has_header", "header") or host.stop()
  return in_either_language(settings, function()
    return (try(toolchain, settings, ("#include <%s>\n%s"):format(header, MAIN)))
  end)
end

-- A name passes through a call that the compiler cannot see into, so the linker must find it.
-- glibc marks with __stub_BASE the functions that it has only so that they can fail. GCC's
-- intrinsics, such as _mm_pause, are always inlined, and no library has a copy.
local USE = [[
#if defined(__stub_BASE) || defined(__stub___BASE)
#error
#endif
int main(int cleave_count, char **cleave_words) {
#if !IS_MACRO
#if __GNUC__ >= 9 && !defined __clang__
  if (!__builtin_has_attribute(NAME, __always_inline__))
#endif
  ((void (*)(int, ...))cleave_words[0])(cleave_count, NAME);
#endif
  return 0;
}
]]

-- An overloaded function has no one address. The structure would clash with a type's name.
local OVERLOADED = [[
#if defined(__stub_BASE) || defined(__stub___BASE)
#error
#endif
namespace cleave { using ::NAME; struct BASE { int member; }; }
]] .. MAIN

local BUILTIN = "#if !__has_builtin(NAME)\n#error\n#endif\n" .. MAIN

local DECLARATION = [[
#define NAME cleave_other_name
#include <limits.h>
#undef NAME
#ifdef __cplusplus
extern "C"
#endif
char NAME(void);
]]

--- Whether `form`, a program that uses the name, can be built.
---@param toolchain Toolchain
---@param settings Probe
---@param name string
---@param form string
---@param link boolean
---@return boolean
local function can_use(toolchain, settings, name, form, link)
  local at = report.here "probe"
  name = types.symbol.check(name, at, "name") or host.stop()
  local base = name:match "[^:]*$"
  local values = { NAME = name, BASE = base, IS_MACRO = base == name and "defined " .. name or "0" }
  local function builds(template, links)
    local code = template:gsub("%u[%u_]*", values)
    return try_quietly(toolchain, with_maths(toolchain, settings), code, links)
  end
  if name:find "^__builtin_" then
    return builds(BUILTIN, false)
  end
  -- Where the use compiles, it was the link that failed, and the name is no overloaded one.
  return builds(form, link)
    or settings.language == "cxx" and not builds(form, false) and builds(OVERLOADED, false)
end

---@param toolchain Toolchain
---@param settings Probe
---@param name string
---@return boolean
function probes.has_symbol(toolchain, settings, name)
  -- Without an SDK nothing links, and a declaration is all that there is to go by.
  return can_use(toolchain, settings, name, USE, try_quietly(toolchain, {}, MAIN, true))
end

---@param toolchain Toolchain
---@param settings Probe
---@param name string
---@return boolean
function probes.has_function(toolchain, settings, name)
  local form = (settings.headers or {})[1] and USE or DECLARATION .. USE
  return can_use(toolchain, settings, name, form, true)
end

---@param toolchain Toolchain
---@param settings Probe
---@param type string
---@param member string
---@return boolean
function probes.has_member(toolchain, settings, type, member)
  local code = "int main(void) { (void)((%s *)0)->%s; return 0; }"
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
  "^%-Wl,", "^%-Xlinker", "^%-fuse%-ld=", "^%-l", "^%-z", "^%-static", "^%-rdynamic$",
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
  local flags = words.join(toolchain.probe.strict, host.split(flag))
  local link = is_for_the_linker(flag)
  return in_either_language(settings, function()
    local succeeded, output = try(toolchain, settings, MAIN, link, flags)
    if succeeded and link then
      -- A linker only warns of a `-z` word that it does not know.
      return not output:find(flag:match "[^, ]*$", 1, true)
    elseif succeeded and flag:find "^%-Wno%-" then
      -- GCC names a -Wno- flag that it does not know only once something else has gone wrong.
      return not select(2, try(toolchain, settings, "#error", false, flags)):find(flag, 1, true)
    end
    return succeeded
  end)
end

return probes
