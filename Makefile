# `make demo` and `make test` set up all that they need, in .venv and .tools.

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python
NATIVE := $(wildcard firmware/lib/nibblemi/src/* host/native/*/*) pyproject.toml setup.py
WARNINGS := -std=c99 -O2 -Wall -Wextra -Wpedantic -Werror
# The tests run side by side, so each keeps to one thread.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --quiet --numprocesses auto --dist worksteal
# Hundreds of tests start the command, which is slow without cached bytecode.
unexport PYTHONDONTWRITEBYTECODE
export PATH := $(CURDIR)/$(BIN):$(CURDIR)/.tools/bin:$(PATH)

.PHONY: demo install quick test lint clean

demo: install
	$(BIN)/nibblemi compare example:digits

install: .venv/installed

quick: .venv/installed-for-tests
	$(PYTEST) -m "not slow"

test: lint
	tools/setup_toolchains.sh
	tools/setup_micropython32.sh
	$(PYTEST)

lint: .venv/installed-for-tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check --quiet
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	$(BIN)/mypy --config-file firmware/micropython/mypy.ini
	$(CC) $(WARNINGS) -Wconversion -Wshadow -shared -fPIC -o /dev/null firmware/lib/nibblemi/src/*.c
	$(CC) $(WARNINGS) -Wconversion -Wshadow -fsyntax-only -x c firmware/lib/nibblemi/src/nibblemi_window.h
	$(CC) $(WARNINGS) -fsyntax-only -DPy_LIMITED_API=0x030B0000 $(addprefix -I,firmware/lib/nibblemi/src $(wildcard host/native/*)) \
		-isystem "$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("include"))')" host/native/*/*.c

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: $(NATIVE) | $(BIN)/uv
	$(INSTALL) --reinstall-package nibblemi --editable .
	touch $@

.venv/installed-for-tests: $(NATIVE) | $(BIN)/uv
	$(INSTALL) --reinstall-package nibblemi --editable '.[test]'
	touch $@ .venv/installed

clean:
	rm -rf .venv .tools .pio build dist host/nibblemi/*.so
