# The tests that run in Node, against the real daemon. Set VOXELD_BIN to test another build of it.

include web-viewer/client/client.mk

TEST_MODULES := tests/node_modules/.package-lock.json
NODE_SUITES := test-contract test-client test-release test-e2e
NODE_TEST = node --test --test-reporter=spec --test-concurrency=$(if $(filter test-e2e,$@),1,$(JOBS))

TEST_NEEDS += $(TEST_MODULES) $(CLIENT_STAMP) build/asan/voxeld
TEST_TARGETS += $(NODE_SUITES) test-contract-asan
LINT_TARGETS += lint-openapi lint-client

.PHONY: $(NODE_SUITES) test-contract-asan lint-openapi lint-client

$(TEST_MODULES): tests/package-lock.json
	@echo "  NPM  tests"
	@cd tests && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error > /dev/null
	@touch $@

$(NODE_SUITES): test-%: build/voxeld $(TEST_MODULES) $(CLIENT_STAMP)
	@$(NODE_TEST) $(or $(wildcard tests/$*/*.test.mjs),$(error tests/$* has no tests))

test-release: peers

# These reach every route and socket message. For the whole suite: VOXELD_BIN=build/asan/voxeld make test-contract
test-contract-asan: build/asan/voxeld $(TEST_MODULES)
	@VOXELD_BIN=$< $(NODE_TEST) $(patsubst %,tests/contract/%.test.mjs,operations transactions history)

lint-openapi: $(TEST_MODULES)
	@REDOCLY_TELEMETRY=off REDOCLY_SUPPRESS_UPDATE_NOTICE=true tests/node_modules/.bin/redocly lint \
		--config .redocly.yaml --format stylish openapi.yaml

lint-client: $(CLIENT_SOURCE_STAMP)
	@cd $(CLIENT) && node_modules/.bin/tsc --noEmit

.PHONY: peers
peers:
	@sh .make/unpack.sh nats-server nginx
