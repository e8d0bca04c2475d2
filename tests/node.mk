# The tests that run in Node, against the real daemon. Set VOXELD_BIN to test another build of it.

include web-viewer/client/client.mk

TEST_MODULES := tests/node_modules/.package-lock.json
NODE_SUITES := $(addprefix test-,contract client release operations faults cluster e2e)
# These run only under sanitizers.
SANITIZED_ONLY := tests/operations/threads.test.mjs tests/cluster/sanitized.test.mjs
# ThreadSanitizer cannot lay out its memory on kernels that randomise addresses very widely.
FIXED_ADDRESSES = $(shell setarch -R true 2> /dev/null && echo setarch -R)

LINT_TARGETS += lint-openapi lint-client

.PHONY: $(NODE_SUITES) test-sanitized test-asan test-tsan peers lint-openapi lint-client

$(TEST_MODULES): tests/package-lock.json
	@echo "  NPM  tests"
	@cd tests && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error > /dev/null
	@touch $@

peers:
	@sh .make/unpack.sh nats-server nginx

test-release test-cluster: peers
# These mostly wait, for elections and for retries.
test-cluster: JOBS := 4
test-e2e: JOBS := 1

$(NODE_SUITES): test-%: build/voxeld $(TEST_MODULES) $(CLIENT_STAMP)
	@$(RUN_TESTS) $(JOBS) $(filter-out $(SANITIZED_ONLY),$(wildcard tests/$*/*.test.mjs))

test-sanitized: test-asan test-tsan

# These reach every route and socket message. For the whole suite: VOXELD_BIN=build/asan/voxeld make test-contract
test-asan: build/asan/voxeld $(TEST_MODULES) $(CLIENT_STAMP) peers
	@VOXELD_BIN=$< $(RUN_TESTS) 1 tests/cluster/sanitized.test.mjs \
		$(patsubst %,tests/contract/%.test.mjs,operations transactions history)

test-tsan: build/tsan/voxeld $(TEST_MODULES) $(CLIENT_STAMP) peers
	@VOXELD_BIN=$< $(FIXED_ADDRESSES) $(RUN_TESTS) 1 $(SANITIZED_ONLY)

lint-openapi: $(TEST_MODULES)
	@node tests/lint-openapi.mjs

# Building the client checks its types.
lint-client: $(CLIENT_STAMP)
