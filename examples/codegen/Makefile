CLEAVE ?= ../../build/cleave

.PHONY: all demo test clean

all:
	$(CLEAVE) build

demo:
	$(CLEAVE) run calc -D split=true -- 6 7 mul 2 sub
	$(CLEAVE) run calc -D split=false -- 6 7 mul 2 sub

test:
	$(CLEAVE) check --strict
	$(CLEAVE) test

clean:
	rm -rf build
