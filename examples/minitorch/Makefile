CLEAVE ?= ../../build/cleave
CLEAVE_FLAGS ?=
PYTHON ?= python3

.PHONY: all demo test clean

all:
	$(CLEAVE) build $(CLEAVE_FLAGS)

# The same sources both times. On Linux the second build compiles nothing: it only links.
demo:
	$(CLEAVE) gen $(CLEAVE_FLAGS) -D split_cuda=true -D split_distributed=true
	$(CLEAVE) run demo
	$(CLEAVE) gen -D split_cuda=false -D split_distributed=false
	$(CLEAVE) run demo

test:
	$(CLEAVE) check --strict $(CLEAVE_FLAGS)
	$(CLEAVE) test
	if [ -f build/lib/_C.so ]; then PYTHONPATH=build/lib $(PYTHON) python/test_module.py; fi

clean:
	rm -rf build
