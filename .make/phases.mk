# The order of `make test` and `make check`. The tests spend much of their time waiting, so compiling and linting run
# beside them at a low priority, which delays no test. The cluster's tests run beside no others, as brokers and
# followers go by timeouts.

TEST_PHASES := build test-build cluster browser daemon unit sanitized

# $(call run_phases,NAMES) runs all that it can, also after a failure, and then prints their times.
run_phases = mkdir -p build; rm -f build/phases.txt; \
	bash .make/phase.sh all $(MAKE) -j -k $(1:%=phase-%); code=$$?; echo; cat build/phases.txt; exit $$code
phase = bash .make/phase.sh $(@:phase-%=%)

.PHONY: $(TEST_PHASES:%=phase-%) phase-lint

# This makes all that two later phases share. One job more than there are cores, as npm waits for the network.
phase-build:
	@$(phase) $(MAKE) -j$$(($(JOBS) + 1)) $(VIEWER_PACKAGES) $(TEST_MODULES) $(CLIENT_STAMP) peers build/voxeld

phase-test-build: phase-build
	@$(phase) nice -n 10 $(SUBMAKE) test-programs

phase-lint: phase-build
	@$(phase) nice -n 19 $(SUBMAKE) lint-all

phase-cluster: phase-build
	@$(phase) $(MAKE) -j1 test-cluster

phase-browser: phase-cluster
	@$(phase) $(MAKE) -j1 test-e2e

phase-daemon: phase-cluster
	@$(phase) $(MAKE) -j1 test-contract test-client test-python test-release test-operations test-faults

phase-unit: phase-test-build phase-daemon
	@$(phase) $(MAKE) -j1 test-unit

phase-sanitized: phase-unit phase-browser
	@$(phase) $(MAKE) -j2 test-sanitized
