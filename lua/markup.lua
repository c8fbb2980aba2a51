-- Sets one outline in either Markdown or troff.
local markup = {}

--- Each function gives one block. In prose, backquotes enclose code.
---@class Markup
---@field section fun(title: string): string
---@field command? fun(title: string): string
---@field paragraph fun(prose: string): string
---@field verbatim? fun(text: string): string
---@field table fun(rows: string[][]): string a row is a term and its meaning

---@param prose string
---@param text fun(text: string): string escapes what is not code
---@param code fun(text: string): string
---@return string
local function inline(prose, text, code)
  return (
    prose:gsub("([^`]*)`?([^`]*)`?", function(plain, quoted)
      return text(plain) .. (quoted ~= "" and code(quoted) or "")
    end)
  )
end

---@param rows string[][]
---@param format fun(term: string, meaning: string): string
---@return string
local function each_row(rows, format)
  local lines = {}
  for index, row in ipairs(rows) do
    lines[index] = format("`" .. row[1] .. "`", row[2])
  end
  return table.concat(lines)
end

---@param prose string
---@return string
local function markdown(prose)
  return inline(prose, function(text)
    return (text:gsub("[*<]", { ["*"] = "\\*", ["<"] = "&lt;" }))
  end, function(code)
    return "`" .. code .. "`"
  end)
end

---@type Markup
markup.markdown = {
  section = function(title)
    return "\n## " .. title .. "\n"
  end,
  paragraph = function(prose)
    return "\n" .. markdown(prose) .. "\n"
  end,
  table = function(rows)
    return (#rows > 0 and "\n| | |\n|---|---|\n" or "")
      .. each_row(rows, function(term, meaning)
        return ("| %s | %s |\n"):format(term:gsub("|", "\\|"), markdown(meaning):gsub("|", "\\|"))
      end)
  end,
}

-- A dot that starts a line would be a request.
local TROFF_ESCAPES = { ["\\"] = "\\e", ["-"] = "\\-", ["'"] = "\\(aq", ["\n"] = "\n\\&" }

---@param text string
---@return string
local function escape_troff(text)
  return (text:gsub(".", TROFF_ESCAPES))
end

---@param prose string
---@return string
local function troff(prose)
  return inline(prose, escape_troff, function(code)
    return "\\fB" .. escape_troff(code) .. "\\fR"
  end)
end

---@type Markup
markup.troff = {
  section = function(title)
    return ".SH " .. title:upper() .. "\n"
  end,
  command = function(title)
    return ".SS " .. troff(title) .. "\n"
  end,
  paragraph = function(prose)
    return ".PP\n\\&" .. troff(prose) .. "\n"
  end,
  verbatim = function(text)
    return ".PP\n.EX\n\\&" .. escape_troff(text) .. "\n.EE\n"
  end,
  table = function(rows)
    return each_row(rows, function(term, meaning)
      return ".TP\n" .. troff(term) .. "\n\\&" .. troff(meaning) .. "\n"
    end)
  end,
}

return markup
