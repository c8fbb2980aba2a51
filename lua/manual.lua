-- The help, the manual page, docs/commands.md and completion, from the tables in gen/cli.
local host = require "host"
local markup = require "markup"
local reference = require "reference"
local toolchains = require "toolchain"

---@class Flag
---@field name string
---@field value? string what the help calls its value
---@field choices? string such as "text|json"
---@field help string

---@class Command
---@field name string
---@field operands? string
---@field summary string
---@field description string
---@field builds boolean it takes the build flags
---@field flags Flag[] its own first

--- The commands, in the order of the help.
---@class Commands: Command[]
---@field subject? Command the one that help was asked for
---@field plainest Command has just the flags of every command
---@field plainest_builder Command has those and the build flags

---@type table<string, fun(commands: Commands): string>
local forms = { fields = reference.markdown, annotations = reference.annotations }

local FLAG_COLUMN = 20
local troff = markup.troff

local ENVIRONMENT = {
  { "CLEAVE_LIBCLANG", "The libclang to read headers with" },
  { "CLICOLOR_FORCE", "Use colour even when not writing to a terminal" },
  { "DESTDIR", "The folder that `cleave install` stages its files in" },
  { "NO_COLOR", "Never use colour" },
  { "XDG_CACHE_HOME", "Where the caches for an existing build go (default: `~/.cache`)" },
}

local STATUSES = {
  { "0", "Fine" },
  { "1", "Errors were found, a build or test failed, or no plan fits" },
  { "2", "Bad usage, a bad manifest, unreadable input or a failed write" },
}

local REMEMBERED = [[
The build folder remembers its options and toolchain settings, and `CC`, `CXX`,
`CUDACXX`, `CFLAGS`, `CXXFLAGS`, `CPPFLAGS` and `LDFLAGS`. Setting one replaces its value,
unless `-D CFLAGS=...` has fixed it.]]

---@param text string?
---@return string
local function after_space(text)
  return text and " " .. text or ""
end

---@param flag Flag
---@return string
local function flag_usage(flag)
  return flag.name .. after_space(flag.choices or flag.value)
end

---@param commands Commands
---@return string
local function overview(commands)
  local lines = {
    "cleave builds split shared libraries and checks every symbol between them.\n",
    "Usage: cleave COMMAND [FLAG...]\n\nCommands:",
  }
  for _, command in ipairs(commands) do
    table.insert(lines, ("  %-9s %s"):format(command.name, command.summary))
  end
  table.insert(lines, "\n`cleave COMMAND --help` tells more; `cleave --version` gives the version.")
  return table.concat(lines, "\n") .. "\n"
end

function forms.help(commands)
  local command = commands.subject
  if not command then
    return overview(commands)
  end
  local lines = {
    ("Usage: cleave %s [FLAG...]%s\n"):format(command.name, after_space(command.operands)),
    command.description .. "\n\nFlags:",
  }
  for _, flag in ipairs(command.flags) do
    local usage = flag_usage(flag)
    if #usage > FLAG_COLUMN then
      table.insert(lines, "  " .. usage)
      usage = ""
    end
    table.insert(lines, ("  %-" .. FLAG_COLUMN .. "s  %s"):format(usage, flag.help))
  end
  return table.concat(lines, "\n") .. "\n"
end

--- The flags that `command` takes beyond those of `plainer`, which end its list.
---@param command Command
---@param plainer Command?
---@return string[][]
local function flag_rows(command, plainer)
  local rows = {}
  for index = 1, #command.flags - (plainer and #plainer.flags or 0) do
    rows[index] = { flag_usage(command.flags[index]), command.flags[index].help }
  end
  return rows
end

---@param commands Commands
---@param command Command
---@return string[][]
local function own_rows(commands, command)
  return flag_rows(command, command.builds and commands.plainest_builder or commands.plainest)
end

--- Each flag once, with the commands that take it.
---@param commands Commands
---@return string[][]
local function distinct_rows(commands)
  local rows, takers = {}, {}
  for _, command in ipairs(commands) do
    for _, row in ipairs(own_rows(commands, command)) do
      local key = table.concat(row)
      if not takers[key] then
        takers[key] = {}
        table.insert(rows, row)
      end
      table.insert(takers[key], "`" .. command.name .. "`")
    end
  end
  for _, row in ipairs(rows) do
    row[2] = ("%s. For %s"):format(row[2], table.concat(takers[table.concat(row)], ", "))
  end
  return rows
