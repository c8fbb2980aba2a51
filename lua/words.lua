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

return words
