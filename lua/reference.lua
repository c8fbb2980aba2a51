-- The schema as documentation: Markdown for people, and LuaLS annotations for editors.
local schema = require "schema"

local reference = {}

---@param call Call
---@return string
local function synopsis(call)
  if call.form == "string" and schema.records[call.name] then
    return ('%s("%s", {...})'):format(call.name, (call.parameter:gsub(" ", '", "')))
  elseif call.form == "string" then
    return ('%s "%s"'):format(call.name, call.parameter)
  end
  return call.name .. (call.form == "named" and ' "name" {...}' or " {...}")
end

---@param lines string[]
---@param fields Field[]
---@param prefix string
local function add_rows(lines, fields, prefix)
  for _, field in ipairs(fields) do
    table.insert(
      lines,
      ("| `%s%s` | %s | %s%s |"):format(
        prefix,
        field.name,
        field.type.brief or field.type.title,
        field.required and "Required. " or "",
        field.doc
      )
    )
    if field.type.fields and field.name ~= "public" then
      add_rows(lines, field.type.fields, field.name .. ".")
    end
  end
end

---@return string
function reference.markdown()
  local lines = {
    "# Manifest calls and fields",
    "",
    "<!-- Generated from lua/schema.lua by `make docs`. -->",
    "",
    "[Writing a manifest](manifest.md) shows them in use.",
    "",
    "| Call | Meaning |",
    "|---|---|",
  }
  for _, call in ipairs(schema.calls) do
    table.insert(lines, ("| `%s` | %s |"):format(synopsis(call), call.doc))
  end
  for _, group in ipairs(schema.groups) do
    table.insert(lines, ("\n## Fields of `%s`\n"):format(table.concat(group.on, "`, `")))
    table.insert(lines, "| Field | Takes | Meaning |\n|---|---|---|")
    add_rows(lines, group.fields, "")
  end
  return table.concat(lines, "\n") .. "\n"
end

---@param lines string[]
---@param record Type
---@param written table<string, true>
local function add_class(lines, record, written)
  local name = record.annotation:match "^[^|]+"
  if written[name] then
    return
  end
  written[name] = true
  for _, field in ipairs(record.fields) do
    if field.type.fields then
      add_class(lines, field.type, written)
    end
  end
  table.insert(lines, "\n---@class (exact) " .. name)
  for _, field in ipairs(record.fields) do
    table.insert(
      lines,
      ("---@field %s%s %s # %s"):format(
        field.name,
        field.required and "" or "?",
        field.type.annotation,
        field.doc
      )
    )
  end
end

---@param lines string[]
---@param call Call
local function add_function(lines, call)
  local record, returns = schema.records[call.name], call.returns
  local parameter, type = call.parameter or "name", "string"
  if call.form == "named" then
    returns = ("fun(fields: %s)%s"):format(record.annotation, returns and ": " .. returns or "")
  elseif call.form == "table" then
    parameter, type = "fields", record.annotation
  end
  local parameters = {}
  table.insert(lines, "\n--- " .. call.doc)
  for name in parameter:gmatch "%S+" do
    table.insert(parameters, name)
    table.insert(lines, ("---@param %s %s"):format(name, type))
  end
  if call.form == "string" and record then
    table.insert(parameters, "fields")
    table.insert(lines, "---@param fields? " .. record.annotation)
  end
  if returns then
    table.insert(lines, "---@return " .. returns)
  end
  table.insert(lines, ("function %s(%s) end"):format(call.name, table.concat(parameters, ", ")))
end

---@return string
function reference.annotations()
  local lines, written =
    { [[
---@meta cleave

---@class cleave.Part

--- The system that the project is being built for.
---@class cleave.Target
---@field os "linux"|"windows"|"macos"
---@field arch string
---@field format "elf"|"coff"|"macho"
---@field compiler "gcc"|"clang"|"clang-cl"
---@field buildtype "debug"|"release"|"plain"
---@field prefix string as the latest `cleave install` gave it, like the folders below it
---@field libdir string
---@field bindir string
---@field includedir string
target = {}]] }, {}
  for _, call in ipairs(schema.calls) do
    if schema.records[call.name] then
      add_class(lines, schema.records[call.name], written)
    end
    add_function(lines, call)
  end
  return table.concat(lines, "\n") .. "\n"
end

return reference
