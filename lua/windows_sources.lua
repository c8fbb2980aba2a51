-- The .rc and .def files among a target's sources, which only Windows has a use for.
local host = require "host"
local report = require "report"
local resources = require "resources"
local usage = require "usage"
local words = require "words"

local windows_sources = {}

---@param text string
---@return boolean
local function has_exports(text)
  return ("\n" .. text .. "\n"):find "[\r\n]%s*EXPORTS%s" ~= nil
end

--- Lists of X-macros are named .def too. What `generate` makes cannot be read yet, so it goes to
--- the linker, which refuses such a list by name.
---@param path string
---@param configured table[] the calls of `configure_file`
---@return boolean
local function is_module_definition(path, configured)
  for _, file in ipairs(configured) do
    if file.path == path then
      return has_exports(file.text)
    end
  end
  return path:find(host.settings.build .. "/", 1, true) == 1
    or host.kind(path) == "file" and has_exports(host.read(path) or "")
end

--- An object in `objects` would have to belong to a part. As a flag, it goes into every image.
---@param toolchain Toolchain
---@param target table
---@param path string
---@param generate fun(fields: table, target: table): string
---@param declared table
local function add(toolchain, target, path, generate, declared)
  if path:find "%.rc$" and not toolchain.programs.rc then
    report.error(target.at, path, ("the toolchain has no program 'rc' for '%s'"):format(path))
  elseif path:find "%.rc$" then
    local object = resources.compile(toolchain, declared, target, path, generate)
    table.insert(target.parts and target.link_flags or target.objects, object)
  elseif
    target.kind ~= "static"
    and is_module_definition(host.join(target.folder, path), declared.configured)
  then
    local flag = words.fill(toolchain.link.export_list, { usage.absolute(target.folder, path) })
    target.link_flags = words.join(target.link_flags, flag)
  end
end

--- On Windows, puts both kinds to use. They stay in `sources`, where nothing compiles them.
---@param toolchain Toolchain
---@param target table
---@param generate fun(fields: table, target: table): string returns the first output
---@param declared table all that the manifest has declared
function windows_sources.apply(toolchain, target, generate, declared)
  if toolchain.os ~= "windows" then
    return
  end
  target.objects, target.link_flags = target.objects or {}, target.link_flags or {}
  for _, pattern in ipairs(target.sources or {}) do
    if pattern:find "%.rc$" or pattern:find "%.def$" then
      for _, path in ipairs(usage.files(target.folder, pattern)) do
        add(toolchain, target, path, generate, declared)
      end
    end
  end
end

return windows_sources
