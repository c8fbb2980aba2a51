-- Lua's own `pairs` changes its order from run to run, and generated files must not.
local ordered = {}

---@param a any
---@param b any
---@return boolean
local function precedes(a, b)
  local kind = type(a)
  if kind ~= type(b) then
    return kind < type(b)
  elseif kind == "boolean" then
    return b and not a
  end
  return (kind == "number" or kind == "string") and a < b
end

--- The keys of a table: numbers, then strings, each in order.
---@generic K
---@param map table<K, any>
---@return K[]
function ordered.keys(map)
  local keys, only_strings = {}, true
  for key in next, map do
    keys[#keys + 1] = key
    only_strings = only_strings and type(key) == "string"
  end
  table.sort(keys, not only_strings and precedes or nil)
  return keys
end

---@generic K, V
---@param map table<K, V>
---@return fun(): K, V
function ordered.pairs(map)
  local metatable = getmetatable(map)
  if type(map) ~= "table" or (type(metatable) == "table" and metatable.__pairs) then
    return pairs(map)
  end
  local keys, index = ordered.keys(map), 0
  return function()
    repeat
      index = index + 1
    until keys[index] == nil or map[keys[index]] ~= nil
    return keys[index], map[keys[index]]
  end
end

return ordered
