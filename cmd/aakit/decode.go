package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/aakit/aakit/explore/decode"
	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/spec"
)

var ringNames = []string{"record", "ring"}

func decodeCommand() *cobra.Command {
	var params paramFlags
	var counters decode.Counters
	cmd := &cobra.Command{
		Use:   "decode [NAME] [TEXT | FILE]",
		Short: "Decode TLPs, pasted logs, registers, table entries and rings",
		Long: "Decode TLPs in hex, and what Linux, Xen, FreeBSD, ESXi, QEMU, lspci and cocotb print of an IOMMU's\n" +
			"faults, errors, capabilities and registers. With no TEXT or FILE, read standard input.\n\n" +
			"With a NAME, decode a value in hex as that. It is any register's name, or one of these:\n" +
			"  root, context, pte, pte2 to pte5   legacy mode's entries; a pte is also the second stage's\n" +
			"  sm-root, sm-context                scalable mode's root and context entries\n" +
			"  pasid-directory, pasid, prefix     the entries of a PASID, and a TLP's prefix\n" +
			"  fs, fs2 to fs5                     the first stage's entries\n" +
			"  irte, msi                          an interrupt entry; an interrupt's address and then its data\n" +
			"  translation, page-request          an entry of a translation completion, or of the page request queue\n" +
			"  descriptor                         an entry of the invalidation queue\n" +
			"  fault-record, reason               a fault's record, or its code\n" +
			"  record, ring, flush-reply          a log's records, from a binary file too; the answer to a flush",
		Example: "  aakit decode 40000001 0100000f 00001000 11223344\n" +
			"  dmesg | aakit decode --json\n" +
			"  aakit decode FSTS 0x103\n" +
			"  aakit decode msi 0xfee002b8 0\n" +
			"  aakit decode ring ring.bin --head 0x40 --tail 0x100",
		ValidArgsFunction: cobra.FixedCompletions(append(decode.Names(), ringNames...), cobra.ShellCompDirectiveDefault),
	}
	params.register(cmd)
	jsonFlag(cmd)
	cmd.Flags().Uint32Var(&counters.Head, "head", 0, "the ring's HEAD `counter`")
	cmd.Flags().Uint32Var(&counters.Tail, "tail", 0, "the ring's TAIL `counter`; only records from HEAD to TAIL are decoded")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := params.load()
		if err != nil {
			return err
		}
		var found decode.Found
		isRing, hasTail := len(args) > 0 && slices.Contains(ringNames, strings.ToLower(args[0])), cmd.Flags().Changed("tail")
		switch {
		case isRing && hasTail:
			found, err = decodeRing(cmd, args[1:], &counters)
		case hasTail || cmd.Flags().Changed("head"):
			err = errors.New("--head needs --tail, and both are for aakit decode ring")
		case isRing:
			found, err = decodeRing(cmd, args[1:], nil)
		default:
			found, err = decodeText(cmd, args, p)
		}
		if err != nil {
			return err
		}
		for _, why := range found.Skipped {
			logrus.Info(why)
		}
		return printEach(cmd, found.Items)
	}
	return cmd
}

// openPasted opens what args give: standard input, a file, or the words themselves.
func openPasted(cmd *cobra.Command, args []string) (name string, r io.ReadCloser, err error) {
	if len(args) == 0 || len(args) == 1 && args[0] == "-" {
		return "standard input", standardInput(cmd), nil
	}
	if _, err := os.Stat(args[0]); err == nil && len(args) == 1 {
		r, err = os.Open(args[0])
		return args[0], r, err
	}
	// Whole TLPs get a line each. Shorter words are parts of one.
	const headerDigits = 24
	separator := "\n"
	if slices.ContainsFunc(args, func(arg string) bool { return len(arg) < headerDigits }) {
		separator = " "
	}
	return "the argument", io.NopCloser(strings.NewReader(strings.Join(args, separator))), nil
}

func decodeText(cmd *cobra.Command, args []string, p spec.Params) (decode.Found, error) {
	as := ""
	if len(args) > 0 && decode.IsName(args[0]) {
		as, args = args[0], args[1:]
	}
	name, r, err := openPasted(cmd, args)
	if err != nil {
		return decode.Found{}, err
	}
	defer r.Close()
	text, err := input.ReadAll(name, r, decode.MaxBytes)
	if err != nil {
		return decode.Found{}, err
	}
	if as != "" {
		item, err := decode.Named(as, string(text), p.HAW)
		return decode.Found{Items: []decode.Item{item}}, err
	}
	found, err := decode.Text(name, text, p)
	if err != nil && len(args) > 0 && name != args[0] {
		err = fmt.Errorf("%w\nnor is %.40q a file, or a name that aakit decode --help lists", err, args[0])
	}
	return found, err
}

func decodeRing(cmd *cobra.Command, args []string, counters *decode.Counters) (decode.Found, error) {
	name, r, err := openPasted(cmd, args)
	if err != nil {
		return decode.Found{}, err
	}
	defer r.Close()
	dump, err := io.ReadAll(io.LimitReader(r, decode.MaxBytes+1))
	if err == nil && len(dump) > decode.MaxBytes {
		err = input.Errorf(name, 0, "the dump is larger than the limit of %d MiB", decode.MaxBytes>>20)
	}
	if err != nil {
		return decode.Found{}, err
	}
	return decode.Ring(name, dump, counters)
}

// printEach prints one line of JSON for each item, or their texts with a blank line between.
func printEach[T fmt.Stringer](cmd *cobra.Command, items []T) error {
	out := bufio.NewWriter(cmd.OutOrStdout())
	cmd.SetOut(out)
	for i, item := range items {
		if wantsJSON(cmd) {
			if err := printJSON(cmd, item); err != nil {
				return err
			}
			continue
		}
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprint(out, item)
	}
	return out.Flush()
}
