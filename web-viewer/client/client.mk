# The TypeScript client. CLIENT_SOURCE_STAMP stands for its dependencies and generated types, CLIENT_STAMP for dist/.

ifndef CLIENT_STAMP
CLIENT := web-viewer/client
CLIENT_SOURCES := $(wildcard $(CLIENT)/src/*.ts $(foreach folder,codec shapes world,$(CLIENT)/src/$(folder)/*.ts))
CLIENT_INPUTS := $(addprefix $(CLIENT)/,src package.json package-lock.json tsconfig.json)
CLIENT_SOURCE_STAMP := build/client-source.stamp
CLIENT_STAMP := build/client.stamp

$(CLIENT)/node_modules/.package-lock.json: $(CLIENT)/package-lock.json
	@$(call npm_install,$(CLIENT))

$(CLIENT_SOURCE_STAMP): openapi.yaml $(CLIENT)/generate-types.mjs $(CLIENT)/node_modules/.package-lock.json
	@$(CACHED) openapi.yaml $(CLIENT)/generate-types.mjs $(CLIENT)/package-lock.json -o $(CLIENT)/src/generated -- \
		node $(CLIENT)/generate-types.mjs
	@mkdir -p $(@D) && touch $@

$(CLIENT_STAMP): $(CLIENT_SOURCE_STAMP) $(CLIENT_SOURCES) $(CLIENT)/tsconfig.json
	@echo "  TSC  $(CLIENT)"
	@$(CACHED) $(CLIENT_INPUTS) -o $(CLIENT)/dist -- $(CLIENT)/node_modules/.bin/tsc --project $(CLIENT)
	@touch $@

# The examples run on dist/, so it is built with the daemon.
build/voxeld: | $(CLIENT_STAMP)
endif
