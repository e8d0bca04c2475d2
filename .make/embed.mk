# Puts the viewer's files and the API description into the binary. web-viewer/viewer.mk fills build/web.

build/embedded.c: .make/embed.sh $(wildcard openapi.yaml) $(WEB_STAMP)
	@mkdir -p build/web
	@sh .make/embed.sh build/embedded $(wildcard openapi.yaml) $$(find build/web -type f | sort) > $@

build/embedded.o: build/embedded.c api/http/embedded.h
	$(call compile,)
