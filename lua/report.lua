-- Mistakes are reported and the manifest runs on, so that one pass finds them all.
local host = require "host"

local report = {}

--- How many errors there have been.
report.errors = 0

---@param at Declaration
---@param word string? what to look for in the declaration, to find the very line
---@param text string
---@param help string?
---@param note string?
function report.error(at, word, text, help, note)
  report.errors = report.errors + 1
  host.report("error", at, word, text, help, note)
end

---@param at Declaration
---@param word string?
---@param text string
---@param help string?
function report.warning(at, word, text, help)
  host.report("warning", at, word, text, help)
end

--- For a mistake after which nothing else would make sense.
---@param at Declaration
---@param text string
---@param help string?
function report.fatal(at, text, help)
  report.error(at, nil, text, help)
  host.stop()
end

--- The call that the manifest is making now.
---@param call string
---@return Declaration
function report.here(call)
  return { call = call, place = host.caller() }
end

---@param nearest string?
---@return string?
function report.did_you_mean(nearest)
  return nearest and ("did you mean '%s'?"):format(nearest)
end

--- Help that names the nearest valid name, or else all of them.
---@param typed string
---@param valid string[]
---@return string
function report.suggest(typed, valid)
  return report.did_you_mean(host.nearest(typed, valid))
    or "expected one of: " .. table.concat(valid, ", ")
end

return report
