executable "calc" { sources = "main.c", deps = "vm", install = true }

test "multiplies" { run = "calc", args = { "6", "7", "mul" } }
