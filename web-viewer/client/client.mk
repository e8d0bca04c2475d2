# The TypeScript client. CLIENT_SOURCE_STAMP stands for its dependencies and generated types, CLIENT_STAMP for dist/.

ifndef CLIENT_STAMP
CLIENT := web-viewer/client
CLIENT_SOURCES := $(wildcard $(CLIENT)/src/*.ts $(foreach folder,codec shapes world,$(CLIENT)/src/$(folder)/*.ts))
CLIENT_SOURCE_STAMP := build/client-source.stamp
CLIENT_STAMP := build/client.stamp

$(CLIENT)/node_modules/.package-lock.json: $(CLIENT)/package-lock.json
	@echo "  NPM  $(CLIENT)"
	@cd $(CLIENT) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error > /dev/null
	@touch $@

$(CLIENT_SOURCE_STAMP): openapi.yaml $(CLIENT)/generate-types.mjs $(CLIENT)/node_modules/.package-lock.json
	@cd $(CLIENT) && node generate-types.mjs
	@mkdir -p $(@D) && touch $@

$(CLIENT_STAMP): $(CLIENT_SOURCE_STAMP) $(CLIENT_SOURCES) $(CLIENT)/tsconfig.json
	@echo "  TSC  $(CLIENT)"
	@cd $(CLIENT) && node_modules/.bin/tsc
	@touch $@

# The examples run on dist/, so it is built with the daemon.
build/voxeld: | $(CLIENT_STAMP)
endif
