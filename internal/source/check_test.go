package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aakit/aakit/spec"
)

func TestCheck(t *testing.T) {
	const (
		other  = "sub/my block.sv"
		params = "`define AA_PARAMS_VH\n`define AA_WAIT_LIMIT 1000000\n"
	)
	for name, c := range map[string]struct {
		top, other, list string
		want             string // empty if the design is sound
	}{
		"two files":      {top: "module a; endmodule", other: "module b; endmodule\nmodule automatic a; endmodule", want: "module a is defined twice, at top.v:1 and at " + other + ":2"},
		"one file":       {top: "module a; endmodule\nmacromodule a; endmodule", want: "at top.v:1 and at top.v:2"},
		"named by macro": {top: "`define N a\nmodule `N; endmodule", other: "module a; endmodule", want: "at top.v:2 and"},
		"included":       {top: "module extra; endmodule", other: "`include \"extra.cfg\"", want: "and at sub/extra.cfg:1"},
		"macro include":  {top: "module extra; endmodule\n`include `SITE", list: "+define+SITE=\"sub/extra.cfg\"", want: "and at sub/extra.cfg:1"},
		"spelt include":  {top: "`define INC(f) `include `\"sub/f.cfg`\"\nmodule extra; endmodule\n`INC(extra)\n", want: "and at sub/extra.cfg:1"},
		"alternatives":   {top: "`ifdef X module a; endmodule `endif // module a", other: "`ifndef X module a; endmodule `endif", list: "+define+X"},
		"not global":     {top: "extern module a(); module a; module in; endmodule endmodule", other: "module b; module in; endmodule endmodule"},

		"same value":      {top: params + "`define AA_LOGS 5'h10"},
		"visible":         {top: params + "`define AA_LOGS 4", want: "logs is 16 in the RTL's parameters (params.toml), but top.v:3 defines AA_LOGS as 4"},
		"invisible":       {top: params + "`define AA_IOTLB_SETS 64", other: "`define N 4\n`define AA_IOTLB_SETS (2*`N)", want: "iotlb_sets is 64"},
		"in the list":     {list: "+define+AA_WALKERS=2", want: "files.f defines AA_WALKERS as 2"},
		"before it was":   {top: "`define AA_PARAMS_VH", want: "wait_limit is 1000000 in the RTL's parameters (params.toml), but RTL of release 0.1 always has 0"},
		"no kit's macros": {top: "`define LOGS 4"},
	} {
		files := design(map[string]string{
			ListName: "top.v\n" + other + "\n" + c.list, "top.v": c.top, other: c.other, "sub/extra.cfg": "module extra; endmodule",
		})
		err := read(t, "", files).Survey().Check(spec.TopModule, spec.Defaults())
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
