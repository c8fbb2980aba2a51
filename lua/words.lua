-- Commands as lists of words.
local words = {}

--- A new list with the words of each in turn.
---@param ... string[]
---@return string[]
function words.join(...)
  local joined = {}
  for _, list in ipairs { ... } do
    table.move(list, 1, #list, #joined + 1, joined)
  end
  return joined
end

--- `form` once for each value, with that in place of `{}`.
---@param form string[]
---@param values string[]
---@return string[]
function words.fill(form, values)
  local filled = {}
  for _, value in ipairs(values) do
    for _, word in ipairs(form) do
      table.insert(filled, (word:gsub("{}", { ["{}"] = value })))
    end
  end
  return filled
end

return words
