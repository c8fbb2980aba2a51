-- `configure_file`, with the meaning that CMake gives to templates under @ONLY.
local ordered = require "ordered"
local host = require "host"
local report = require "report"

local configure = {}

local FALSE_WORDS = { "", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND" }
for _, word in ipairs(FALSE_WORDS) do
  FALSE_WORDS[word] = true
end

---@param value string|number|boolean|nil
---@return boolean
local function is_true(value)
  local word = value and tostring(value):upper()
  return word and not FALSE_WORDS[word] and not word:find "%-NOTFOUND$" or false
end

--- Rewrites a #cmakedefine line. Any other comes back as it is.
---@param line string
---@param values table<string, string|number|boolean>
---@return string
local function define(line, values)
  local before, gap, form, name, rest =
    line:match "^(%s*)#([ \t]*)cmakedefine(%d*)[ \t]+([%w_]+)(.*)$"
  if form == "01" then
    return ("%s#%sdefine %s %d"):format(before, gap, name, is_true(values[name]) and 1 or 0)
  elseif form ~= "" then
    return line
  elseif is_true(values[name]) then
    return ("%s#%sdefine %s%s"):format(before, gap, name, rest)
  end
  return ("%s/* #undef %s */"):format(before, name)
end

---@param path string of the template, for messages
---@param template string
---@param values table<string, string|number|boolean>
---@return string
function configure.fill(path, template, values)
  local number = 0

  local function substitute(name)
    local value = values[name]
    if value == nil then
      report.warning(
        { call = "configure_file", place = { file = path, line = number } },
        nil,
        ("'%s' is not in `values`, so it is left empty"):format(name),
        report.did_you_mean(host.nearest(name, ordered.keys(values)))
      )
      return ""
    end
    return value == true and "1" or value == false and "0" or tostring(value)
  end

  return (
    template:gsub("([^\r\n]*)(\r?\n?)", function(line, ending)
      number = number + 1
      return define(line, values):gsub("@([%a_][%w_]*)@", substitute) .. ending
    end)
  )
end

return configure
