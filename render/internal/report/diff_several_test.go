package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/diff"
)

func TestFleetsShareOneComment(t *testing.T) {
	large := fleetDiff(t, 1, func(_, version int) string {
		var text strings.Builder
		for n := range 100 {
			fmt.Fprintf(&text, "{apiVersion: example.com/v1, kind: Alpha, metadata: {name: a%d}, spec: {text: %s%[1]d}}\n---\n", n, strings.Repeat("x", 50+version))
		}
		return text.String()
	})
	small := fleetDiff(t, 1, func(_, version int) string { return webDeployment(2, version) })
	broken := &diff.Report{Fleet: "broken", Failed: true, Diagnostics: diag.List{diag.New(diag.Input, diag.Pos{}, "a mistake")}}
	const limit = 10_000
	for _, copies := range []int{1, 3, 40} {
		reports := []*diff.Report{small}
		for range copies {
			reports = append(reports, large)
		}
		got := DiffsMarkdown(append(reports, broken), limit)
		if len(got) > limit || len(got) < limit/2 || !strings.HasPrefix(got, "### fleetgen broken") || !strings.Contains(got, DiffMarkdown(small, limit)) {
			t.Errorf("%d large fleets: %d bytes:\n%s", copies, len(got), got)
		}
		if isCut := strings.Contains(got, "33 more fleets"); isCut != (copies == 40) {
			t.Errorf("%d large fleets: the last line is wrong:\n%s", copies, got)
		}
	}
}
