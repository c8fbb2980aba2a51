-- The kinds of value that a field can hold. Each checks what the user wrote and returns it in one
-- plain form, or reports the mistake and returns nil.
local host = require "host"
local ordered = require "ordered"
local report = require "report"

---@class Type
---@field title string for messages
---@field brief? string for the reference, where the title says too much
---@field annotation string for LuaLS
---@field check fun(value: any, at: Declaration, field: string): any
---@field takes_false? boolean if not, `false` leaves its field out
---@field fields? Field[] of a record, or of each record in a list

---@class Field
---@field name string
---@field type Type
---@field doc string
---@field required? boolean

local types = {}

--- What `part` and `pkg` return are known by these tags.
---@type table<table, "part"|"pkg">
types.tags = setmetatable({}, { __mode = "k" })

local DEEPEST_LIST = 100
local TARGET_ROOM = 32
local MOST_LISTED_CHOICES = 5

---@param value any
---@return string
local function describe(value)
  if type(value) == "string" then
    return ("the string '%s'"):format(value)
  elseif type(value) == "number" then
    return "the number " .. value
  elseif type(value) == "boolean" or value == nil then
    return tostring(value)
  end
  return "a " .. (types.tags[value] or type(value))
end

---@param value any
---@param at Declaration
---@param field string
---@param wanted string
---@param help? string
---@return nil
local function mismatch(value, at, field, wanted, help)
  report.error(at, field, ("'%s' must be %s, not %s"):format(field, wanted, describe(value)), help)
end

--- A type for single values.
---@param title string
---@param annotation string
---@param convert fun(value: any): any nil to refuse
---@return Type
local function scalar(title, annotation, convert)
  local function check(value, at, field)
    local result = convert(value)
    if result == nil then
      return mismatch(value, at, field, title)
    end
    return result
  end
  local brief = annotation:gsub("|", ", ")
  return {
    title = title,
    brief = brief,
    annotation = annotation,
    takes_false = convert(false) ~= nil,
    check = check,
  }
end

--- Accepts strings that match a Lua pattern.
---@param pattern string
---@return fun(value: any): string?
local function matching(pattern)
  return function(value)
    return type(value) == "string" and value:find(pattern) and value or nil
  end
end

---@param value any
---@return boolean?
local function as_boolean(value)
  if type(value) == "boolean" then
    return value
  end
end

---@param value any
---@return string?
local function as_word(value)
  return math.type(value) == "integer" and tostring(value) or matching "^[^%c]+$"(value)
end

types.boolean = scalar("true or false", "boolean", as_boolean)
types.text = scalar("a string", "string", matching "^[^\0]*$")
types.line = scalar("a string on one line", "string", matching "^[^\0\r\n]+$")
types.identifier = scalar("a C identifier", "string", matching "^[%a_][%w_]*$")
types.symbol = scalar('a name, such as "puts" or "std::abs"', "string", function(value)
  return matching "^[%a_][%w_$:]*$"(value) or matching "^::[%a_][%w_$:]*$"(value) and value:sub(3)
end)
types.header = scalar('one header, such as "sys/types.h"', "string", function(value)
  local name = matching "^[^%c;]+$"(value)
  return name and (name:match "^<([^<>]+)>$" or name:match '^"([^"]+)"$' or name:match '^[^<>"]+$')
end)
types.version = scalar('a string such as "1.2.0"', "string", matching "^%w[%w.+~_-]*$")
types.suffix = scalar("the ending of a file name", "string", matching "^[^%c/|]*$")
types.name = scalar(
  'a name without / \\ | or ", and with no . or - at its start',
  "string",
  matching '^[^%c/\\|".-][^%c/\\|"]*$'
)
types.count = scalar("a positive whole number", "integer", function(value)
  local number = type(value) == "number" and math.tointeger(value)
  return number and number > 0 and number or nil
end)
types.seconds = scalar("a positive number of seconds", "number", function(value)
  return type(value) == "number" and value > 0 and math.min(value, 1e9) or nil
end)
types.package_name =
  scalar("a name of letters, digits and _ . + -", "string", matching "^[%w_][%w_.+-]*$")
