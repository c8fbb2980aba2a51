-- Finding a toolchain's programs and files on this machine.
local host = require "host"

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

return programs
