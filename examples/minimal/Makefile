CLEAVE ?= ../../build/cleave

.PHONY: all demo clean

all:
	$(CLEAVE) build

demo:
	$(CLEAVE) run app -D split=true
	$(CLEAVE) run app -D split=false

clean:
	rm -rf build
