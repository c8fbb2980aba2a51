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
