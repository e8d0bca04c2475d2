# The libraries that tests/faults preloads into the daemon, to record its writes and to make its disk and clock fail.

SHIMS := $(patsubst tests/faults/shims/%.c,build/shims/%.so,$(wildcard tests/faults/shims/*.c))
PRINT_FAULT_COUNTS := grep -ho '[A-Z][a-z. ]*: trials .*' build/logs/tests-*.test.mjs.log

build/shims/%.so: tests/faults/shims/%.c
	@mkdir -p $(@D)
	@echo "  CC   $@"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -O1 -U_FORTIFY_SOURCE -shared -fPIC $< -o $@

test-faults test-daemon: $(SHIMS)
