executable "make_opcodes" { sources = "make_opcodes.c" }
