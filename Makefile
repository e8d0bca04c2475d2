# `make help` lists the targets. Each installs what it needs.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:
.DEFAULT_GOAL := all

JOBS ?= $(shell nproc)
SETUP := sh .make/setup.sh
# Set-up runs first, and the work in a second make, which then finds the libraries that set-up installed.
SUBMAKE := $(MAKE) -j$(JOBS)

# The folder BUILD_CACHE keeps what npm, tsc and mypy made, for every checkout. With it, clang-tidy goes through ccache.
CACHED := bash .make/cached.sh
# $(call npm_install,FOLDER). No package needs its install script, and one of them would report the install.
npm_install = echo "  NPM  $(1)" && $(CACHED) $(1)/package.json $(1)/package-lock.json -o $(1)/node_modules -- \
	npm ci --prefix $(1) --ignore-scripts --no-audit --no-fund --loglevel=error > /dev/null && touch $@

# A file that is asked for by name needs the set-up too. make reads everything again once it has made this.
ifneq ($(filter build/%,$(MAKECMDGOALS)),)
include build/setup.mk
endif
build/setup.mk: .make/packages.txt
	@$(SETUP) build
	@mkdir -p $(@D) && touch $@

include .make/compile.mk
-include web-viewer/viewer.mk
include .make/embed.mk
include tests/tests.mk
include tests/neon/neon.mk
-include api/python/python.mk
include .make/lint.mk
include .make/package.mk
include .make/phases.mk

.PHONY: all run test lint check bench clean help

all: ## Build build/voxeld
	@$(SETUP) build
	@$(SUBMAKE) build/voxeld

run: all ## Build, then serve ./data; pass flags in ARGS
	@exec build/voxeld serve $(ARGS)

test: ## Run the unit, contract, fault, replication and browser tests
	@$(SETUP) build test
	@$(call run_phases,$(TEST_PHASES))

lint: ## Check formatting, static analysis, types, the API description and include directions
	@$(SETUP) build test lint
	@$(SUBMAKE) lint-all

check: ## Run lint and test side by side, as CI does
	@$(SETUP) build test lint
	@$(call run_phases,$(TEST_PHASES) lint)

bench: ## Measure speed, as ratios from interleaved runs; pick parts with ONLY="mesh terrain"
	@$(SETUP) build test bench
	@if apt-cache show luanti-server > /dev/null 2>&1; then game=luanti; else game=minetest; fi; \
		$(SETUP) $$game && sh .make/unpack.sh $$game-server nats-server nginx
	@$(SUBMAKE) bench-programs
	@$(MAKE) bench-all

clean: ## Remove what was built
	rm -rf build

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' $(MAKEFILE_LIST) | expand -t 14
