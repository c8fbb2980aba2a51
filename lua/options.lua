-- The value of each `option`: -D beats the environment, which beats the default.
local host = require "host"
local report = require "report"

local options = {}

local BOOLEANS = {
  on = true,
  ["true"] = true,
  yes = true,
  ["1"] = true,
  off = false,
  ["false"] = false,
  no = false,
  ["0"] = false,
}

---@class Option
---@field name string
---@field default? boolean|string|integer
---@field env? string
---@field choices? string[]

--- Returns nil, after reporting, for text that the option does not take.
---@param option Option
---@param at Declaration
---@param text string
---@param source string where the text came from
---@return boolean|string|integer|nil
local function convert(option, at, text, source)
  local help
  if type(option.default) == "boolean" then
    if BOOLEANS[text:lower()] ~= nil then
      return BOOLEANS[text:lower()]
    end
    help = "use ON or OFF, true or false, yes or no, 1 or 0"
  elseif type(option.default) == "number" then
    local number = tonumber(text)
    if number and math.type(number) == "integer" then
      return number
    end
    help = "use a whole number"
  elseif option.choices then
    for _, choice in ipairs(option.choices) do
      if choice == text then
        return text
      end
    end
    help = report.suggest(text, option.choices)
  else
    return text
  end
  report.error(
    at,
    nil,
    ("option '%s' cannot be '%s' (from %s)"):format(option.name, text, source),
    help
  )
end

--- The option's value, and where it came from.
---@param option Option
---@param at Declaration
---@param scope Scope
---@return boolean|string|integer, string
function options.evaluate(option, at, scope)
  if option.default == nil then
    option.default = option.choices and option.choices[1] or false
  end
  if option.choices and type(option.default) ~= "string" then
    report.error(at, "choices", "an option with 'choices' needs a string as its default")
  elseif option.choices then
    convert(option, at, option.default, "its default")
  end

  local from_environment = option.env and host.getenv(option.env)
  local defined, inherited = host.define(scope.prefix .. option.name), scope.options[option.name]
  scope.options[option.name] = nil
  local text = defined or inherited ~= nil and tostring(inherited) or from_environment
  if not text then
    return option.default, "default"
  end
  local origin = defined and "-D" or inherited ~= nil and "subproject" or option.env
  local value = convert(option, at, text, origin)
  if value == nil then
    return option.default, "default"
  end
  return value, origin
end

return options
