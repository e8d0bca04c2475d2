# Replication, with real brokers and proxies. `make test` runs these short, `make soak` long.

CLUSTER_TESTS := $(filter-out %/sanitized.test.mjs,$(wildcard tests/cluster/*.test.mjs))

TEST_TARGETS += test-cluster

.PHONY: test-cluster

# These tests mostly wait, for elections and for retries.
test-cluster: JOBS := 4
test-cluster: build/voxeld build/asan/voxeld build/tsan/voxeld $(TEST_MODULES) $(CLIENT_STAMP)
	@sh .make/unpack.sh nats-server nginx
	@$(NODE_TEST) $(CLUSTER_TESTS)
	@VOXELD_BIN=build/asan/voxeld $(NODE_TEST) tests/cluster/sanitized.test.mjs
	@VOXELD_BIN=build/tsan/voxeld $(FIXED_ADDRESSES) $(NODE_TEST) tests/cluster/sanitized.test.mjs
