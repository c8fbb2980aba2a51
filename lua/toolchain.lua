-- Loads a toolchain from lua/toolchains/ or from the user's file, and fits it to this machine.
local host = require "host"
local ordered = require "ordered"
local programs = require "programs"
local report = require "report"
local sandbox = require "sandbox"
local toolkits = require "toolkits"
local types = require "types"
local words = require "words"

--- lua/toolchains/common.lua describes every key.
---@class Toolchain
---@field extends? string
---@field adapt? fun(toolchain: Toolchain) adjusts it to what is installed
---@field os string
---@field arch string
---@field format string
---@field compiler string
---@field programs table<string, string[]|false>
---@field compile table<string, any>
---@field link table<string, string[]>
---@field [string] any

local toolchains = {}

toolchains.BUILT_IN = { "gcc", "clang", "mingw", "clang-cl", "macos", "aarch64-linux-gnu" }

local BUILT_IN = toolchains.BUILT_IN
local CHOICES = {
  extends = BUILT_IN,
  os = { "linux", "windows", "macos" },
  format = { "elf", "coff", "macho" },
  compiler = { "gcc", "clang", "clang-cl" },
}

---@param value any
---@return boolean
local function is_section(value)
  return type(value) == "table" and type(next(value)) == "string"
end

--- A copy of `base` with `changes` laid over it, section by section.
---@param base table
---@param changes table
---@return table
local function overlay(base, changes)
  local result = {}
  for key, value in pairs(base) do
    result[key] = is_section(value) and overlay(value, {}) or value
  end
  for key, value in pairs(changes) do
    result[key] = is_section(value) and overlay(result[key] or {}, value) or value
  end
  return result
end

---@param name string
---@return Toolchain
local function built_in(name)
  local own = require("toolchains." .. name)
  return overlay(own.extends and built_in(own.extends) or {}, own)
end

--- A built-in toolchain, fitted to what is installed.
---@param name any
---@param at Declaration
---@return Toolchain
local function adapted(name, at)
  local toolchain = built_in(types.choice(BUILT_IN).check(name, at, "toolchain") or host.stop())
  toolchain.name = name
  if toolchain.adapt then
    toolchain.adapt(toolchain)
  end
  return toolchain
end

