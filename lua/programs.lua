-- Finding a toolchain's programs and files on this machine.
local host = require "host"
local words = require "words"

local programs = {}

local NEWEST_LLVM, OLDEST_LLVM = 30, 14

--- The command for an LLVM tool, which Debian may install only as NAME-VERSION.
---@param name string
---@return string[]
function programs.llvm(name)
  if host.find_program(name) then
    return { name }
  end
  for version = NEWEST_LLVM, OLDEST_LLVM, -1 do
    if host.find_program(name .. "-" .. version) then
      return { name .. "-" .. version }
    end
  end
  return { name }
end

--- The folder where a GCC keeps one of its runtime files, or nil.
---@param compiler string
---@param file string
---@return string?
function programs.folder_of(compiler, file)
  local _, output = host.probe { compiler, "-print-file-name=" .. file }
  local path = output:match "^/[^\n]*"
  return path and host.join(path, "..")
end

--- The programs that a compiler's `-v` names: its driver, and the compiler proper.
---@param output string
---@return string[]
local function named_in(output)
  local driver = output:match "COLLECT_GCC=([^\n]+)" or output:match '\n "([^"]+)" %-cc1 '
  local paths = { driver and host.find_program(driver) or nil }
  paths[#paths + 1] = output:match "\n (/%S+) %-E "
  return paths
end

---@class Compiler
---@field macros? string those that it defines; nil if it does not run
---@field identity string changes when the command, or a program behind it, is replaced

local examined = {}

--- A command may be a wrapper, such as `mpicc` or ccache's `gcc`, which stays as compilers change.
---@param command string[]
---@param language "c"|"cxx"
---@return Compiler
function programs.examine(command, language)
  local question =
    words.join(command, { "-v", "-dM", "-E", "-x", language == "c" and "c" or "c++", "/dev/null" })
  local key = table.concat(question, "\n")
  if not examined[key] then
    local succeeded, output = host.probe(question)
    local behind = named_in(output)
    if behind[1] and host.identify { behind[1] } ~= programs.identity(command) then
      -- The answer is cached by the wrapper alone, unless the question holds more.
      succeeded, output = host.probe(question, nil, host.identify(behind))
      behind = named_in(output)
    end
    examined[key] =
      { macros = succeeded and output or nil, identity = programs.identity(command, behind) }
  end
  return examined[key]
end

--- A word that changes when a program in any of these commands is replaced.
---@param ... string[]|false
---@return string
function programs.identity(...)
  local paths = {}
  for _, command in ipairs { ... } do
    for _, word in ipairs(command or {}) do
      paths[#paths + 1] = not word:find "^%-" and host.find_program(word) or nil
    end
  end
  return host.identify(paths)
end

--- The folders in which a link finds libraries unasked.
---@param toolchain Toolchain
---@return string[]
function programs.library_path(toolchain)
  host.getenv "LIBRARY_PATH" -- the driver reads it, so the build must follow it
  local _, output = host.probe(words.join(toolchain.programs.c or {}, { "-print-search-dirs" }))
  -- The driver leaves out the linker's own.
  local list = (output:match ".*: =([^\n]*)" or "") .. ":/usr/local/lib"
  local folders, seen = {}, {}
  for folder in list:gmatch "/[^:]*" do
    folder = host.join("/", folder)
    folders[#folders + 1] = not seen[folder] and host.is_folder(folder) and folder or nil
    seen[folder] = true
  end
  return toolchain.programs.link[1] and {} or folders
end

return programs
