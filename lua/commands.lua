-- The commands of `generate` and `test`, and their {placeholders}. C fills those in.
local host = require "host"
local report = require "report"
local usage = require "usage"
local words = require "words"

local commands = {}

local PLACEHOLDERS = {
  generate = { "in", "out", "outdir", "depfile", "cc", "cflags", "tool:NAME" },
  test = { "tmp", "tool:NAME" },
}
local DEFAULT_TIMEOUT = 300

--- A word with a space in it may be a script, whose language has braces of its own. There, only a
--- name that looks like one of ours is a mistake.
---@param at Declaration
---@param word string
local function check_placeholders(at, word)
  local known = PLACEHOLDERS[at.call]
  for before, name, rest in word:gmatch "(%$?){(%a[%w_]*)([^{}%s]*)}" do
    local form = rest:find "^:." and name .. ":NAME" or name
    local nearest = host.nearest(form:gsub("^(%a+)puts?$", "%1"), known)
    local is_ours = before == "" and (rest == "" or rest:find "^:")
    local is_suspect = not word:find "%s" or nearest and #name > 2
    if is_ours and is_suspect and (nearest ~= form or rest == ":") then
      report.error(
        at,
        word,
        ("unknown placeholder '{%s}'"):format(name .. rest),
        report.did_you_mean(nearest and "{" .. nearest .. "}")
          or ("expected one of: {%s}"):format(table.concat(known, "}, {"))
      )
    end
  end
end

--- The names in {tool:NAME} words.
---@param list string[]
---@return string[]
function commands.tools(list)
  local names = {}
  for name in table.concat(list, "}"):gmatch "{tool:([^}]+)" do
    table.insert(names, name)
  end
  return names
end

---@param fields table
---@param placeholder string
---@return boolean
local function mentions(fields, placeholder)
  return table.concat(fields.command, " "):find(placeholder, 1, true) ~= nil
end

--- Checks what the user wrote, and adds `stdout` to `outputs`.
---@param fields table
---@param at Declaration
function commands.check_generator(fields, at)
  local outputs = fields.outputs or {}
  local is_listed = not fields.stdout
  for _, output in ipairs(outputs) do
    is_listed = is_listed or output == fields.stdout
  end
  fields.outputs = words.join(outputs, { not is_listed and fields.stdout or nil })
  for _, list in ipairs { "command", "outputs" } do
    if #fields[list] == 0 and not fields.faulty then
      report.error(at, list, ("'%s' is empty"):format(list))
    end
  end
  for _, word in ipairs(fields.command) do
    check_placeholders(at, word)
  end
  if mentions(fields, "{depfile}") and not fields.depfile and not fields.faulty then
    report.error(at, "command", "'{depfile}' needs the field 'depfile'")
  end
end

--- Gives it `cc`, `cflags` and `identity`, once its project is known.
---@param generator table
---@param toolchain Toolchain
---@param project table
function commands.complete_generator(generator, toolchain, project)
  local program, programs = generator.command[1] or ".", {}
  if program:find "^[%w_+-][^/{]*$" or program:find "^/" and not generator.prerequisites then
    programs[1] = host.find_program(program)
  end
  if mentions(generator, "{cc}") then
    generator.cc = words.join(toolchain.programs.c or {}, toolchain.compile.always)
    programs[#programs + 1] = host.find_program(generator.cc[1])
  end
  generator.identity = host.identify(programs)
  generator.cflags = mentions(generator, "{cflags}")
      and words.join(
        toolchain.compile[host.settings.buildtype or "debug"],
        words.fill(toolchain.compile.std, { (project.std or {}).c }),
        host.split(host.settings.CPPFLAGS or ""),
        host.split(host.settings.CFLAGS or ""),
        usage.compile_flags(toolchain, project, project.folder, "c")
      )
    or nil
end

--- A script is named from the manifest's folder, wherever the test runs.
---@param folder string
---@param program string
---@return string
local function locate(folder, program)
  local is_script = program:find "/"
    or host.kind(host.join(folder, program)) == "file" and not host.find_program(program)
  return is_script and not program:find "^{" and usage.absolute(folder, program) or program
end

--- Leaves the test with a whole `command`, its `tools`, an absolute `cwd` and `milliseconds`.
---@param test table
---@param at Declaration
function commands.complete_test(test, at)
  local command, cwd = test.command or {}, test.cwd or "."
  if (test.run ~= nil) == (command[1] ~= nil) and not test.faulty then
    report.error(at, nil, "a test needs either `run` or `command`")
  end
  for _, word in ipairs(words.join(command, { cwd })) do
    check_placeholders(at, word)
  end
  command[1] = test.run and "{tool:" .. test.run .. "}"
    or command[1] and locate(test.folder, command[1])
  test.command = words.join(command, test.args or {})
  test.tools = commands.tools(words.join(test.command, test.env or {}))
  test.cwd = cwd:find "^{tmp}" and cwd or usage.absolute(test.folder, cwd)
  test.milliseconds = math.ceil((test.timeout or DEFAULT_TIMEOUT) * 1000)
end

return commands
