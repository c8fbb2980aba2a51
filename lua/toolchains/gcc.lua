---@type Toolchain
return { extends = "common", programs = { c = { "gcc" }, cxx = { "g++" } } }
