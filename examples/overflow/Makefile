CLEAVE ?= ../../build/cleave

.PHONY: all demo clean
.DELETE_ON_ERROR:

all: plan.lua
	$(CLEAVE) build -D split=true

plan.lua:
	$(CLEAVE) plan tables -D split=false -o $@

demo: plan.lua
	! $(CLEAVE) check -D split=false
	$(CLEAVE) plan tables
	$(CLEAVE) run app -D split=true

clean:
	rm -rf build plan.lua
