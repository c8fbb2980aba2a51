-- `configure_file`, with the meaning that CMake gives to templates, or Autoconf to a config.h.in.
local ordered = require "ordered"
local host = require "host"
local report = require "report"

local configure = {}

local FALSE_WORDS = { "", "0", "OFF", "NO", "FALSE", "N", "IGNORE" }
for _, word in ipairs(FALSE_WORDS) do
  FALSE_WORDS[word] = true
end

---@param value string|number|boolean|nil
---@return boolean
local function is_true(value)
  local word = value and tostring(value)
  return word and not FALSE_WORDS[word:upper()] and not ("-" .. word):find "%-NOTFOUND$" or false
end

--- Rewrites a #cmakedefine line. Any other comes back as it is.
---@param line string
---@param values table<string, string|number|boolean>
---@return string
local function define(line, values)
  local name = line:match "#[ \t]*cmakedefine[ \t]+([%w_]*)"
  if name and not is_true(values[name]) then
    return ("/* #undef %s */"):format(name)
  elseif name then
    return (line:gsub("(#[ \t]*)cmakedefine", "%1define"))
  end
  name = line:match "#[ \t]*cmakedefine01[ \t]+([%w_]*)"
  if name then
    local value = is_true(values[name]) and " 1" or " 0"
    return line:gsub("(#[ \t]*)cmakedefine01", "%1define") .. value
  end
  return line
end

local NAME = "[%w/_.+-]+"

--- Fills in @NAME@ and ${NAME}, in one pass, so that a value stays as it is. The latter nests.
---@param text string
---@param at_only boolean?
---@param value_of fun(name: string, help: string?): string
---@return string
local function expand(text, at_only, value_of)
  local start = text:find(at_only and "@" or "[@$]")
  local pieces, done = {}, 1
  while start do
    local value
    local name, after = text:match("^@(" .. NAME .. ")@()", start)
    if name then
      value = value_of(name)
    else
      local space, braces
      space, braces, after = text:match("^%$(%u*)(%b{})()", start)
      name = braces and expand(braces:sub(2, -2), false, value_of):match("^" .. NAME .. "$")
      if braces == "{}" and space == "" then
        value = ""
      elseif name and space == "ENV" then
        value = host.getenv(name) or ""
      elseif name and (space == "" or space == "CACHE") then
        value = value_of(name, "to leave every ${NAME} as it is, set at_only = true")
      end
    end
    if value then
      table.insert(pieces, text:sub(done, start - 1) .. value)
      done = after
    end
    start = text:find(at_only and "@" or "[@$]", value and after or start + 1)
  end
  return table.concat(pieces) .. text:sub(done)
end

---@param value string|number|boolean|nil
---@return string
local function as_text(value)
  return value == true and "1" or value == false and "0" or tostring(value or "")
end

local UNDEF = "^([ \t]*#[ \t]*)undef[ \t]+([%a_][%w_]*)[ \t\r]*$"

--- As config.status does. Only `false` leaves a macro undefined: HAVE_DECL_X may well be 0.
---@param template string
---@param values table<string, string|number|boolean>
---@return string
local function fill_autoconf(template, values)
  return (
    template:gsub("[^\n]+", function(line)
      local start, name = line:match(UNDEF)
      if name and values[name] then
        return ("%sdefine %s %s"):format(start, name, as_text(values[name]))
      end
      return name and ("/* %sundef %s */"):format(start, name)
    end)
  )
end

---@param path string of the template, for messages
---@param template string
---@param values table<string, string|number|boolean>
---@param at_only boolean?
---@return string
local function fill_cmake(path, template, values, at_only)
  local number, reported = 0, {}

  local function value_of(name, help)
    local value = values[name]
    if value == nil and not reported[name] then
      reported[name] = true
      report.warning(
        { call = "configure_file", place = { file = path, line = number } },
        nil,
        ("'%s' is not in `values`, so it is left empty"):format(name),
        report.did_you_mean(host.nearest(name, ordered.keys(values))) or help
      )
    end
    return as_text(value)
  end

  -- Every line ends in a plain newline, the last included.
  template = template:find "[^\r\n]$" and template .. "\n" or template
  return (
    template:gsub("([^\r\n]*)(\r?\n?)", function(line, ending)
      number = number + 1
      return expand(define(line, values), at_only, value_of) .. ending:sub(-1)
    end)
  )
end

--- To CMake, an Autoconf header is plain text. It would compile, with every answer lost.
---@param at Declaration
---@param template string
---@param values table<string, string|number|boolean>
local function check_dialect(at, template, values)
  for line in template:gmatch "[^\n]+" do
    local _, name = line:match(UNDEF)
    if name and values[name] and not template:find("[@{]" .. name .. "[@}]") then
      local text = "'%s' is not filled in: the template only has `#undef` for it"
      return report.warning(at, name, text:format(name), "set autoconf = true")
    end
  end
end

---@param at Declaration
---@param path string of the template, for messages
---@param template string
---@param fields { values: table?, at_only: boolean?, autoconf: boolean? }
---@return string
function configure.fill(at, path, template, fields)
  local values = fields.values or {}
  if fields.autoconf then
    return fill_autoconf(template, values)
  elseif not template:find "cmakedefine" then
    check_dialect(at, template, values)
  end
  return fill_cmake(path, template, values, fields.at_only)
end

--- A copy beside the template, as `./configure` leaves, is found before any include folder is
--- searched. The sources would be compiled with one header, and the other installed.
---@param at Declaration
---@param template string its path
---@param output string
function configure.check_hidden(at, template, output)
  local name = output:match "[^/]*%.h%a*$"
  local copy = name and host.join(template, "../" .. name)
  if copy and copy ~= template and host.kind(copy) == "file" then
    local text = [['%s' hides this output from the files beside it that #include "%s"]]
    report.warning(at, "output", text:format(copy, name), "delete it, or rename it")
  end
end

return configure
