# Completes the installation under $(BUILD), and copies or packages it. Every path in it is
# relative to bin/cufc, so it may be moved.
VENDOR_NAMES := $(addprefix $(BUILD)/lib/cufc/bin/,nvfortran pgfortran pgf90 pgf95 pgf77 nvc pgcc nvc++ pgc++)
PKG_CONFIG_FILES := $(BACKENDS:%=$(BUILD)/lib/pkgconfig/cufc-%.pc)
DESTINATION = $(DESTDIR)$(PREFIX)
DIST_NAME := cufc-$(VERSION)
DIST_CONTENTS := $(wildcard Makefile *.md LICENSE .ci .clang-* .gitignore bench docs fuzz mk packaging \
                            runtime samples tests $(STAGES))

all: $(VENDOR_NAMES) $(BUILD)/lib/pkgconfig/cufc.pc $(BUILD)/include/cufc.mk

$(VENDOR_NAMES): | $(CUFC)
	@mkdir -p $(@D) && ln -sf ../../../bin/cufc $@

$(BUILD)/include/cufc.mk: packaging/cufc.mk
	@install -D -m 644 $< $@

$(PKG_CONFIG_FILES): $(BUILD)/lib/pkgconfig/cufc-%.pc: packaging/pkgconfig.sh $(CUFC) | runtime-%
	@mkdir -p $(@D) && $< $(CUFC) $* >$@

# The back end that the compiler chooses by default.
$(BUILD)/lib/pkgconfig/cufc.pc: $(PKG_CONFIG_FILES)
	@cp $(firstword $(filter %-cuda.pc,$^) $^) $@

.PHONY: install install-built uninstall dist deb
install: all
	@$(MAKE) --no-print-directory install-built

install-built:
	install -d "$(DESTINATION)"/bin "$(DESTINATION)"/include "$(DESTINATION)"/lib/pkgconfig
	rm -rf "$(DESTINATION)"/lib/cufc "$(DESTINATION)"/include/cufc "$(DESTINATION)"/share/doc/cufc
	install $(CUFC) "$(DESTINATION)"/bin
	cp -R $(BUILD)/include/cufc $(BUILD)/include/cufc.mk "$(DESTINATION)"/include
	cp -RP $(BUILD)/lib/cufc "$(DESTINATION)"/lib
	install -m 644 $(BUILD)/lib/pkgconfig/*.pc "$(DESTINATION)"/lib/pkgconfig
	install -D -m 644 -t "$(DESTINATION)"/share/man/man1 docs/cufc.1
	install -D -m 644 -t "$(DESTINATION)"/share/doc/cufc LICENSE README.md CHANGELOG.md
	cp -R docs samples "$(DESTINATION)"/share/doc/cufc

uninstall:
	cd "$(DESTINATION)" && rm -rf bin/cufc include/cufc include/cufc.mk lib/cufc \
	    lib/pkgconfig/cufc.pc lib/pkgconfig/cufc-*.pc share/doc/cufc share/man/man1/cufc.1

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(DIST_NAME).tar.gz --sort=name --owner=0 --group=0 \
	    --exclude='*.o' --exclude='*.mod' --transform='s,^,$(DIST_NAME)/,S' $(DIST_CONTENTS)

deb: all
	@rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory install-built DESTDIR=$(abspath $(BUILD))/deb PREFIX=/usr
	packaging/deb.sh $(BUILD)/deb $(VERSION) $(BUILD)
