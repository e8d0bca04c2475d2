# The viewer and the API page, built into build/web for the binary to embed, and the checks of all JavaScript.

include web-viewer/client/client.mk

VIEWER_PACKAGES := web-viewer/node_modules/.package-lock.json
VIEWER_BIN := web-viewer/node_modules/.bin
VIEWER_SOURCES := $(shell find web-viewer/src web-viewer/pages -type f) $(CLIENT_SOURCES)
SWAGGER_UI := $(addprefix web-viewer/node_modules/swagger-ui-dist/,swagger-ui-bundle.js swagger-ui.css)
WEB_STAMP := build/web.stamp

LINT_TARGETS += lint-biome lint-viewer-types
FORMAT_TARGETS += format-biome

.PHONY: lint-biome lint-viewer-types format-biome

$(VIEWER_PACKAGES): web-viewer/package.json web-viewer/package-lock.json
	@$(call npm_install,web-viewer)

$(WEB_STAMP): $(VIEWER_PACKAGES) $(CLIENT_SOURCE_STAMP) $(VIEWER_SOURCES) web-viewer/viewer.mk
	@echo "  WEB  build/web"
	@rm -rf build/web
	@$(VIEWER_BIN)/esbuild viewer=web-viewer/src/main.ts viewer=web-viewer/pages/viewer.css docs=web-viewer/src/docs.ts \
		--bundle --minify --format=esm --target=es2022 --log-level=warning --outdir=build/web
	@cp web-viewer/pages/*.html web-viewer/pages/*.svg $(SWAGGER_UI) build/web
	@touch $@

# The viewer's loader alone, for tests/bench/view_bench.mjs.
bench-programs: build/land.mjs
build/land.mjs: $(VIEWER_PACKAGES) $(CLIENT_SOURCE_STAMP) $(VIEWER_SOURCES)
	@$(VIEWER_BIN)/esbuild web-viewer/src/land/index.ts --bundle --format=esm --target=es2022 --log-level=warning \
		--alias:@voxeld/client=../web-viewer/client/dist/index.js --external:../web-viewer/client/dist/index.js --outfile=$@

lint-biome: $(VIEWER_PACKAGES)
	@$(VIEWER_BIN)/biome ci --error-on-warnings --colors=off

lint-viewer-types: $(VIEWER_PACKAGES) $(CLIENT_SOURCE_STAMP)
	@$(CACHED) $(addprefix web-viewer/,src package.json package-lock.json tsconfig.json) $(CLIENT_INPUTS) -- \
		$(VIEWER_BIN)/tsc --project web-viewer

format-biome: $(VIEWER_PACKAGES)
	@$(VIEWER_BIN)/biome check --write --colors=off
