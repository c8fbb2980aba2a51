-- Runs the user's files. They see Lua's libraries less `io`, `os` and `debug`, so that everything
-- they read passes through cleave and can trigger regeneration.
local host = require "host"
local ordered = require "ordered"
local report = require "report"

local sandbox = {}

--- The folder of the manifest that is running.
sandbox.folder = "."

--- The user's globals.
---@type table<string, any>
sandbox.globals = {}

local globals = sandbox.globals

--- Lua shortens long file names in its messages; this maps them back.
---@type table<string, string>
local full_names = {}

---@type table<string, boolean>, table<string, any>
local running, modules = {}, {}

---@param name string
---@return string?
local function nearest_global(name)
  return report.did_you_mean(host.nearest(name, ordered.keys(globals)))
end

--- Reports an error that Lua raised, at the place that its message gives, or else the caller's.
---@param problem any
function sandbox.explain(problem)
  local text, at = tostring(problem), report.here "manifest"
  local file, line, rest = text:match "^(.-):(%d+): (.*)$"
  if full_names[file] then
    text, at.place = rest, { file = full_names[file], line = tonumber(line) }
  elseif file and file:find "^cleave/" then
    text = rest
  end
  local global = text:match "nil value %(global '([%w_]+)'%)"
  report.error(at, nil, text, global and nearest_global(global))
end

---@param path string
---@param ... any
---@return any
local function run_file(path, ...)
  local name = "@" .. path
  full_names[debug.getinfo(load("", name), "S").short_src] = path
  local text = host.read(path) or host.stop()
  local chunk, problem = load(text:find "^#" and "--" .. text or text, name, "t", globals)
  if not chunk then
    sandbox.explain(problem)
    host.stop()
  end
  if running[path] then
    report.fatal(report.here "include", ("'%s' includes itself"):format(path))
  end
  running[path] = true
  local _ <close> = setmetatable({}, {
    __close = function()
      running[path] = nil
    end,
  })
  return chunk(...)
end

--- The path of a file that the manifest names, which must exist.
---@param at Declaration
---@param path string
---@return string?
function sandbox.existing_file(at, path)
  local full = host.join(sandbox.folder, path)
  if host.kind(full) == "file" then
    return full
  end
  local nearest = host.nearest_path(full)
  if nearest == full then
    report.error(at, path, ("'%s' is a folder, not a file"):format(path))
  else
    report.error(
      at,
      path,
      ("no such file: '%s'"):format(path),
      report.did_you_mean(nearest and host.relative(sandbox.folder, nearest))
    )
  end
end

---@param path string
---@return any
function sandbox.include(path)
  local outer = sandbox.folder
  local _ <close> = setmetatable({}, {
    __close = function()
      sandbox.folder = outer
    end,
  })
  sandbox.folder = host.join(path, "..")
  return run_file(path)
end

--- Modules are sought beside the running manifest, then in the project's folder.
---@param name string
---@return any
local function require_module(name)
  local stem, tried = tostring(name):gsub("%.", "/"), {}
  for _, folder in ipairs { sandbox.folder, "." } do
    for _, ending in ipairs { ".lua", "/init.lua" } do
      local path = host.join(folder, stem .. ending)
      if host.kind(path) == "file" then
        if modules[path] == nil then
          local value = run_file(path, name, path)
          modules[path] = value == nil or value
        end
        return modules[path]
      end
      tried[path] = true
    end
  end
  error(
    ("module '%s' not found; tried %s"):format(name, table.concat(ordered.keys(tried), ", ")),
    2
  )
end

---@param library string
---@param advice string
---@param allowed table<string, function>
---@return table
local function withheld(library, advice, allowed)
  return setmetatable(allowed, {
    __index = function(_, name)
      error(("%s.%s is not available in a manifest; %s"):format(library, name, advice), 2)
    end,
  })
end

for name in
  ([[assert error getmetatable ipairs next pcall rawequal rawget rawlen rawset select
    setmetatable tonumber tostring type xpcall collectgarbage _VERSION]]):gmatch "%S+"
do
  globals[name] = _G[name]
end

-- Copies, so that a manifest's changes to them do not reach cleave's own code.
for _, library in ipairs { "coroutine", "math", "string", "table", "utf8" } do
  globals[library] = {}
  for name, value in pairs(_G[library]) do
    globals[library][name] = value
  end
end

globals._G = globals
globals.pairs = ordered.pairs
globals.require = require_module
globals.io = withheld("io", "use read_file, configure_file or generate", {})
globals.os = withheld("os", "use getenv, pkg or generate", { getenv = host.getenv })

function globals.load(text, name, _, environment)
  return load(text, name, "t", environment or globals)
end

-- Standard output is kept for the command's own document.
function globals.print(...)
  local words = table.pack(...)
  for index = 1, words.n do
    words[index] = tostring(words[index])
  end
  host.print(table.concat(words, "\t"))
end

math.randomseed(0)

return sandbox
