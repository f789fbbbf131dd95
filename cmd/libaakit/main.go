// Libaakit is the golden model as a C library, which aakit.h documents and
// aakit_pkg.sv brings to SystemVerilog. docs/reference/dpi.md is its guide.
//
//	CGO_ENABLED=1 go build -buildmode=c-shared -o libaakit.so ./cmd/libaakit
//
// Every other file needs cgo, so that the rest of the kit builds without it.
package main

func main() {}