--- The type of a user's toolchain, or of a section of one: `known`'s keys, with values like its.
---@param known table
---@param outer? table a language's section may repeat the keys of the one around it
---@return Type
local function type_like(known, outer)
  local fields = {}
  for key, model in ordered.pairs(overlay(outer or {}, known)) do
    local kind = types.arguments
    if is_section(model) then
      kind = known[key] and type_like(model, known.run and known)
    elseif type(model) == "string" then
      kind = CHOICES[key] and types.choice(CHOICES[key]) or types.line
    end
    fields[#fields + 1] = kind and { name = key, type = kind } or nil
  end
  return types.record("table", fields)
end

---@param path string
---@return Toolchain
local function from_file(path)
  local at = { call = "toolchain", place = { file = path, line = 1 } }
  local succeeded, own = xpcall(sandbox.include, sandbox.explain, path)
  if not succeeded then
    host.stop()
  elseif not is_section(own) then
    report.fatal(at, "a toolchain file must return a table", 'such as return { extends = "gcc" }')
  end
  own = type_like(overlay(built_in "common", { extends = "" })).check(own, at, "toolchain")
  if report.errors > 0 then
    host.stop()
  end
  -- Ninja runs them in the build folder, but they were named from the file's.
  local folder = host.join(host.join(host.settings.source, path), "..")
  for _, command in pairs(own.programs or {}) do
    if command[1] and command[1]:find "/" then
      command[1] = host.join(folder, command[1])
    end
  end
  return overlay(adapted(own.extends or "gcc", at), own)
end

--- What the C compiler says of itself; nil if it does not run.
---@param command string[]
---@return { compiler: string, arch: string, os: string }?
local function identify(command)
  local macros = programs.examine(command, "c").macros
  local function first_defined(candidates)
    for macro, answer in candidates:gmatch "(%S+)=(%S+)" do
      if macros:find("#define " .. macro .. " ", 1, true) then
        return answer
      end
    end
  end
  return macros
      and {
        compiler = first_defined "__clang__=clang" or "gcc",
        os = first_defined "_WIN32=windows __APPLE__=macos" or "linux",
        arch = first_defined [[__x86_64__=x86_64 __aarch64__=aarch64 __i386__=x86 __arm__=arm
      __riscv=riscv __powerpc64__=ppc64 __s390x__=s390x __loongarch__=loongarch]]
          or "unknown",
      }
    or nil
end

--- The host's `cc`, or whatever CC and CXX name.
---@return Toolchain
local function default()
  local compilers =
    { c = host.split(host.settings.CC or "cc"), cxx = host.split(host.settings.CXX or "c++") }
  local found = identify(compilers.c) or { compiler = "gcc", arch = "unknown" }
  local name = found.os == "windows" and "mingw" or found.compiler
  if name == "mingw" and not host.settings.CXX then
    compilers.cxx = nil
  end
  return overlay(
    adapted(name, { call = "toolchain" }),
    { programs = compilers, arch = found.arch }
  )
end

--- The toolchain for programs that run on this machine; nil if `toolchain`'s do.
---@param toolchain Toolchain
---@return Toolchain?
function toolchains.native(toolchain)
  local compilers = {
    c = host.split(host.getenv "CC_FOR_BUILD" or "cc"),
    cxx = host.split(host.getenv "CXX_FOR_BUILD" or "c++"),
  }
  local found = identify(compilers.c) or {}
  local is_cross = found.os ~= toolchain.os or found.arch ~= toolchain.arch
  return is_cross and overlay(built_in "common", { programs = compilers }) or nil
end

--- The toolchain that the build folder's settings name.
---@return Toolchain
function toolchains.load()
  local name = host.settings.toolchain
  local toolchain
  if not name then
    toolchain = default()
  elseif name:find "%.lua$" then
    toolchain = overlay(from_file(name), { name = name })
  else
    toolchain = adapted(name, { call = "toolchain" })
  end
  if toolchain.arch == "" then
    toolchain.arch = (identify(toolchain.programs.c) or {}).arch or "unknown"
  end
  if host.settings.CUDACXX and (toolchain.programs.cuda or {})[1] then
    toolchain.programs.cuda = host.split(host.settings.CUDACXX)
  end
  return toolchain
end

--- Why the language cannot be compiled, or nil if it can.
---@param toolchain Toolchain
---@param language string
---@return string?
function toolchains.obstacle(toolchain, language)
  local program = toolchain.programs[language] and toolchain.programs[language][1]
  if not program then
    return ("the toolchain %s has none"):format(toolchain.name)
  elseif not host.find_program(program) then
    return ("%s was not found"):format(program)
  end
end

---@param toolchain Toolchain
---@param linker string
local function choose_linker(toolchain, linker)
  local flags = toolchain.linkers[linker]
  if not flags then
    report.error(
      { call = "linker" },
      nil,
      ("the toolchain %s cannot link with %s"):format(toolchain.name, linker)
    )
  elseif #flags > 0 and not host.find_program("ld." .. linker) then
    report.error(
      { call = "linker" },
      nil,
      ("cannot link with %s: ld.%s was not found"):format(linker, linker)
    )
  else
    toolchain.link.always = words.join(flags, toolchain.link.always)
  end
end

---@param section table
---@param prefix string
---@param into table<string, string[]>
---@return table<string, string[]>
local function flatten(section, prefix, into)
  for key, value in pairs(section) do
    if is_section(value) then
      flatten(value, prefix .. key .. ".", into)
    elseif type(value) == "table" or type(value) == "string" then
      into[prefix .. key] = type(value) == "table" and value or { value }
    end
  end
  return into
end

-- Compilers take these from the environment, as if they were flags.
local VARIABLES = {
  c = { "CPATH", "C_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX" },
  cxx = { "CPATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX" },
  cuda = { "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN" },
  hip = { "HIPCC_COMPILE_FLAGS_APPEND" },
  link = { "LD_RUN_PATH" },
}

--- For each kind of command, a word that changes with its programs and their environment.
---@param tools table<string, string[]|false>
---@param used table<string, boolean>
---@return table<string, string>
local function identities(tools, used)
  local found = {}
  local function add(kind, ...)
    local facts = { ... }
    for _, name in ipairs(VARIABLES[kind]) do
      facts[#facts + 1] = host.getenv(name) or ""
    end
    found[kind] = host.identify({}, table.concat(facts, "\n"))
  end
  add("c", programs.examine(tools.c or {}, "c").identity)
  if used.cxx or used.cuda or used.hip then
    add("cxx", programs.examine(tools.cxx or {}, "cxx").identity)
  else
    found.cxx = programs.identity(tools.cxx)
  end
  for _, language in ipairs { "cuda", "hip" } do
    if used[language] then
      add(language, programs.identity(tools[language]), found.cxx)
    end
  end
  local linker = host.settings.linker and "ld." .. host.settings.linker or "ld"
  add("link", programs.identity(tools.link, { linker }))
  return found
end

--- The toolchain as gen/manifest/toolchain.h holds it.
---@param toolchain Toolchain
---@param used table<string, boolean> the languages of the sources
---@return table<string, string[]>
function toolchains.flatten(toolchain, used)
  toolchain.missing = {}
  for _, language in ipairs { "c", "cxx", "cuda", "hip" } do
    toolchain.missing[language] = toolchains.obstacle(toolchain, language)
  end
  for language, locate in pairs(toolkits) do
    if used[language] and not toolchain.missing[language] then
      locate(toolchain)
    end
  end
  if host.settings.linker then
    choose_linker(toolchain, host.settings.linker)
  end
  toolchain.identity = identities(toolchain.programs, used)
  toolchain.library_path = programs.library_path(toolchain)
  return flatten(toolchain, "", {})
end

return toolchains
