# The tests that run in Node, against the real daemon. Set VOXELD_BIN to test another build of it.

include web-viewer/client/client.mk

TEST_MODULES := tests/node_modules/.package-lock.json
NODE_SUITES := test-contract test-client test-e2e

TEST_NEEDS += $(TEST_MODULES) $(CLIENT_STAMP)
TEST_TARGETS += $(NODE_SUITES)
LINT_TARGETS += lint-openapi lint-client

.PHONY: $(NODE_SUITES) lint-openapi lint-client

$(TEST_MODULES): tests/package-lock.json
	@echo "  NPM  tests"
	@cd tests && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error > /dev/null
	@touch $@

$(NODE_SUITES): test-%: build/voxeld $(TEST_MODULES) $(CLIENT_STAMP)
	@node --test --test-reporter=spec $(or $(wildcard tests/$*/*.test.mjs),$(error tests/$* has no tests))

lint-openapi: $(TEST_MODULES)
	@REDOCLY_TELEMETRY=off REDOCLY_SUPPRESS_UPDATE_NOTICE=true tests/node_modules/.bin/redocly lint \
		--config .redocly.yaml --format stylish openapi.yaml

lint-client: $(CLIENT_SOURCE_STAMP)
	@cd $(CLIENT) && node_modules/.bin/tsc --noEmit