-- A .pc file has no way to escape these.
types.description = scalar("one line with no backslash or '${'", "string", function(value)
  return matching "^[^%c\\]+$"(value) and not value:find "%${" and value or nil
end)
types.cmake_name = scalar('a name such as "core" or "Event::core"', "string", function(value)
  return matching "^[%w_.+-]+$"(value) or matching "^[%w_.+-]*::[%w_.+-]+$"(value)
end)
types.size = scalar('a size such as "1.5GiB"', "string|integer", function(value)
  local bytes = (type(value) == "string" or type(value) == "number") and host.size(tostring(value))
  return bytes and bytes > 0 and bytes or nil
end)
types.soversion = scalar("a version or false", "string|integer|false", function(value)
  if value == false then
    return false
  end
  return matching "^%w[%w._-]*$"(as_word(value))
end)
types.option_value = scalar(
  "a boolean, a string or a whole number",
  "boolean|string|integer",
  function(value)
    local is_whole = math.type(value) == "integer"
    return is_whole and value or matching "^[^\0]*$"(value) or as_boolean(value)
  end
)

--- A path that stays inside the folder that it is taken from.
---@param value any
---@return string?
local function as_inner_path(value)
  local path = matching '^[^%c/|"][^%c|"]*$'(value) and host.join(".", value)
  return path and path ~= "." and not (path .. "/"):find "^%.%./" and path or nil
end

types.output = scalar("a relative path that does not climb out", "string", as_inner_path)
types.folder = scalar("a folder under the prefix", "string", function(value)
  return value == "." and value or as_inner_path(value)
end)
types.header_name = scalar("a file name or false", "string|boolean", function(value)
  return as_inner_path(value) or as_boolean(value)
end)
types.destination = scalar(
  "true, false or a folder under the prefix",
  "boolean|string",
  function(value)
    return as_inner_path(value) or as_boolean(value)
  end
)

---@param choices string[]
---@return Type
function types.choice(choices)
  local function check(value, at, field)
    if type(value) ~= "string" then
      return mismatch(value, at, field, "a string")
    end
    for _, choice in ipairs(choices) do
      if value == choice then
        return value
      end
    end
    report.error(
      at,
      value,
      ("unknown %s '%s'"):format(field, value),
      report.suggest(value, choices)
    )
  end
  local quoted = '"' .. table.concat(choices, '"|"') .. '"'
  local listed = quoted:gsub("|", ", ")
  local brief = #choices <= MOST_LISTED_CHOICES and listed or "string"
  return { title = "one of " .. listed, brief = brief, annotation = quoted, check = check }
end

--- Reports a list that has a hole or a named key. Returns its last index.
---@param list table
---@param at Declaration
---@param field string
---@return integer
local function extent(list, at, field)
  local count, last, named = 0, 0, nil
  for key in next, list do
    if math.type(key) == "integer" and key > 0 then
      count, last = count + 1, key > last and key or last
    elseif not named or tostring(key) < named then
      named = tostring(key)
    end
  end
  if named then
    report.error(at, named, ("'%s' must be a list, but has the key '%s'"):format(field, named))
  end
  if count == last then
    return last
  end
  local hole = 1
  while list[hole] ~= nil do
    hole = hole + 1
  end
  report.error(
    at,
    field,
    ("item %d of '%s' is nil"):format(hole, field),
    "check the spelling of variables; to leave an item out, make it false"
  )
  return hole - 1
end

