CLEAVE ?= ../../build/cleave
MINITORCH ?= ../minitorch

COPY := build/minitorch
PREFIX := $(CURDIR)/build/prefix
RUN_BACKEND := PKG_CONFIG_PATH="$(PREFIX)/lib/pkgconfig" $(CLEAVE) run backend -B build/backend

.PHONY: all demo leak finding fix clean
.NOTPARALLEL:

all: demo

demo: leak finding fix

# A copy of minitorch loses one export macro. Its own tests pass, and the back end stops linking.
leak: clean
	mkdir -p $(COPY)
	tar -C $(MINITORCH) --exclude='./build*' -cf - . | tar -C $(COPY) -xf -
	sed -i 's/class TORCH_PYTHON_API Arguments/class Arguments/' $(COPY)/include/torch/Arguments.h
	$(CLEAVE) test -C $(COPY) -D use_cuda=false
	$(CLEAVE) install -C $(COPY) --prefix "$(PREFIX)"
	! $(RUN_BACKEND)

# The check finds it in minitorch alone, with no back end at hand.
finding:
	! $(CLEAVE) check -C $(COPY)

fix:
	$(CLEAVE) fix -C $(COPY)
	$(CLEAVE) install -C $(COPY) --prefix "$(PREFIX)"
	$(RUN_BACKEND)

clean:
	rm -rf build