end

---@param commands Commands
---@param command Command
---@return string
local function command_section(commands, command)
  local title = "cleave " .. command.name
  local flags = command.builds and " [FLAG...] [BUILD-FLAG...]" or " [FLAG...]"
  local blocks =
    { troff.command(title), troff.verbatim(title .. flags .. after_space(command.operands)) }
  for paragraph in (command.description .. "\n\n"):gmatch "(.-)\n\n+" do
    local is_indented = ("\n" .. paragraph):find "\n "
    table.insert(blocks, (is_indented and troff.verbatim or troff.paragraph)(paragraph))
  end
  return table.concat(blocks) .. troff.table(own_rows(commands, command))
end

--- What both forms of the manual hold, around their own account of the commands.
---@param set Markup
---@param commands Commands
---@param body string
---@return string
local function outline(set, commands, body)
  local summaries = {}
  for index, command in ipairs(commands) do
    summaries[index] = { command.name .. after_space(command.operands), command.summary }
  end
  return table.concat {
    set.section "Overview",
    set.table(summaries),
    set.section "Flags of every command",
    set.paragraph "Flags follow the command.",
    set.table(flag_rows(commands.plainest)),
    set.section "Build flags",
    set.paragraph(REMEMBERED),
    set.table(flag_rows(commands.plainest_builder, commands.plainest)),
    body,
    set.section "Environment",
    set.table(ENVIRONMENT),
    set.section "Exit status",
    set.table(STATUSES),
  }
end

function forms.markdown(commands)
  local set = markup.markdown
  return [[
# Command line

<!-- Written by `make docs`, from the tables in gen/cli. -->

`cleave COMMAND --help` and `man cleave` describe each command in full.
]] .. outline(set, commands, set.section "Other flags" .. set.table(distinct_rows(commands)))
end

function forms.man(commands)
  local sections = {}
  for index, command in ipairs(commands) do
    sections[index] = command_section(commands, command)
  end
  return table.concat {
    ('.TH CLEAVE 1 "" "cleave %s"\n.nh\n.ad l\n'):format(host.version),
    troff.section "Name",
    "cleave \\- build split shared libraries and check every symbol between them\n",
    troff.section "Synopsis",
    troff.verbatim "cleave COMMAND [FLAG...]",
    outline(troff, commands, troff.section "Commands" .. table.concat(sections)),
    troff.section "See also",
    troff.paragraph [[
`ninja`(1). The guides and the manifest reference are installed in
`share/doc/cleave`.]],
  }
end

--- Words to offer, or one of the kinds that templates/completion.bash knows.
---@param flag Flag
---@return string
local function values_of(flag)
  if flag.choices then
    return (flag.choices:gsub("|", " "))
  elseif flag.name == "--toolchain" then
    return table.concat(toolchains.BUILT_IN, " ")
  end
  return flag.value:find "DIR$" and ":folder" or flag.value == "CMD" and ":program" or ":file"
end

function forms.bash(commands)
  local words, values = "", ""
  for _, command in ipairs(commands) do
    local offered = {}
    -- Among the operands, a word in lower case stands for itself.
    for word in (command.operands or ""):gmatch "%f[%w]%l+" do
      table.insert(offered, word)
    end
    for _, flag in ipairs(command.flags) do
      table.insert(offered, flag.name)
      if flag.value then
        values = values
          .. ("\n        ['%s %s']='%s'"):format(command.name, flag.name, values_of(flag))
      end
    end
    words = words .. ("\n        [%s]='%s'"):format(command.name, table.concat(offered, " "))
  end
  return host.template("completion.bash", { "WORDS", words, "VALUES", values })
end

local manual = {}

---@param form string
---@param rows string[][] each command, then its flags, as gen/cli/manual.c lists them
---@return string
function manual.write(form, rows)
  local commands, command = {}, nil
  for _, row in ipairs(rows) do
    local kind = row[1]
    if kind == "flag" then
      local flag = { name = row[2], value = row[3], choices = row[4], help = row[5] }
      table.insert(command.flags, flag)
    else
      command = { name = row[2], operands = row[3], summary = row[4], description = row[5] }
      command.builds, command.flags = row[6] ~= nil, {}
      commands[kind] = command
      commands[#commands + 1] = command.name and command
    end
  end
  return forms[form](commands)
end

return manual