--- A list that may nest and hold `false`. One item may stand for the list.
---@param title string
---@param item Type
---@param is_item? fun(value: table): any tells an item that is a table from a nested list
---@return Type
function types.list(title, item, is_item)
  local function flatten(value, into, at, field, depth)
    if type(value) ~= "table" or types.tags[value] or (is_item and is_item(value)) then
      into[#into + 1] = value and item.check(value, at, field) or nil
    elseif depth > DEEPEST_LIST then
      report.fatal(at, ("'%s' holds itself, or nests over %d deep"):format(field, DEEPEST_LIST))
    else
      for index = 1, extent(value, at, field) do
        flatten(value[index], into, at, field, depth + 1)
      end
    end
    return into
  end

  return {
    title = title,
    annotation = ("%s|false|table"):format(item.annotation),
    fields = item.fields,
    takes_false = true,
    check = function(value, at, field)
      return flatten(value, {}, at, field, 1)
    end,
  }
end

-- There may be a million of these, so C checks their characters as it expands them.
types.paths =
  types.list("paths or globs", scalar("a path or a list of paths", "string", matching ""))
local check_nested_paths = types.paths.check
function types.paths.check(value, at, field)
  return type(value) == "table" and host.copy_strings(value) or check_nested_paths(value, at, field)
end

types.lines =
  types.list("strings", scalar("strings, each on one line", "string", matching "^[^\0\r\n]+$"))

-- A flag and its value become one word, so that the value is never taken for a library's name.
local JOINED_FORMS = {
  ["-framework"] = "-Wl,-framework,",
  ["-weak_framework"] = "-Wl,-weak_framework,",
  ["-Xlinker"] = "-Wl,",
  ["-F"] = "-F",
  ["-L"] = "-L",
  ["-l"] = "-l",
}

types.links = { title = types.lines.title, annotation = types.lines.annotation, takes_false = true }
function types.links.check(value, at, field)
  local links, prefix = {}, nil
  for _, word in ipairs(types.lines.check(value, at, field)) do
    local flag, rest = word:match "^(%S+) +(.+)"
    if prefix then
      links[#links], prefix = prefix .. word, nil
    else
      links[#links + 1] = JOINED_FORMS[flag] and JOINED_FORMS[flag] .. rest or word
      prefix = JOINED_FORMS[word]
    end
  end
  return links
end

types.defines = types.list(
  "strings",
  scalar(
    "NAME or NAME=value, without -D, on one line",
    "string",
    matching "^[%a_\128-\255][^\0\r\n]*$"
  )
)
types.requirement =
  scalar('one requirement, such as ">= 1.2"', "string", matching "^[<>=!]*%s*%w[%w.+~_-]*$")

-- A space is fine in a value, but after a flag's name it is two words that lack their own quotes.
types.flags = types.list("strings", {
  title = "strings",
  annotation = "string",
  check = function(value, at, field)
    if
      type(value) == "string" and (value:find "^%-[^DIL][%w_+-]* " or value:find "^%-[^DIL]%S* %-")
    then
      report.warning(
        at,
        value,
        ("'%s' reaches the compiler as one word"):format(value),
        ('write { "%s" }'):format((value:gsub(" +", '", "')))
      )
    end
    return types.line.check(value, at, field)
  end,
})
types.headers = types.list("strings", types.header)
types.outputs = types.list("file names", types.output)
types.words =
  types.list("strings or numbers", scalar("strings or numbers", "string|integer", as_word))
types.arguments = types.list(
  "arguments",
  scalar("strings", "string", function(value)
    return matching "^[^\0]*$"(value) or as_word(value)
  end)
)
types.deps = types.list(
  "names and `pkg` values",
  scalar("names or `pkg` values", "string", function(value)
    return types.tags[value] == "pkg" and value or matching "^[^%c]+$"(value)
  end)
)
types.packages = types.list(
  "`pkg` values",
  scalar("`pkg` values", "table", function(value)
    return types.tags[value] == "pkg" and value or nil
  end)
)
types.parts = types.list(
  "`part` values",
  scalar('a list of `part "name" { ... }`', "cleave.Part", function(value)
    return types.tags[value] == "part" and value or nil
  end)
)

types.match = {
  title = "globs, or a function of the path",
  annotation = types.lines.annotation .. "|fun(path: string): any",
  takes_false = true,
  check = function(value, at, field)
    return type(value) == "function" and value or types.lines.check(value, at, field)
  end,
}

local SINGLE_VALUES = { boolean = true, number = true, string = true }

--- A package counts as true, since an absent one is false.
types.values = {
  title = "a table of strings, numbers and booleans",
  brief = "table",
  annotation = "table<string, string|number|boolean>",
  check = function(value, at, field)
    if type(value) ~= "table" then
      return mismatch(value, at, field, "a table")
    end
    local values = {}
    for name, entry in ordered.pairs(value) do
      values[name] = types.tags[entry] == "pkg" or entry
      if type(name) ~= "string" then
        return mismatch(entry, at, field, "a table of NAME = value")
      elseif not SINGLE_VALUES[type(values[name])] then
        return mismatch(entry, at, name, "a string, a number or a boolean")
      elseif math.type(entry) == "float" and entry % 1 == 0 then
        report.warning(
          at,
          name,
          ("'%s' is written as %s, since Lua takes it for a fraction"):format(name, entry),
          "write it as a string; for a whole number, use // and << in place of / and ^"
        )
      end
    end
    return values
  end,
}

local settings = types.list("strings", scalar("NAME=value", "string", matching "^[^\0=]+=[^\0]*$"))

--- Becomes a list of NAME=value, in which a bare name stands for `false`.
types.environment = {
  title = "a table of variables, or NAME=value strings",
  annotation = "table|string",
  check = function(value, at, field)
    if type(value) ~= "table" or value[1] ~= nil then
      return settings.check(value, at, field)
    end
    local list = {}
    for name, entry in ordered.pairs(types.values.check(value, at, field) or {}) do
      table.insert(list, entry and name .. "=" .. (entry == true and 1 or entry) or name)
    end
    return list
  end,
}

--- Becomes a list of { name, target }.
types.symlinks = {
  title = "a table of name = target",
  brief = "table",
  annotation = "table<string, string>",
  check = function(value, at, field)
    if type(value) ~= "table" or value[1] ~= nil then
      return mismatch(value, at, field, types.symlinks.title)
    end
    local links = {}
    for name, target in ordered.pairs(value) do
      name = types.output.check(name, at, field)
      target = name and target and types.line.check(target, at, name)
      links[#links + 1] = target and { name = name, target = target } or nil
    end
    return links
  end,
}

--- A table of named fields. `misplaced` may explain a name that is valid elsewhere.
---@param annotation string
---@param fields Field[]
---@param misplaced? fun(name: string): string?
---@return Type
function types.record(annotation, fields, misplaced)
  local type_of, names, required = {}, {}, {}
  for index, field in ipairs(fields) do
    type_of[field.name], names[index] = field.type, field.name
    required[#required + 1] = field.required and field.name or nil
  end

  -- A target goes on to gain many fields, and a table is slow to grow.
  local room = #fields > TARGET_ROOM // 2 and TARGET_ROOM or 0

  local function report_unknown(key, value, at, owner)
    if type(key) ~= "string" then
      report.error(
        at,
        type(value) == "string" and value or nil,
        ("%s stands in '%s' without a field name"):format(describe(value), owner),
        'a list needs its own braces, as in sources = { "a.c", "b.c" }'
      )
    else
      report.error(
        at,
        key,
        ("unknown field '%s' in %s"):format(key, owner),
        misplaced and misplaced(key) or report.suggest(key, names)
      )
    end
  end

  local function check(value, at, owner)
    if type(value) ~= "table" or types.tags[value] then
      local help = required[1] and not required[2] and ("write { %s = ... }"):format(required[1])
      return mismatch(value, at, owner, "a table of fields", help or report.suggest("", names))
    end
    local result = host.new_table(room)
    for key, entry in ordered.pairs(value) do
      local wanted = type_of[key]
      if not wanted then
        report_unknown(key, entry, at, owner)
      elseif entry or wanted.takes_false then
        result[key] = wanted.check(entry, at, key)
      end
    end
    local complete = true
    for _, name in ipairs(required) do
      if not (value[name] or result[name]) then
        report.error(at, nil, ("%s needs the field '%s'"):format(owner, name))
      end
      complete = complete and result[name] ~= nil
    end
    return complete and result or nil
  end

  return {
    title = "a table",
    brief = "table",
    annotation = annotation,
    fields = fields,
    check = check,
  }
end

return types
