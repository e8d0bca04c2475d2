# voxeld outside the checkout: installed, as an archive, and as an image.

PREFIX ?= /usr/local

.PHONY: install uninstall dist test-image

install: all ## Copy voxeld to PREFIX/bin (default /usr/local), under DESTDIR if that is set
	install -D -m 755 build/voxeld "$(DESTDIR)$(PREFIX)/bin/voxeld"

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/voxeld"

dist: all ## Pack voxeld with its libraries, to run on a machine that lacks them
	@$(SUBMAKE) build/dist/voxeld
	@sh .make/dist.sh build/dist/voxeld

# Unlike the newer RUNPATH, an RPATH also serves the libraries' own libraries.
BUNDLED_LIBRARIES := -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib'

build/dist/voxeld: build/release/api/cli/main.o build/embedded.o build/release/libvoxeld.a
	@mkdir -p $(@D)
	$(call link,$(FLAGS_release) $(BUNDLED_LIBRARIES))

test-image: dist ## Build and run the image, with Docker or else buildah, and run the archive on a bare Debian
	@if docker info > /dev/null 2>&1; then engine=docker; else engine=buildah; fi; \
		$(SETUP) image $$engine && IMAGE_ENGINE=$$engine node tests/image/image.test.mjs
