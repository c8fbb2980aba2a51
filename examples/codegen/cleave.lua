project { name = "calc", version = "2.1.0", std = { c = "c11" } }

-- Names are global and order does not matter: app/ uses vm/, which uses tools/.
include "app/cleave.lua"
include "tools/cleave.lua"
include "vm/cleave.lua"
