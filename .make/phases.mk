# The order of `make test` and `make check`, which keeps every core busy. The cluster's tests mostly wait, so the unit
# tests run beside them, one at a time, and compiling and linting at a low priority. The other tests follow, as brokers
# and followers go by timeouts.

TEST_PHASES := build test-build cluster browser daemon unit sanitized

# $(call run_phases,NAMES) runs all that it can, also after a failure, and then prints their times.
run_phases = mkdir -p build; rm -f build/phases.txt; \
	bash .make/phase.sh all $(MAKE) -j -k $(1:%=phase-%); code=$$?; echo; cat build/phases.txt; exit $$code
phase = bash .make/phase.sh $(@:phase-%=%)

.PHONY: $(TEST_PHASES:%=phase-%) phase-lint

# This makes all that two later phases share. One job more than there are cores, as npm waits for the network.
phase-build:
	@$(phase) $(MAKE) -j$$(($(JOBS) + 1)) $(VIEWER_PACKAGES) $(DESCRIPTION_STAMP) $(CLIENT_STAMP) peers build/voxeld

phase-test-build: phase-build
	@$(phase) nice -n 10 $(SUBMAKE) test-programs

phase-lint: phase-build
	@$(phase) nice -n 19 $(SUBMAKE) lint-all

phase-cluster: phase-build
	@$(phase) $(MAKE) -j1 test-cluster

phase-browser: phase-cluster
	@$(phase) $(MAKE) -j1 test-e2e

phase-daemon: phase-cluster
	@$(phase) $(MAKE) -j1 test-daemon test-python

phase-unit: phase-test-build
	@$(phase) $(MAKE) -j1 JOBS=1 test-unit

phase-sanitized: phase-test-build phase-daemon
	@$(phase) $(MAKE) -j2 test-sanitized
