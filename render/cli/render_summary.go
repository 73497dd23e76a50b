package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/output"
)

func sayRendered(in *invocation, results []*compile.Result, outcome *output.Outcome, where string) {
	var written, deleted, unchanged int
	for i, plan := range outcome.Plans {
		for _, sentence := range output.DescribeHolds(plan.Held) {
			if results[i].Dir != "" {
				sentence = results[i].Fleet + ": " + sentence
			}
			in.say("%s", sentence)
		}
		writes, deletes := plan.Counts()
		written, deleted, unchanged = written+writes, deleted+deletes, unchanged+plan.Unchanged
	}
	var counts []string
	for _, count := range []struct {
		n    int
		verb string
	}{{written, "written"}, {deleted, "deleted"}, {unchanged, "unchanged"}} {
		if count.n > 0 && counts == nil {
			counts = append(counts, diag.Plural(count.n, "file")+" "+count.verb)
		} else if count.n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count.n, count.verb))
		}
	}
	in.say("rendered %s to %s: %s%s", countTenants(results), where,
		cmp.Or(strings.Join(counts, ", "), "no files"), warningsSuffix(slices.Concat(findingsOf(results), outcome.Findings())))
}

func warningsSuffix(findings diag.List) string {
	if len(findings) == 0 {
		return ""
	}
	return "; " + tally(findings.MergeFleets())
}

// relativeToHere shortens a path for messages, where it lies below the working folder.
func relativeToHere(path string) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}
