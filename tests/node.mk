# The tests that run in Node, against the real daemon. Set VOXELD_BIN to test another build of it.

include web-viewer/client/client.mk

TEST_MODULES := tests/node_modules/.package-lock.json
# What every test file would otherwise make of openapi.yaml for itself.
DESCRIPTION_STAMP := build/description.stamp
NODE_SUITES := $(addprefix test-,contract client release operations faults cluster e2e)
# These run only under sanitizers.
SANITIZED_ONLY := tests/operations/threads.test.mjs tests/cluster/sanitized.test.mjs
# ThreadSanitizer cannot lay out its memory on kernels that randomise addresses very widely.
FIXED_ADDRESSES = $(shell setarch -R true 2> /dev/null && echo setarch -R)

LINT_TARGETS += lint-openapi lint-client

.PHONY: $(NODE_SUITES) test-daemon test-sanitized test-asan test-tsan peers lint-openapi lint-client

$(TEST_MODULES): tests/package-lock.json
	@$(call npm_install,tests)

$(DESCRIPTION_STAMP): openapi.yaml $(TEST_MODULES) tests/support/description.mjs tests/support/schemas.mjs
	@node tests/compile-description.mjs
	@touch $@

peers:
	@sh .make/unpack.sh nats-server nginx

# The longest go first, so that none is left to run alone at the end.
LONGEST := $(patsubst %,tests/%.test.mjs,cluster/failures cluster/promotion cluster/starting-over cluster/hung-primary \
	cluster/reading operations/load operations/damage client/examples)
suite_files = $(filter-out $(SANITIZED_ONLY),$(foreach suite,$(1),$(wildcard tests/$(suite)/*.test.mjs)))
run_suites = $(RUN_TESTS) $(JOBS) $(filter $(call suite_files,$(1)),$(LONGEST)) \
	$(filter-out $(LONGEST),$(call suite_files,$(1)))

test-release test-cluster: peers
# These mostly wait, for elections and for retries.
test-cluster: JOBS := 5
test-e2e: JOBS := 1

$(NODE_SUITES): test-%: build/voxeld $(DESCRIPTION_STAMP) $(CLIENT_STAMP)
	@$(call run_suites,$*)

test-daemon: build/voxeld $(DESCRIPTION_STAMP) $(CLIENT_STAMP) peers
	@$(call run_suites,operations faults client release contract)

test-sanitized: test-asan test-tsan

# These reach every route and socket message. For the whole suite: VOXELD_BIN=build/asan/voxeld make test-contract
test-asan: build/asan/voxeld $(DESCRIPTION_STAMP) $(CLIENT_STAMP) peers
	@VOXELD_BIN=$< $(RUN_TESTS) 1 tests/cluster/sanitized.test.mjs \
		$(patsubst %,tests/contract/%.test.mjs,operations transactions history)

test-tsan: build/tsan/voxeld $(DESCRIPTION_STAMP) $(CLIENT_STAMP) peers
	@VOXELD_BIN=$< $(FIXED_ADDRESSES) $(RUN_TESTS) 1 $(SANITIZED_ONLY)

lint-openapi: $(TEST_MODULES)
	@node tests/lint-openapi.mjs

# Building the client checks its types.
lint-client: $(CLIENT_STAMP)
