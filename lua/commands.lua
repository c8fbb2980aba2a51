-- The commands of `generate` and `test`, and their {placeholders}. C fills those in.
local host = require "host"
local report = require "report"
local usage = require "usage"
local words = require "words"

local commands = {}

local PLACEHOLDERS = {
  generate = { "in", "out", "outdir", "depfile", "cc", "cflags", "tool:NAME", "file:NAME" },
  test = { "tmp", "tool:NAME", "file:NAME" },
}
local DEFAULT_TIMEOUT = 300

--- A word with a space in it may be a script, whose language has braces of its own. There, only a
--- name that looks like one of ours is a mistake. So too in a test's data, and that only warns.
---@param at Declaration
---@param word string
---@param is_data? boolean
local function check_placeholders(at, word, is_data)
  local known = PLACEHOLDERS[at.call]
  for before, name, rest in word:gmatch "(%$?){(%a[%w_]*)([^{}%s]*)}" do
    local form = rest:find "^:." and name .. ":NAME" or name
    local nearest = host.nearest(form:gsub("^(%a+)puts?$", "%1"), known)
    local is_ours = before == "" and (rest == "" or rest:find "^:")
    local is_suspect = not (is_data or word:find "%s") or nearest and #name > 2
    if is_ours and is_suspect and (nearest ~= form or rest == ":") then
      report[is_data and "warning" or "error"](
        at,
        word,
        ("unknown placeholder '{%s}'"):format(name .. rest),
        report.did_you_mean(nearest and "{" .. nearest .. "}")
          or ("expected one of: {%s}"):format(table.concat(known, "}, {"))
      )
    end
  end
end

--- The names in words such as {tool:NAME}.
---@param list string[]
---@param kind "tool"|"file"
---@return string[]
local function named(list, kind)
  local names = {}
  for name in table.concat(list, "}"):gmatch("{" .. kind .. ":([^}]+)") do
    table.insert(names, name)
  end
  return names
end

--- Gives a generator or a test the `tools` and `files` that it names.
---@param user table
function commands.find_targets(user)
  local list = words.join(user.command, user.env or {})
  user.tools, user.files = named(list, "tool"), named(list, "file")
end

--- Rewrites its {tool:NAME} and {file:NAME} words. Where `replace` gives nil, one stays.
---@param user table
---@param replace fun(kind: string, name: string): string?
function commands.redirect(user, replace)
  for _, list in ipairs { user.command, user.env } do
    for index, word in ipairs(list) do
      list[index] = word:gsub("{(tool):([^}]+)}", replace):gsub("{(file):([^}]+)}", replace)
    end
  end
  commands.find_targets(user)
end

---@param fields table
---@param placeholder string
---@return boolean
local function mentions(fields, placeholder)
  return table.concat(fields.command, " "):find(placeholder, 1, true) ~= nil
end

--- The build would stop there with no line to show. It may not need the output, so this warns.
---@param at Declaration
---@param folder string
---@param program string
local function check_program(at, folder, program)
  local is_command_line = program:gsub("%b{}", ""):find "%s" and not program:find "^/"
  local is_absent = not program:find "[/{]" and not host.find_program(program)
  local is_here = (is_absent or is_command_line) and host.kind(host.join(folder, program))
  local help
  if is_command_line and not is_here then
    help = "there is no shell; give each word as an item of the list"
  elseif not is_absent then
    return
  elseif is_here then
    help = ("write './%s'"):format(program)
  elseif program:find "^%-" then
    help = "`find_program` gives false if there is none, and a list skips that"
  end
  report.warning(at, "command", ("no such program: '%s'"):format(program), help)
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
  if fields.command[1] then
    check_program(at, fields.folder, fields.command[1])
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

--- Leaves the test with a whole `command`, its targets, an absolute `cwd` and `milliseconds`.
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
  for _, word in ipairs(words.join(test.args or {}, test.env or {})) do
    check_placeholders(at, word, true)
  end
  command[1] = test.run and "{tool:" .. test.run .. "}"
    or command[1] and locate(test.folder, command[1])
  test.command = words.join(command, test.args or {})
  commands.find_targets(test)
  test.cwd = cwd:find "^{tmp}" and cwd or usage.absolute(test.folder, cwd)
  test.milliseconds = math.ceil((test.timeout or DEFAULT_TIMEOUT) * 1000)
end

return commands
