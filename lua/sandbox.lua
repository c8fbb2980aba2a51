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

--- The text of each file that has been run.
---@type table<string, string>
sandbox.texts = {}

local globals = sandbox.globals

--- The folder of the project or subproject that is running.
local root = "."

--- The globals as they were before any manifest ran.
---@type table<string, any>?
local untouched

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

-- What a word processor or a web page puts in place of a space, a quote or a dash.
local LOOKALIKES = {
  [0xA0] = "a non-breaking space",
  [0x200B] = "a zero-width space",
  [0x2013] = "a dash",
  [0x2018] = "a curly quote",
  [0x2019] = "a curly quote",
  [0x201C] = "a curly quote",
  [0x201D] = "a curly quote",
  [0x202F] = "a non-breaking space",
  [0x3000] = "a wide space",
  [0xFEFF] = "a byte order mark",
}

--- Lua names only the first byte of a character that it cannot read. This names the character.
---@param problem string
---@param place Place
---@return string? text
---@return string? help
local function name_character(problem, place)
  local byte, lines = problem:match "near '<\\(%d+)>'$", sandbox.texts[place.file]
  if not (byte and lines) then
    return
  end
  local next_line = lines:gsub("\r\n?", "\n"):gmatch "[^\n]*"
  for _ = 2, place.line do
    next_line()
  end
  -- One in a string or a comment is no mistake.
  local code = (next_line() or ""):gsub('%b""', ""):gsub("%b''", "")
  for character in code:gmatch(utf8.charpattern) do
    if character:byte() == tonumber(byte) and utf8.len(character) == 1 then
      local point = utf8.codepoint(character)
      local kind = LOOKALIKES[point] or "a stray character"
      return ("this line holds %s (U+%04X)"):format(kind, point),
        "outside strings and comments, Lua takes only ASCII"
    end
  end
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
  local clearer, help = name_character(text, at.place)
  report.error(at, nil, clearer or text, help or global and nearest_global(global))
end

--- Compiling a long file leaves as much garbage as data, but none until it is done. A file is
--- long beside what is in memory already, so that many of them cost few collections.
---@param text string
---@param name string
---@return function? chunk
---@return string? problem
local function compile(text, name)
  local is_long = collectgarbage "isrunning" and #text > collectgarbage "count" * 1024 / 8
  if is_long then
    collectgarbage "stop"
  end
  local chunk, problem = load(text:find "^#" and "--" .. text or text, name, "t", globals)
  if is_long then
    collectgarbage "restart"
    collectgarbage()
  end
  return chunk, problem
end

---@param path string
---@param ... any
---@return any
local function run_file(path, ...)
  local name = "@" .. path
  full_names[debug.getinfo(load("", name), "S").short_src] = path
  local text = host.read(path) or host.stop()
  sandbox.texts[path] = text
  local chunk, problem = compile(text, name)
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

--- Runs a project's manifest. Each after the first gets globals of its own.
---@param path string
---@return any
function sandbox.include_project(path)
  local outer_globals, outer_root, copy = globals, root, {}
  for name, value in pairs(untouched or globals) do
    copy[name] = value
  end
  globals, untouched = untouched and copy or globals, untouched or copy
  globals._G, root = globals, host.join(path, "..")
  local value = sandbox.include(path)
  globals, root = outer_globals, outer_root
  return value
end

--- Modules are sought beside the running manifest, then in the project's folder.
---@param name string
---@return any
local function require_module(name)
  local stem, tried = tostring(name):gsub("%.", "/"), {}
  for _, folder in ipairs { sandbox.folder, root } do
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
