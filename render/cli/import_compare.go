package cli

import (
	"fmt"
	"os"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/adopt"
	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

func runCompare(in *invocation, dir string, source adopt.ImportSource) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("--compare needs a fleet, but %s is not a folder", dir)
	}
	w, err := workspace.Find(dir)
	if err != nil {
		return err
	}
	valuesFiles := in.source
	in.source = w.Files
	result, err := in.compile(in.Context.Context, w.Files, compile.Options{})
	if err != nil {
		return err
	}
	in.source = valuesFiles
	comparison, err := adopt.Compare(in.Context.Context, result, source)
	if err != nil {
		return err
	}
	// Only these errors keep a tenant from being compared. The others are for validate.
	blocking := slices.DeleteFunc(comparison.Findings, func(d diag.Diagnostic) bool { return !d.Code.Fixed() })
	if err := printSections(in, section{w.Files, "in the fleet:", blocking}, section{nil, "between Helm and the fleet:", comparison.Differences}); err != nil {
		return err
	}
	if _, err := fmt.Fprint(in.stdout, comparisonSummary(*comparison)); err != nil {
		return err
	}
	var others []string
	for _, t := range result.Tenants {
		if !t.Retired && !slices.Contains(comparison.Tenants, t.Name) {
			others = append(others, t.Name)
		}
	}
	if others != nil {
		in.say("not compared, as --values has no file for them: %s", diag.Some(others, 3))
	}
	if comparison.Same < len(comparison.Tenants) {
		return statusRefused
	}
	return nil
}

func comparisonSummary(c adopt.Comparison) string {
	text := fmt.Sprintf("%d of %d identical to what Helm renders", c.Same, len(c.Tenants))
	if c.Random > 0 {
		text += fmt.Sprintf(", %d of them apart from fields that the chart changes on every render", c.Random)
	}
	if c.Lookup > 0 {
		text += fmt.Sprintf(`, %d of them only without a cluster: the chart calls lookup, so "helm install" may give other objects`, c.Lookup)
	}
	return text + "\n"
}
