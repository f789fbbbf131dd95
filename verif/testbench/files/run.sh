#!/bin/sh
# Builds the test bench around a folder of RTL with a files.f, and plays vectors
# on it: those named, or else those of vectors.txt. TOP names another top module.
# The status is 0 if all pass, 1 if one does not, and 2 if none could be played.
set -u

refuse() {
	echo "$*" >&2
	exit 2
}

[ $# -ge 2 ] || refuse "usage: sh $0 icarus|verilator RTL_FOLDER [+PLUSARG...] [VECTOR...]"
simulator=$1 rtl=$2
shift 2
[ -f "$rtl/files.f" ] || refuse "$rtl has no files.f"
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) || exit 2
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
trap 'exit 2' INT TERM

# The copy keeps spaces in this folder's name away from Verilator's makefiles.
cp "$here"/aa_tb* "$work" || exit 2
: >"$work/plusargs"
: >"$work/vectors"
for word; do
	case $word in
	+*) printf '%s\n' "$word" >>"$work/plusargs" ;;
	*) printf '%s\n' "$word" >>"$work/vectors" ;;
	esac
done
if [ ! -s "$work/vectors" ]; then
	# The list may have been saved with a byte-order mark, any line ends, blank lines or no last newline.
	{ tr '\r' '\n' <"$here/vectors.txt" && echo; } | sed "1s/^$(printf '\357\273\277')//" | while read -r name; do
		[ -z "$name" ] || printf '%s/%s\n' "$here" "$name"
	done >"$work/vectors"
	for vector in "$here"/*.vec; do
		[ ! -f "$vector" ] || grep -Fqx -- "$vector" "$work/vectors" || echo "not played, as vectors.txt does not list it: ${vector##*/}"
	done
fi
[ -s "$work/vectors" ] || refuse "there is no vector to play"
while IFS= read -r vector; do
	[ -f "$vector" ] || refuse "$vector is not a file"
done <"$work/vectors"

case $simulator in
icarus)
	set -- iverilog -g2012 -grelative-include -s aa_tb -o "$work/bench" ;;
verilator)
	set -- verilator --binary -j 0 --top-module aa_tb --Mdir "$work/obj" -o "$work/bench" --relative-includes \
		--timescale 1ns/1ps -Wno-fatal -Wno-lint -Wno-style -Werror-MODDUP \
		-MAKEFLAGS "OPT_FAST=${OPT:--O0} OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0"
	if grep -q '^+waves=' "$work/plusargs"; then set -- "$@" --trace; fi ;;
*) refuse "$simulator: expected icarus or verilator" ;;
esac
command -v "$1" >/dev/null || refuse "$1 is needed but was not found"
(CDPATH='' cd -- "$rtl" && "$@" ${TOP:+"-DAA_TB_UNIT=$TOP"} "-I$work" -I. "$work/aa_tb.v" -f files.f) >"$work/log" 2>&1 ||
	refuse "$(cat "$work/log")"

set -- "$work/bench"
[ "$simulator" = verilator ] || set -- vvp -n "$@"
while IFS= read -r word; do set -- "$@" "$word"; done <"$work/plusargs"
ulimit -c 0 # Verilator ends a failed run with abort
passed=0 failed=0
while IFS= read -r vector; do
	# Simulators are particular about the names of files, so the shell opens it.
	if "$@" +vector=/dev/stdin "+name=${vector##*/}" <"$vector" >"$work/log" 2>&1 && grep '^PASS ' "$work/log"; then
		passed=$((passed + 1))
	else
		cat "$work/log"
		failed=$((failed + 1))
	fi
done <"$work/vectors"
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
