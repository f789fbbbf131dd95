.PHONY: dist

dist: build ## Write dist/aakit-VERSION-OS-ARCH.tar.gz: the program, its manual and the examples
	@set -e; \
	name=aakit-$$($(AAKIT) --version | cut -d ' ' -f 2)-$$(go env GOOS)-$$(go env GOARCH); \
	stage=build/dist; rm -rf $$stage; mkdir -p $$stage/$$name/bin dist; \
	cp $(AAKIT) $$stage/$$name/bin; \
	cp -R README.md CHANGELOG.md $(wildcard LICENSE*) docs examples $$stage/$$name; \
	find $$stage -name '*_test.go' -delete; find $$stage -type d -empty -delete; \
	tar -C $$stage --sort=name --owner=0 --group=0 --numeric-owner -czf $$stage/$$name.tar.gz $$name; \
	mv $$stage/$$name.tar.gz dist; rm -rf $$stage; \
	echo dist/$$name.tar.gz
